import { fileURLToPath } from 'node:url';
import { CompiledQuery, Kysely } from 'kysely';
import type { Config, UntypedDB } from 'statewall';
import { generateMigration, type Migration, readMigrations } from 'statewall/codegen';
import { type Client, createClient, migrate } from 'statewall/postgres';
import { inProcess, onServer } from './backends.js';

export interface TestDatabaseOptions<DB> extends Partial<Omit<Config, 'out' | 'worker'>> {
  /** A server on which to create a database, which `close` drops. Default: PGlite, in this process. */
  readonly url?: string;
  /** Creates your own tables: SQL, or a function such as your migrator. */
  readonly setup?: string | ((db: Kysely<DB>) => Promise<unknown>);
  /** The folder of committed migrations to apply. Default: install the machines as they are defined now. */
  readonly migrations?: string | URL;
  /** The pool's size on a server. PGlite has one connection. Default: 10. */
  readonly connections?: number;
}

export interface TestDatabase<DB = UntypedDB> {
  /** It has the plugins of the first machine. */
  readonly db: Kysely<DB>;
  readonly client: Client;
  /** The new database's URL, on a server. */
  readonly url: string | undefined;
  /** Runs one statement of plain SQL, and returns its rows. */
  query<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<Row[]>;
  close(): Promise<void>;
}

/** A new database with your tables and machines in it. */
export async function testDatabase<DB = UntypedDB>(
  options: TestDatabaseOptions<DB> = {},
): Promise<TestDatabase<DB>> {
  const { url, setup, machines = [], schema, connections = 10 } = options;
  const migrations = migrationsFor(options);
  const backend = await (url ? onServer(url, connections) : inProcess());
  const db = new Kysely<DB>({ dialect: backend.dialect, plugins: [...(machines[0]?.plugins ?? [])] });
  try {
    await (typeof setup === 'string' ? backend.script(setup) : setup?.(db));
    await migrate({ db, migrations, schema });
    return {
      db,
      client: createClient({ db, machines, schema }),
      url: backend.url,
      query: async <Row>(text: string, values: unknown[] = []) =>
        (await db.withoutPlugins().executeQuery<Row>(CompiledQuery.raw(text, values))).rows,
      close: backend.close,
    };
  } catch (error) {
    await backend.close();
    throw error;
  }
}

function migrationsFor<DB>({
  migrations,
  machines = [],
  grantTo,
  schema,
}: TestDatabaseOptions<DB>): Migration[] {
  if (migrations) return readMigrations(migrations instanceof URL ? fileURLToPath(migrations) : migrations);
  const migration = machines.length > 0 ? generateMigration({ machines, grantTo, schema }) : undefined;
  return migration ? [migration] : [];
}
