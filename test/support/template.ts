import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { generateMigration, type Snapshot } from 'statewall/codegen';
import { baseline, migrate } from 'statewall/postgres';

const suffix = () => randomUUID().replaceAll('-', '').slice(0, 16);

/** A database with Statewall's runtime and no machine, for tests to clone. Dropping it drops those made from it too. */
export async function createTemplate(serverUrl: string) {
  // Under the default name, `migrate` would take a test's first migration for applied.
  const runtime = generateMigration({ machines: [] }, undefined, 'template');
  const name = `statewall_template_${suffix()}`;
  await build(serverUrl, name, 'template1', (url) =>
    connected(url, (db) => migrate({ db, migrations: [runtime] })),
  );
  return { name, drop: () => dropTemplates(serverUrl, name) };
}

let runtimeOnly: Snapshot | undefined;

/** Puts tables and machines into a clone of the template. To send it the runtime again would double the time. */
export async function install(db, setup: string, config) {
  runtimeOnly ??= { ...generateMigration({ machines: [] }).snapshot, migrations: [] };
  await db.script(setup);
  await db.script(generateMigration(config, runtimeOnly).sql);
  const { rows } = await db.script(
    'select from statewall.baselines where completed_at is null union all select from statewall.rules_to_validate()',
  );
  if (rows.length > 0) await connected(db.url, (pool) => baseline({ db: pool }));
}

/** A copy of `source` with tables and machines in it, for all tests that start with the same. */
export async function extendTemplate(serverUrl: string, source: string, setup: string, config) {
  const name = `${source}_${suffix()}`;
  await build(serverUrl, name, source, (url) =>
    connected(url, (db) => install({ url, script: (text) => db.query(text) }, setup, config)),
  );
  return name;
}

export function dropTemplates(serverUrl: string, prefix: string) {
  return connected(serverUrl, async (db) => {
    const { rows } = await db.query('select datname from pg_database where starts_with(datname, $1)', [
      prefix,
    ]);
    for (const { datname } of rows) await db.query(`drop database ${datname} with (force)`);
  });
}

async function build(
  serverUrl: string,
  name: string,
  source: string,
  fill: (url: string) => Promise<unknown>,
) {
  await connected(serverUrl, (db) => db.query(`create database ${name} template ${source}`));
  try {
    await fill(Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href);
  } catch (error) {
    await dropTemplates(serverUrl, name);
    throw error;
  }
}

async function connected(url: string, use: (db: pg.Pool) => Promise<unknown>) {
  const db = new pg.Pool({ connectionString: url }).on('error', () => {});
  await use(db).finally(() => db.end());
}
