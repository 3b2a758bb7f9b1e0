import { migrationLock } from '#codegen';
import type { Connection } from '../database/connection.js';
import type { Database } from '../database/database.js';

/** Runs `work` in a transaction, with no migration or batch of a baseline beside it. */
export function withMigrationLock<Result>(
  database: Database,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  return database.transaction(async (connection) => {
    // Whoever waited for the lock must see what the one before it did.
    await connection.query('set transaction isolation level read committed');
    await connection.query(`select pg_advisory_xact_lock(${migrationLock})::text`);
    return work(connection);
  });
}

// Not to_regclass: its cache may still hold the answer from before a wait.
export async function hasTable({ query }: Connection, schema: string, table: string): Promise<boolean> {
  const { rows } = await query('select from pg_tables where schemaname = $1 and tablename = $2', [
    schema,
    table,
  ]);
  return rows.length > 0;
}

export async function hasFunction({ query }: Connection, schema: string, name: string): Promise<boolean> {
  const { rows } = await query(
    'select from pg_proc p join pg_namespace n on n.oid = p.pronamespace where n.nspname = $1 and p.proname = $2',
    [schema, name],
  );
  return rows.length > 0;
}
