/** Finds where requests begin and replies end on one connection. */
export interface Protocol {
  /** The Postgres process at the other end. */
  readonly backend?: number;
  /** What the proxy answers itself, in place of passing this on. */
  answer?(sent: Buffer): Buffer | undefined;
  /** If these bytes begin a request: its name. */
  request(sent: Buffer): string | undefined;
  /** Whether these bytes would tell the caller that its work is over. */
  settles(received: Buffer): boolean;
}

export function http(): Protocol {
  let waiting = false;
  return {
    request(sent) {
      if (waiting) return undefined;
      waiting = true;
      return sent.toString('latin1', 0, 200).split(' ', 2).join(' ');
    },
    settles(received) {
      if (!waiting || received.toString('latin1', 8, 13) === ' 100 ') return false;
      waiting = false;
      return true;
    },
  };
}

const encryptionRequests = [80877103, 80877104];
const headerLength = 5;

export function postgres(): Protocol {
  let ready = false;
  let backend: number | undefined;
  let unread: Buffer = Buffer.alloc(0);
  let toSkip = 0;
  return {
    get backend() {
      return backend;
    },
    answer: (sent) =>
      sent.length === 8 && encryptionRequests.includes(sent.readInt32BE(4)) ? Buffer.from('N') : undefined,
    request(sent) {
      const type = sent.toString('latin1', 0, 1);
      if (!ready || type === 'X') return undefined;
      ready = false;
      const [first, second] = sent.toString('utf8', headerLength, 400).split('\0');
      const statement = type === 'Q' ? first : type === 'P' ? second : `the prepared statement ${second}`;
      return (statement ?? '')
        .trim()
        .replace(/\s+/g, ' ')
        .replace(/^(.{120}).+/, '$1…');
    },
    settles(received) {
      let idle = false;
      const bytes = Buffer.concat([unread, received]);
      let at = toSkip;
      while (at + headerLength <= bytes.length) {
        const type = bytes.toString('latin1', at, at + 1);
        const end = at + 1 + bytes.readUInt32BE(at + 1);
        // Only BackendKeyData and ReadyForQuery are read, so only they are kept until they are whole.
        if (end > bytes.length && 'KZ'.includes(type)) break;
        if (type === 'K') backend = bytes.readInt32BE(at + headerLength);
        if (type === 'Z') ready = true;
        if (type === 'Z' && bytes.toString('latin1', end - 1, end) === 'I') idle = true;
        at = end;
      }
      toSkip = Math.max(0, at - bytes.length);
      unread = bytes.subarray(at);
      return idle;
    },
  };
}
