import { AsyncLocalStorage } from 'node:async_hooks';
import { type Connection, connectionOf, type Row, type Transaction } from './connection.js';
import type { Database } from './database.js';
import { leavesOutcomeUnknown, OutcomeUnknownError, retryingConflicts } from './faults.js';

/** Where a call's statements run: in a transaction that is already open, or on their own. */
export interface Executor {
  /** Whether someone else commits, and so may still roll back. */
  readonly joined: boolean;
  read(text: string, values: unknown[]): Promise<Row[]>;
  write(text: string, values: unknown[]): Promise<Row[]>;
  /** Several statements, with no other call of Statewall's between them. Calls made inside `work` join in. */
  transaction<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result>;
}

/** An open transaction. Its calls take turns, since their savepoints must not interleave. */
interface OpenTransaction {
  readonly connection: Connection;
  lastTurn: Promise<unknown>;
}

/** The transaction that guards and `write` are running in. */
interface Enclosing extends OpenTransaction {
  /** What may stand for it: the client's db, the caller's tx, and the db that guards are handed. */
  readonly names: WeakSet<object>;
  ended: boolean;
}

const enclosing = new AsyncLocalStorage<Enclosing>();
const callersTransactions = new WeakMap<Transaction, OpenTransaction>();

export function executorFor(database: Database, tx: Transaction | undefined, retries: number): Executor {
  const outer = enclosing.getStore();
  if (outer && !outer.ended && outer.names.has(tx ?? database.handle)) return joining(outer, outer.names);
  if (!tx) return onItsOwn(database, retries);
  const open = callersTransactions.get(tx) ?? { connection: connectionOf(tx), lastTurn: Promise.resolve() };
  callersTransactions.set(tx, open);
  return joining(open, new WeakSet([database.handle, tx]));
}

/** Makes `tx: name` mean the enclosing transaction, so that a nested call does not wait for its own caller. */
export function nameEnclosingTransaction(name: object): void {
  enclosing.getStore()?.names.add(name);
}

/** Runs `work` apart from any enclosing transaction. */
export function detached<Result>(work: () => Result): Result {
  return enclosing.exit(work);
}

function joining(open: OpenTransaction, names: WeakSet<object>): Executor {
  const inTurn = <Result>(work: () => Promise<Result>): Promise<Result> => {
    const turn = open.lastTurn.then(work);
    open.lastTurn = turn.catch(() => {});
    return turn;
  };
  const query = (text: string, values: unknown[]) =>
    inTurn(async () => (await open.connection.query(text, values)).rows);
  return {
    joined: true,
    read: query,
    write: query,
    transaction: (work) => inTurn(() => enclose(open.connection, names, work)),
  };
}

function onItsOwn(database: Database, retries: number): Executor {
  const committing = <Result>(send: (aboutToCommit: () => void) => Promise<Result>) =>
    retryingConflicts(retries, async () => {
      let sent = false;
      try {
        return await send(() => {
          sent = true;
        });
      } catch (error) {
        throw sent && leavesOutcomeUnknown(error) ? new OutcomeUnknownError(error) : error;
      }
    });
  return {
    joined: false,
    read: (text, values) =>
      retryingConflicts(retries, () =>
        database.connection(async ({ query }) => (await query(text, values)).rows),
      ),
    write: (text, values) =>
      committing((aboutToCommit) =>
        database.connection(async ({ query }) => {
          aboutToCommit();
          return (await query(text, values)).rows;
        }),
      ),
    transaction: (work) =>
      committing((aboutToCommit) =>
        database.transaction(async (connection) => {
          const result = await enclose(connection, new WeakSet([database.handle]), work);
          aboutToCommit();
          return result;
        }),
      ),
  };
}

async function enclose<Result>(
  connection: Connection,
  names: WeakSet<object>,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const transaction: Enclosing = { connection, names, lastTurn: Promise.resolve(), ended: false };
  try {
    return await enclosing.run(transaction, () => work(connection));
  } finally {
    transaction.ended = true;
  }
}
