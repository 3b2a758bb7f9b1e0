import type { Migration } from 'statewall/codegen';
import { schemaName } from '#codegen';
import { checkOptions, defaultSchema } from '#core';
import type { Connection } from '../database/connection.js';
import { databaseOf } from '../database/database.js';
import { type BaselineOptions, baseline } from './baseline.js';
import { hasTable, withMigrationLock } from './migration-lock.js';

export interface MigrateOptions extends BaselineOptions {
  readonly migrations: readonly Migration[];
  /** Called after each migration has committed. */
  readonly onApplied?: (name: string) => void;
}

/** Applies the pending migrations, each in its own transaction, then runs `baseline`. Returns their names. */
export async function migrate(options: MigrateOptions): Promise<string[]> {
  checkOptions(options, ['db', 'migrations', 'schema', 'onApplied', 'onBaseline']);
  const { db, migrations, schema = defaultSchema, onApplied, onBaseline } = options;
  const database = databaseOf(db);
  const applied: string[] = [];
  for (const { name, sql } of migrations) {
    const wasPending = await withMigrationLock(database, async (connection) => {
      if (await isApplied(connection, schema, name)) return false;
      await connection.query(sql);
      return true;
    });
    if (!wasPending) continue;
    applied.push(name);
    onApplied?.(name);
  }
  // Also when nothing was pending: an earlier run may have been stopped halfway.
  if (migrations.length > 0) await baseline({ db, schema, onBaseline });
  return applied;
}

async function isApplied(connection: Connection, schema: string, name: string): Promise<boolean> {
  if (!(await hasTable(connection, schema, 'migrations'))) return false;
  const { rows } = await connection.query(`select from ${schemaName(schema)}.migrations where name = $1`, [
    name,
  ]);
  return rows.length > 0;
}
