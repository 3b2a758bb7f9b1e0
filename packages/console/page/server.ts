import { useEffect, useState } from 'preact/hooks';
import type { Decision } from '../src/api.js';
import type { Reads } from '../src/reads.js';
import { href, type Params } from './location.js';

/** A value after its trip through JSON. */
export type Sent<Value> = Value extends Date
  ? string
  : Value extends object
    ? { readonly [Key in keyof Value]: Sent<Value[Key]> }
    : Value;

export type Answer<Name extends keyof Reads> = Sent<Awaited<ReturnType<Reads[Name]>>>;
export type Setup = Answer<'setup'>;
export type MachineSummary = Setup['machines'][number];

/** After a refresh that failed, it has both the error and the earlier data. */
export interface Reading<Data> {
  readonly data?: Data;
  readonly error?: string;
  readonly reload: () => void;
}

const refreshMilliseconds = 10_000;

/** Takes the token out of the address, so that the address of a view can be shared. */
export function keepToken(): void {
  const { token, ...params } = Object.fromEntries(new URLSearchParams(location.search));
  if (!token) return;
  localStorage.setItem('token', token);
  history.replaceState(null, '', href(location.pathname, params));
}

export function useRead<Name extends keyof Reads>(
  name: Name,
  params: Params = {},
  { live = false } = {},
): Reading<Answer<Name>> {
  const address = href(`/api/${name}`, params);
  const [latest, setLatest] = useState<{ address?: string; data?: Answer<Name>; error?: string }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    let timer: number | undefined;
    const load = async () => {
      const outcome = await request<Answer<Name>>(address, { signal }).then(
        (data) => ({ data, error: undefined }),
        ({ message }: Error) => ({ error: message }),
      );
      if (signal.aborted) return;
      setLatest((earlier) => ({ ...(earlier.address === address && earlier), address, ...outcome }));
      if (live) wait();
    };
    const wait = () => {
      timer = window.setTimeout(() => (document.hidden ? wait() : load()), refreshMilliseconds);
    };
    load();
    addEventListener('decided', () => setRound((earlier) => earlier + 1), { signal });
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [address, live, round]);
  const reload = () => {
    setLatest({});
    setRound(round + 1);
  };
  return { ...(latest.address === address && latest), reload };
}

/** Throws what went wrong. Either way, all that is on the page is read again. */
export async function decide(decision: Decision): Promise<void> {
  const { ok, message } = await request<{ ok: boolean; message?: string }>('/api/decision', {
    method: 'POST',
    body: JSON.stringify(decision),
  }).finally(() => dispatchEvent(new Event('decided')));
  if (!ok) throw new Error(message);
}

async function request<Data>(address: string, init: RequestInit): Promise<Data> {
  const headers = { Authorization: `Bearer ${localStorage.getItem('token')}` };
  const response = await fetch(address, { ...init, headers }).catch(() => {
    throw new Error('The console does not answer. Check that "statewall console" is still running.');
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
