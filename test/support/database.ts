import pg from 'pg';
import { type TestDatabase, type TestDatabaseOptions, testDatabase } from 'statewall/testing';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { installPostgres } from './private-server.js';

export const serverUrl: string | undefined = inject('serverUrl' as never) || undefined;

/** The database on that server that has Statewall's runtime, in the default schema, and no machine. */
export const template: string | undefined = inject('template' as never) || undefined;

/** A test that needs several connections, roles or Postgres's programs. On PGlite it is listed as skipped. */
export const serverTest = test.extend({
  server: [
    async ({ skip, task }, use) => {
      if (!serverUrl) console.warn(`skipped: ${task.name}`);
      skip(!serverUrl, `needs a server: ${installPostgres}`);
      await use(serverUrl);
    },
    { auto: true },
  ],
});

/** With `machines`, it is a clone of the template. Without, it is empty unless it is given `template`. */
function openDatabase<DB>(options: TestDatabaseOptions<DB>) {
  const fits = options.machines?.length && !options.schema && !options.migrations && !('url' in options);
  return testDatabase({ url: serverUrl, template: fits ? template : undefined, ...options });
}

/** A database for the running test. */
export async function freshDatabase<DB>(options: TestDatabaseOptions<DB>) {
  const database = await openDatabase(options);
  onTestFinished(database.close);
  return database;
}

/** A database for all tests of a file or a `describe`. Its fields are there once the tests run. */
export function sharedDatabase<DB>(options: TestDatabaseOptions<DB>) {
  const database = {} as TestDatabase<DB>;
  beforeAll(async () => {
    Object.assign(database, await openDatabase(options));
  });
  afterAll(() => database.close?.());
  return database;
}

/** A pg Pool for the running test. */
export function poolFor({ url }: { url: string | undefined }, config: pg.PoolConfig = {}) {
  const pool = new pg.Pool({ connectionString: url, ...config }).on('error', () => {});
  onTestFinished(() => (pool.ending ? undefined : pool.end()));
  return pool;
}

/** One pg connection for the running test. */
export async function connectionFor({ url }: { url: string | undefined }) {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

/** Resolves once so many backends of this database wait for a lock. */
export async function waitForBlocked(database: Pick<TestDatabase, 'query'>, count = 1) {
  const blocked =
    "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
  await expect
    .poll(async () => (await database.query(blocked)).length, { timeout: 20_000, interval: 5 })
    .toBe(count);
}
