import { defaultSchema } from 'statewall';
import { type Migration, migrationLock, schemaName } from 'statewall/codegen';
import type { Connection } from './database/connection.js';
import { type DatabaseHandle, databaseOf } from './database/database.js';

export interface MigrateOptions {
  readonly db: DatabaseHandle;
  readonly migrations: readonly Migration[];
  /** As in the config. Default: `'statewall'`. */
  readonly schema?: string;
  /** Called after each migration has committed. */
  readonly onApplied?: (name: string) => void;
}

/** Applies the pending migrations, each in its own transaction, and returns their names. */
export async function migrate({
  db,
  migrations,
  schema = defaultSchema,
  onApplied,
}: MigrateOptions): Promise<string[]> {
  const database = databaseOf(db);
  const applied: string[] = [];
  for (const { name, sql } of migrations) {
    const wasPending = await database.transaction(async (connection) => {
      // A migrator that waited for the lock must see what the one before it did.
      await connection.query('set transaction isolation level read committed');
      await connection.query(`select pg_advisory_xact_lock(${migrationLock})::text`);
      if (await isApplied(connection, schema, name)) return false;
      await connection.query(sql);
      return true;
    });
    if (!wasPending) continue;
    applied.push(name);
    onApplied?.(name);
  }
  return applied;
}

async function isApplied({ query }: Connection, schema: string, name: string): Promise<boolean> {
  // Not to_regclass: its cache may still hold the answer from before the wait.
  const tables = await query("select from pg_tables where schemaname = $1 and tablename = 'migrations'", [
    schema,
  ]);
  if (tables.rows.length === 0) return false;
  const { rows } = await query(`select from ${schemaName(schema)}.migrations where name = $1`, [name]);
  return rows.length > 0;
}
