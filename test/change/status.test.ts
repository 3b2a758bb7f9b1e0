import { execFileSync } from 'node:child_process';
import { generateMigration } from 'statewall/codegen';
import { status } from 'statewall/postgres';
import { beforeAll, describe, expect, test } from 'vitest';
import { freshDatabase, poolFor, serverTest, sharedDatabase } from '../support/database.js';
import { postgresProgram } from '../support/private-server.js';
import { evolving, freshRole, order, ordersTable } from './support.js';

const machine = order({
  states: { paid: { requires: ['total'] }, done: { requires: ['total'] } },
  unique: { one: { columns: ['id', 'ref'], in: ['open', 'paid'] } },
});
const config = { machines: [machine] };
const partitioned = `
  create table orders (id integer primary key, status varchar(9), total integer, ref text) partition by range (id);
  create table low partition of orders for values from (0) to (10);`;
const trigger = '"0_statewall_record_update_order"';

describe('drift', () => {
  const database = sharedDatabase({ setup: partitioned, machines: [machine] });
  const names = {};
  beforeAll(async () => {
    for (const { kind, name } of await database.query('select kind, name from statewall.objects'))
      names[kind] = name;
  });

  test.for([
    ['trigger missing', `drop trigger ${trigger} on orders`, 'on public.orders'],
    ['trigger disabled', `alter table orders disable trigger ${trigger}`, 'on public.orders'],
    ['trigger disabled', `alter table orders enable replica trigger ${trigger}`, 'REPLICA'],
    ['trigger disabled', `alter table low disable trigger ${trigger}`, 'on public.low'],
    [
      'trigger missing',
      'create table high partition of orders for values from (10) to (20)',
      'on public.high',
    ],
    [
      'trigger altered',
      `drop trigger ${trigger} on orders;
       create trigger ${trigger} after update on orders for each row when (false) execute function statewall.order_record()`,
      'record_update',
    ],
    [
      'function altered',
      `create or replace function statewall.order_record() returns trigger language plpgsql
       security definer set search_path = pg_catalog, pg_temp as 'begin return null; end'`,
      '(body',
    ],
    ['function altered', 'alter function statewall.order_record security invoker', 'SECURITY DEFINER'],
    ['function altered', 'alter function statewall.record_truncate reset all', 'settings'],
    ['function missing', 'drop function statewall.order_inspect', 'order_inspect'],
    ['function missing', 'drop function statewall.refuse', 'statewall.refuse('],
    ['function missing', 'drop function statewall.drift', 'reads the catalog'],
    ['constraint missing', 'alter table orders drop constraint CONSTRAINT', 'requires_total'],
    [
      'constraint altered',
      'alter table orders drop constraint CONSTRAINT, add constraint CONSTRAINT check (true)',
      'requires_total',
    ],
    ['index missing', 'drop index INDEX', 'unique_one'],
    [
      'index altered',
      "drop index INDEX; create index INDEX on orders (id, ref) where status in ('open', 'paid')",
      'unique_one',
    ],
  ])('%s is found and repaired: %s', async ([expected, damage, mention]) => {
    const statements = damage.replace(/CONSTRAINT|INDEX/g, (kind) => names[kind.toLowerCase()]);
    await database.query(`do $damage$ begin ${statements}; end $damage$`);
    const found = await status({ db: database.db, config });
    await database.query('select statewall.reinstall()');

    expect(found.findings.map(({ kind, problem }) => `${kind} ${problem}`)).toEqual([expected]);
    expect(found).toMatchObject({ ok: false, findings: [{ message: expect.stringContaining(mention) }] });
    expect(await status({ db: database.db, config })).toEqual({ ok: true, findings: [] });
    await expect(database.query("insert into orders values (1, 'done', 1)")).rejects.toThrow('Cannot insert');
  });
});

test('without a folder, it compares the machines with the database', async () => {
  const world = await evolving();
  const problems = async () =>
    (await status({ db: world.db, config })).findings.map(({ problem }) => problem);
  expect(await problems()).toEqual(['missing']);
  await world.apply(order());
  expect(await problems()).toEqual(['altered']);
  await world.apply(machine);
  expect(await problems()).toEqual([]);
});

test('a migration that was applied with CRLF line endings is no drift', async () => {
  const { db, query } = await freshDatabase({ setup: partitioned });
  await query(generateMigration(config).sql.replaceAll('\n', '\r\n'));
  expect((await status({ db, config })).findings).toEqual([]);
});

serverTest('a dump and restore is no drift', async () => {
  const source = await freshDatabase({ setup: partitioned, machines: [machine] });
  const { db, url } = await freshDatabase({});
  const input = execFileSync(postgresProgram('pg_dump'), [source.url], { maxBuffer: 2 ** 26 });
  execFileSync(postgresProgram('psql'), ['-Xq', '-v', 'ON_ERROR_STOP=1', url], { input });
  expect((await status({ db, config })).findings).toEqual([]);
});

serverTest('a client role can ask but not repair, and loses its rights when it leaves grantTo', async () => {
  const role = await freshRole();
  const world = await evolving(ordersTable(), { grantTo: role });
  await world.apply(machine);
  const db = poolFor(world, { options: `-c role=${role} -c search_path=statewall` });
  await world.query('drop function statewall.order_inspect');
  expect((await status({ db, config })).findings).toMatchObject([{ name: 'order_inspect' }]);
  await expect(db.query('select statewall.reinstall()')).rejects.toMatchObject({ code: '42501' });

  await world.query('select statewall.reinstall()');
  await db.query('select statewall.order_rules()');
  expect(
    await world.query(
      "select has_function_privilege('public', oid, 'execute') from pg_proc where proname = 'order_inspect'",
    ),
  ).toEqual([{ has_function_privilege: false }]);
  await world.query(generateMigration(config, world.applied[0].snapshot).sql);
  await expect(db.query('select statewall.order_rules()')).rejects.toMatchObject({ code: '42501' });
});
