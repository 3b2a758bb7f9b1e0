import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nextMigrations, readMigrations, writeMigration } from 'statewall/codegen';
import { createClient, migrate, status } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { run, userProject } from '../support/cli.js';
import { freshDatabase, serverTest } from '../support/database.js';
import { postgresProgram } from '../support/private-server.js';
import { evolving, order, ordersTable } from './support.js';

const refused = { code: 'SW001' };

test('migrate guards a table that was dropped and made again, and no old key answers for a new row', async () => {
  const world = await evolving();
  const machine = order();
  const client = await world.apply(machine);
  await client.create(machine, { total: 1 }, { idempotencyKey: 'new' });
  await client.transition(machine, 1, 'pay', { idempotencyKey: 'k' });
  await world.query('drop table orders cascade');
  await world.query(ordersTable());
  await world.query("insert into orders (status) values ('open')");

  const restored = [];
  await migrate({ db: world.db, migrations: world.applied, onRestored: (name) => restored.push(name) });
  expect(restored).toEqual(['order']);
  await expect(world.query("update orders set status = 'done'")).rejects.toMatchObject(refused);
  expect(await client.transition(machine, 1, 'pay', { idempotencyKey: 'k' })).toMatchObject({
    replayed: false,
  });
  expect(await client.create(machine, { total: 1 }, { idempotencyKey: 'new' })).toMatchObject({
    replayed: false,
  });
  expect(await world.stored()).toEqual(['paid', 'open']);
  expect(await world.findings()).toEqual([]);
  expect((await client.scan(machine)).violations).toEqual([]);
});

test.for([
  ['a copy keeps its keys', 1, true],
  ['other rows with the same ids and states do not', 77, false],
])('%s', async ([, total, replayed]) => {
  const world = await evolving();
  const machine = order();
  const client = await world.apply(machine);
  const create = () => client.create(machine, { total: 1 }, { idempotencyKey: 'new' });
  await create();
  await world.query('drop table orders cascade');
  await world.query(ordersTable());
  await world.query("insert into orders (status, total) values ('open', $1)", [total]);
  await migrate({ db: world.db, migrations: world.applied });
  expect(await create()).toMatchObject({ replayed });
  expect(await world.stored()).toHaveLength(replayed ? 1 : 2);
});

const small = (limit) => ({ small: { message: 'It is too large.', check: (eb) => eb('total', '<', limit) } });
const edition = (limit) =>
  order({
    states: { paid: { frozen: ['total'], requires: ['total'] } },
    unique: { one_open: { columns: ['ref'], in: ['open'] } },
    events: { pay: { from: 'open', to: 'paid', when: small(limit) } },
  });

/** A folder with two editions applied, and a second database with only the schema of the first. */
async function copied() {
  const folder = join(userProject().folder, 'migrations');
  const generate = (machine) =>
    nextMigrations({ machines: [machine] }, folder).map((migration) => ({
      ...migration,
      path: writeMigration(folder, migration),
    }));
  const files = [edition(20), edition(30)].flatMap(generate);
  const original = await freshDatabase({ setup: ordersTable() });
  await migrate({ db: original.db, migrations: files });
  const dump = join(folder, '../schema.sql');
  await run(
    postgresProgram('pg_dump'),
    ['--schema-only', `--file=${dump}`, `--dbname=${original.url}`],
    folder,
  );
  const copy = await freshDatabase({});
  const restored = await run(
    postgresProgram('psql'),
    ['-X', '-v', 'ON_ERROR_STOP=1', '-f', dump, `--dbname=${copy.url}`],
    folder,
  );
  expect(restored).toMatchObject({ code: 0 });

  async function expectWhole(machine) {
    const client = createClient({ db: copy.db, machines: [machine] });
    await client.create(machine, {});
    expect(await client.transition(machine, 1, 'finish')).toMatchObject({ code: 'illegal_transition' });
    expect(await client.transition(machine, 1, 'pay')).toMatchObject({ ok: true });
    await expect(copy.query('update orders set total = 1')).rejects.toMatchObject(refused);
    expect(await client.history(machine, 1)).toHaveLength(3);
    expect(await status({ db: copy.db, config: { machines: [machine] }, folder })).toEqual({
      ok: true,
      findings: [],
    });
  }
  return { ...copy, folder, files, dump, generate, expectWhole };
}

serverTest('a copy of the schema names its fault, and migrate makes it whole', async () => {
  const { db, query, folder, expectWhole } = await copied();
  await expect(query("select * from statewall.order_transition('1', 'pay')")).rejects.toMatchObject({
    message: expect.stringContaining('a copy of the schema'),
    hint: 'Run "statewall migrate".',
  });
  expect(await migrate({ db, migrations: readMigrations(folder) })).toEqual([]);
  await expectWhole(edition(30));
});

serverTest('migrate gives a copy of the schema the migrations that came after it', async () => {
  const { db, folder, generate, expectWhole } = await copied();
  generate(edition(40));
  expect(await migrate({ db, migrations: readMigrations(folder) })).toEqual(['0004_statewall']);
  await expectWhole(edition(40));
});

serverTest(
  'after a squash, another tool applies the next migration, and the folder checks clean',
  async () => {
    const { query, files, dump, generate, expectWhole } = await copied();
    for (const { path } of files) rmSync(path);
    writeFileSync(files.at(-1).path, readFileSync(dump));
    await query(generate(edition(40))[0].sql);
    await expectWhole(edition(40));
  },
);

test('a conflict marker is named with its migration and line', async () => {
  const world = await evolving();
  const { name, sql } = world.next(order());
  const merged = sql.replace('\ndo $', '\n<<<<<<< HEAD\n=======\n>>>>>>> main\ndo $');
  const line = merged.split('\n').indexOf('<<<<<<< HEAD') + 1;
  await expect(migrate({ db: world.db, migrations: [{ name, sql: merged }] })).rejects.toThrow(
    `Migration 0001_statewall has a conflict marker in line ${line}.`,
  );
});

serverTest('any tool can install with standard_conforming_strings off', async () => {
  const { url, query } = await freshDatabase({
    setup: 'create table orders (id serial primary key, status text, total numeric[], ref text)',
  });
  const machine = order({ expose: ['total'], events: { pay: { from: 'open', to: 'paid', emit: 'a\\b' } } });
  const folder = join(userProject().folder, 'migrations');
  const steps = [
    'set standard_conforming_strings = off;',
    ...nextMigrations({ machines: [machine] }, folder).map(({ sql }) => sql),
    "insert into orders (status, total) values ('open', '{1.5}'); select statewall.order_transition('1', 'pay');",
  ];
  writeFileSync(`${folder}.sql`, steps.join('\n'));
  const args = ['-X', '-v', 'ON_ERROR_STOP=1', '-f', `${folder}.sql`, `--dbname=${url}`];
  expect(await run(postgresProgram('psql'), args, '.')).toMatchObject({ code: 0, stderr: '' });
  expect(await query("select topic, payload #> '{data,total}' as total from statewall.outbox")).toEqual([
    { topic: 'a\\b', total: ['1.5'] },
  ]);
});
