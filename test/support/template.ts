import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { generateMigration } from 'statewall/codegen';
import { migrate } from 'statewall/postgres';

/** A database with Statewall's runtime and no machine, for tests to clone. */
export async function createTemplate(serverUrl: string) {
  const name = `statewall_template_${randomUUID().replaceAll('-', '')}`;
  const drop = () => connected(serverUrl, (db) => db.query(`drop database ${name} with (force)`));
  // Under the default name, `migrate` would take a test's first migration for applied.
  const runtime = generateMigration({ machines: [] }, undefined, 'template');
  await connected(serverUrl, (db) => db.query(`create database ${name}`));
  try {
    await connected(Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href, async (db) => {
      await migrate({ db, migrations: runtime ? [runtime] : [] });
    });
  } catch (error) {
    await drop();
    throw error;
  }
  return { name, drop };
}

async function connected(url: string, use: (db: pg.Pool) => Promise<unknown>) {
  const db = new pg.Pool({ connectionString: url });
  await use(db).finally(() => db.end());
}
