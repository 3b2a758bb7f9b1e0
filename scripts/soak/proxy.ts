import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** What Postgres sends last when a transaction has ended. */
const readyAndIdle = Buffer.from('Z\0\0\0\x05I');

/** Stands between two unix sockets. A call whose key is in `doomed` is cut off once, in place of its commit's reply. */
export async function startProxy(from: string, to: string, doomed: Set<string>) {
  const dropped = new Set<string>();
  const server = createServer((caller) => {
    const postgres = connect(to);
    const cut = () => [caller, postgres].map((socket) => socket.destroy());
    for (const socket of [caller, postgres]) socket.on('error', cut).on('close', cut);
    let key = '';
    caller.on('data', (chunk) => {
      key = /"idempotencyKey":"([^"]+)"/.exec(chunk.toString('latin1'))?.[1] ?? key;
      postgres.write(chunk);
    });
    postgres.on('data', (chunk) => {
      if (chunk.subarray(-readyAndIdle.length).equals(readyAndIdle) && doomed.delete(key)) {
        dropped.add(key);
        cut();
      } else {
        caller.write(chunk);
      }
    });
  });
  await once(server.listen(from).unref(), 'listening');
  return dropped;
}
