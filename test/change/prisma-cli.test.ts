import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineMachine } from 'statewall';
import { createClient, status } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { root, run, userProject } from '../support/cli.js';
import { freshDatabase, serverTest } from '../support/database.js';

const definition = {
  name: 'order',
  table: 'orders',
  initial: 'open',
  states: { open: {}, paid: { requires: ['ref'] } },
  events: { pay: { from: 'open', to: 'paid' } },
  unique: { paidOnce: { columns: ['ref'], in: ['paid'] } },
};
const order = defineMachine(definition);

const prismaSchema = ({ previews = [], field = '' } = {}) => `
generator client {
  provider        = "prisma-client"
  output          = "generated"
  previewFeatures = ${JSON.stringify(previews)}
}
datasource db {
  provider = "postgresql"
}
model orders {
  id     Int     @id @default(autoincrement())
  status String  @default("open")
  ref    String?
  ${field}
}`;

const tables = `create table orders (
  id serial constraint orders_pkey primary key, status text not null default 'open', ref text);`;

function prismaProject(options = '') {
  const project = userProject({
    'prisma/schema.prisma': prismaSchema(),
    'prisma/migrations/0_tables/migration.sql': tables,
    'prisma.config.ts': `export default {
      datasource: { url: process.env.DATABASE_URL, shadowDatabaseUrl: process.env.SHADOW_URL },
    };`,
    'statewall.config.ts': `import { defineConfig, defineMachine } from 'statewall';
      const order = defineMachine(${JSON.stringify(definition)});
      export default defineConfig({ machines: [order], migrator: 'prisma', ${options} });`,
  });
  const folder = join(project.folder, 'prisma/migrations');
  const names = () => readdirSync(folder).filter((entry) => /^\d/.test(entry));
  /** Runs a command that must succeed, and returns the SQL of the migrations that it wrote. */
  const written = async (command) => {
    const before = names();
    const { code, stdout, stderr } = await command();
    expect(code, stdout + stderr).toBe(0);
    return names()
      .filter((name) => !before.includes(name))
      .map((name) => readFileSync(join(folder, name, 'migration.sql'), 'utf8'))
      .join('');
  };
  return {
    ...project,
    written,
    editSchema: (options) => project.write('prisma/schema.prisma', prismaSchema(options)),
    generate: () => written(() => project.statewall('generate')),
    migrate: (args: string, database, shadow?) =>
      run(join(root, 'node_modules/.bin/prisma'), ['migrate', ...args.split(' ')], project.folder, {
        DATABASE_URL: database.url,
        SHADOW_URL: shadow?.url,
        // With these two, Prisma neither downloads an engine nor looks for updates.
        PRISMA_SCHEMA_ENGINE_BINARY: join(root, 'test/support/prisma-engine.js'),
        CHECKPOINT_DISABLE: '1',
      }),
    findings: async ({ db }) =>
      (await status({ db, config: { machines: [order], migrator: 'prisma' }, folder })).findings,
  };
}

const previews = ['partialIndexes'];

async function expectUniqueRule({ db, query }, conflictTarget: string) {
  await query('delete from orders');
  await query("insert into orders (id, ref) values (1, 'a'), (2, 'a')");
  const client = createClient({ db, machines: [order] });
  expect(await client.transition(order, 1, 'pay')).toMatchObject({ ok: true });
  expect(await client.transition(order, 2, 'pay')).toMatchObject({
    code: 'constraint_violated',
    failed: ['paidOnce'],
  });
  const upsert = `insert into orders values (3, 'paid', 'a')
    on conflict (${conflictTarget}) where status = 'paid' do update set ref = excluded.ref returning id`;
  expect(await query(upsert)).toEqual([{ id: 1 }]);
}

serverTest("migrate dev applies our migrations, and keeps a unique rule's index", async () => {
  const [database, shadow] = [await freshDatabase({}), await freshDatabase({})];
  const { editSchema, generate, migrate, written, findings } = prismaProject();
  const dev = () => written(() => migrate('dev --name change', database, shadow));
  await generate();
  editSchema({ field: 'note String?' });
  expect(await dev()).toMatch(/^-- AlterTable\n.*ADD COLUMN +"note" TEXT;\s*$/);
  expect(await findings(database)).toEqual([]);
  await expectUniqueRule(database, 'ref');

  // The preview is turned on, and Prisma runs before `generate` has seen it.
  editSchema({ field: 'note String?', previews });
  expect(await dev()).toContain('DROP INDEX "statewall_order_unique_paidOnce');
  expect(await findings(database)).toMatchObject([{ kind: 'index', problem: 'missing' }]);

  await generate();
  expect(await dev()).toBe('');
  expect(await findings(database)).toEqual([]);
  await expectUniqueRule(database, 'ref, (true)');
});

serverTest('migrate deploy installs a machine, and again once its schema was dropped', async () => {
  const database = await freshDatabase({});
  const { editSchema, generate, migrate, written, findings } = prismaProject();
  await generate();
  editSchema({ previews });
  await generate();
  await written(() => migrate('deploy', database));
  expect(await findings(database)).toEqual([]);
  await expectUniqueRule(database, 'ref, (true)');

  await database.query('drop schema public cascade; create schema public');
  await written(() => migrate('deploy', database));
  expect(await database.query('select from orders')).toEqual([]);
  expect(await findings(database)).toEqual([]);
  await expectUniqueRule(database, 'ref, (true)');
});

test('an index is rebuilt once, and only for the preview', async () => {
  const { write, editSchema, generate } = prismaProject();
  write('prisma/schema.prisma', `// previewFeatures = ["partialIndexes"]${prismaSchema()}`);
  expect(await generate()).toContain('("ref") where');

  write('prisma/schema/main.prisma', prismaSchema({ previews: ['views', ...previews] }));
  expect(await generate()).toContain('("ref", (true)) where');
  expect(await generate()).toBe('');

  write('prisma/schema/main.prisma', '');
  editSchema({ previews: [] });
  expect(await generate()).toBe('');
});

test.for([
  [true, [], '("ref", (true)) where'],
  [false, previews, '("ref") where'],
])('hideIndexes: %s overrides the previews %j', async ([hideIndexes, previews, index]) => {
  const { editSchema, generate } = prismaProject(`hideIndexes: ${hideIndexes}`);
  editSchema({ previews });
  expect(await generate()).toContain(index);
});
