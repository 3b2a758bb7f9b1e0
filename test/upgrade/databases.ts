// Databases that start as copies of another. A copy keeps each row's version, which a restore does not.
import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { onTestFinished } from 'vitest';
import { serverUrl } from '../support/database.js';
import { loggedInAs } from '../support/roles.js';

async function administer(statement: string) {
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** A new database, with a pool for its `owner` and one for each role. `query` is the owner's. */
export async function createDatabase(roles, template = { name: 'template1' }) {
  const name = `statewall_upgrade_${randomUUID().replaceAll('-', '')}`;
  await administer(`create database ${name} template ${template.name}`);
  const url = Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
  const pools = [{ url }, loggedInAs(roles.app, { url }), loggedInAs(roles.operator, { url })].map((login) =>
    new pg.Pool({ connectionString: login.url }).on('error', () => {}),
  );
  const [owner, app, operator] = pools;
  const disconnect = () => Promise.all(pools.map((pool) => pool.ending || pool.end()));
  return {
    name,
    url,
    roles,
    owner,
    app,
    operator,
    query: async (text: string, values?: unknown[]) => (await owner.query(text, values)).rows,
    disconnect,
    async drop() {
      await disconnect();
      await administer(`drop database ${name} with (force)`);
    },
  };
}

/** The same, for the running test. */
export async function databaseForTest(roles, template?) {
  const database = await createDatabase(roles, template);
  onTestFinished(database.drop);
  return database;
}

/** Applies migrations as a user's own tool does, which runs no baseline. */
export async function runSql({ query }, migrations) {
  for (const { sql } of migrations) await query(sql);
}

/** The number of rows in each of Statewall's tables. */
export async function rowCounts({ query }) {
  const counts = {};
  for (const { tablename } of await query("select tablename from pg_tables where schemaname = 'statewall'"))
    counts[tablename] = (await query(`select from statewall.${tablename}`)).length;
  return counts;
}
