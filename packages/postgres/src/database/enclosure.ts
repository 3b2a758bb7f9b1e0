import { AsyncLocalStorage } from 'node:async_hooks';
import type { Connection } from './connection.js';

/** An open transaction. Its calls take turns, since their savepoints must not interleave. */
export interface OpenTransaction {
  readonly connection: Connection;
  lastTurn: Promise<unknown>;
}

/** The transaction that guards and `write` are running in. */
interface Enclosure extends OpenTransaction {
  /** What may stand for it: the client's db, the caller's tx, and the db that guards are handed. */
  readonly names: WeakSet<object>;
  status: 'open' | 'succeeded' | 'failed';
}

const enclosures = new AsyncLocalStorage<Enclosure>();

/** After a failure it is still returned, so that a call which comes late fails too, and does not commit alone. */
export function currentEnclosure(): Enclosure | undefined {
  const enclosure = enclosures.getStore();
  return enclosure?.status === 'succeeded' ? undefined : enclosure;
}

/**
 * Runs `work` so that the calls made inside it join in. Its connection ends with it: a statement that comes
 * later would outlive a rollback, or run in the transaction of the pool's next borrower.
 */
export async function enclose<Result>(
  outer: Connection,
  names: WeakSet<object>,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const connection: Connection = {
    plugins: outer.plugins,
    depth: (outer.depth ?? 0) + 1,
    async query(text, values) {
      if (enclosure.status === 'open') return outer.query(text, values);
      throw new Error('The transition has ended, and its db with it. Await every query of a guard or write.');
    },
  };
  const enclosure: Enclosure = { connection, names, lastTurn: Promise.resolve(), status: 'open' };
  try {
    const result = await enclosures.run(enclosure, () => work(connection));
    enclosure.status = 'succeeded';
    return result;
  } catch (error) {
    enclosure.status = 'failed';
    throw error;
  }
}

/** Runs `work` apart from any enclosing transaction. */
export function detached<Result>(work: () => Result): Result {
  return enclosures.exit(work);
}
