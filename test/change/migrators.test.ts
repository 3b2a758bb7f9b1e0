import { promises as fs, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path, { join } from 'node:path';
import { drizzle } from 'drizzle-orm/node-postgres';
import { migrate as drizzleMigrate } from 'drizzle-orm/node-postgres/migrator';
import { createJiti } from 'jiti';
import { nextMigration, readMigrations, writeMigration } from 'statewall/codegen';
import { status } from 'statewall/postgres';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkFolder } from '#codegen';
import { userProject } from '../support/cli.js';
import { freshDatabase, poolFor, serverTest } from '../support/database.js';
import { FileMigrationProvider, Migrator } from '../support/peers.js';
import { order, ordersTable } from './support.js';

// Text that a template literal, a regular expression or a dollar quote could trip on.
const awkward = {
  fine: { message: `\`a\` \${b} \\n $& $migration$ it's; é`, check: (eb) => eb('total', '>', 0) },
};
const first = order({ events: { pay: { from: 'open', to: 'paid', when: awkward } } });
const second = order({ second: 'settled', moved: { paid: 'settled' } });

function folderFor(migrator, files = {}) {
  const project = userProject(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`out/${name}`, text])),
  );
  const folder = join(project.folder, 'out');
  const generate = (machine) => {
    const migration = nextMigration({ machines: [machine], migrator }, folder);
    return { ...migration, path: path.relative(folder, writeMigration(folder, migration, migrator)) };
  };
  const findings = async (db, machine) =>
    (await status({ db, config: { machines: [machine] }, folder })).findings;
  return { folder, generate, findings };
}

test.for([
  ['sql', [], '0001_statewall.sql'],
  ['sql', ['001_users.sql', '007_orders.sql', 'README.md'], '008_statewall.sql'],
  ['sql', ['9_users.sql', '10_orders.sql'], '11_statewall.sql'],
  ['sql', ['1700000000000_orders.sql'], '1801387800000_statewall.sql'],
  ['kysely', ['2026-01-02T03-04-05-orders.ts'], '2027-01-31T09-30-00_statewall.ts'],
  ['kysely', ['0003_orders.js'], '0004_statewall.mjs'],
  ['prisma', ['0_init/migration.sql'], '20270131093000_statewall/migration.sql'],
  ['supabase', [], '20270131093000_statewall.sql'],
  ['supabase', ['20280101000000_ahead.sql'], '20280101000001_statewall.sql'],
  ['drizzle', [], '0000_statewall.sql'],
  ['drizzle', ['20260101000000_orders/migration.sql'], '20270131093000_statewall/migration.sql'],
])('for %s, after %j comes %s, and it reads back', ([migrator, files, expected]) => {
  vi.setSystemTime('2027-01-31T09:30:00Z');
  onTestFinished(() => void vi.useRealTimers());
  const { folder, generate } = folderFor(migrator, Object.fromEntries(files.map((file) => [file, ''])));
  const written = [generate(first), generate(second)];
  expect(written[0].path).toBe(expected);
  expect(written[1].name > written[0].name).toBe(true);

  for (const file of [...written.map((migration) => migration.path), 'statewall.snapshot.json']) {
    const text = readFileSync(join(folder, file), 'utf8');
    writeFileSync(join(folder, file), `\uFEFF${text.replaceAll('\n', '\r\n')}`);
  }
  expect(readMigrations(folder)).toEqual(written.map(({ name, sql }) => ({ name, sql })));
  expect(checkFolder(folder)).toEqual([]);
  expect(nextMigration({ machines: [second], migrator }, folder)).toBeUndefined();
});

// Node 20 needs a loader for TypeScript.
const loadingTypeScript = (folder) => ({
  async getMigrations() {
    const load = async ({ name }) => [name, await createJiti(folder).import(join(folder, `${name}.ts`))];
    return Object.fromEntries(await Promise.all(readMigrations(folder).map(load)));
  },
});
const loadingJavaScript = (migrationFolder) => new FileMigrationProvider({ fs, path, migrationFolder });

test.for([
  ['TypeScript', loadingTypeScript, {}],
  ['JavaScript', loadingJavaScript, { '0000_own.mjs': 'export async function up() {}' }],
])("Kysely's Migrator goes up, down and up again, in %s", async ([, providerFor, files]) => {
  const { db, query } = await freshDatabase({ setup: ordersTable() });
  const { folder, generate, findings } = folderFor('kysely', files);
  const migrator = new Migrator({ db, provider: providerFor(folder) });
  const run = async (step) => expect((await migrator[step]()).error).toBeUndefined();
  generate(first);
  await run('migrateToLatest');
  await query("insert into orders (status) values ('open')");
  await query("update orders set status = 'paid'");
  generate(second);
  await run('migrateToLatest');
  expect(await query('select status from orders')).toEqual([{ status: 'settled' }]);

  await run('migrateDown');
  expect(await query('select status from orders')).toEqual([{ status: 'paid' }]);
  expect(await findings(db, second)).toMatchObject([{ name: '0002_statewall', problem: 'pending' }]);
  await expect(query("update orders set status = 'open'")).rejects.toThrow('Cannot change');

  await run('migrateDown');
  await query("update orders set status = 'open'");
  expect(await query('select from statewall.history')).toHaveLength(4);
  await run('migrateToLatest');
  expect(await findings(db, second)).toMatchObject([{ kind: 'baseline', problem: 'pending' }]);
});

serverTest("Drizzle's migrator runs ours among the user's own", async () => {
  const database = await freshDatabase({});
  const entries = [
    { idx: 0, version: '7', when: Date.now() + 60_000, tag: '0000_tables', breakpoints: true },
  ];
  const { folder, generate, findings } = folderFor('drizzle', {
    '0000_tables.sql': ordersTable(),
    'meta/_journal.json': `\uFEFF${JSON.stringify({ version: '7', dialect: 'postgresql', entries })}`,
  });
  const orm = drizzle(poolFor(database));
  for (const machine of [first, second]) {
    generate(machine);
    await drizzleMigrate(orm, { migrationsFolder: folder });
    expect(await findings(database.db, machine)).toEqual([]);
  }
  expect(readdirSync(folder)).toContain('0002_statewall.sql');
});

test('testDatabase applies a folder that was written for another tool', async () => {
  const { folder, generate, findings } = folderFor('prisma');
  generate(first);
  const { db } = await freshDatabase({ setup: ordersTable(), migrations: folder });
  expect(await findings(db, first)).toEqual([]);
});
