import type { Connection } from './connection.js';

/** Runs `work` in a savepoint, which is rolled back if it throws or calls `undo`. */
export async function inSavepoint<Result>(
  connection: Connection,
  work: (undo: () => Promise<unknown>) => Promise<Result>,
): Promise<Result> {
  const undo = () => connection.query('rollback to savepoint statewall');
  const release = () => connection.query('release savepoint statewall');
  await connection.query('savepoint statewall');
  try {
    const result = await work(undo);
    await release();
    return result;
  } catch (error) {
    // If the connection is gone too, the first error says why.
    await undo().then(release, () => {});
    throw error;
  }
}
