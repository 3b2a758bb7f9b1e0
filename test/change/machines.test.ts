import { expect, test } from 'vitest';
import { evolving, order, ordersTable } from './support.js';

const ruled = (rest = {}) =>
  order({
    states: { open: { after: { '1d': 'pay' } }, paid: { requires: ['total'] } },
    unique: { one: { columns: ['ref'], in: ['paid'] } },
    ...rest,
  });

async function withRow(setup = ordersTable()) {
  const world = await evolving(setup);
  await world.apply(ruled());
  await world.query("insert into orders (status) values ('open')");
  return world;
}

test('removing a machine leaves nothing on its table, and keeps its history', async () => {
  const world = await withRow();
  await world.apply();
  expect(
    await world.query(`
      select tgname from pg_trigger where tgrelid = 'orders'::regclass
      union all select conname from pg_constraint where conrelid = 'orders'::regclass and contype = 'c'
      union all select indexname from pg_indexes where tablename = 'orders' and indexname <> 'orders_pkey'
      union all select proname from pg_proc where starts_with(proname, 'order_')
      union all select machine::name from statewall.timers`),
  ).toEqual([]);
  await world.query("update orders set status = 'anything'");
  expect(await world.path(1)).toEqual(['direct:  > open']);
  expect(await world.findings()).toEqual([]);
});

test('a machine whose table was dropped can be removed', async () => {
  const world = await withRow();
  await world.query('drop table orders cascade');
  expect(await world.findings()).toMatchObject([{ kind: 'table', problem: 'missing' }]);
  await world.apply();
  expect(await world.findings()).toEqual([]);
});

test('a machine that comes back ends the lives that went meanwhile', async () => {
  const world = await withRow();
  await world.apply();
  await world.query('delete from orders');
  await world.apply(ruled());
  expect(await world.path(1)).toEqual(['direct:  > open', 'migration: open > ']);
});

test('a machine follows a renamed table, key and column', async () => {
  const world = await withRow();
  for (const rename of ['id to number', 'status to phase', 'to sales']) {
    await world.query(`alter table orders rename ${rename}`);
  }
  const machine = ruled({ table: 'sales', key: 'number', column: 'phase' });
  const client = await world.apply(machine);
  await client.transitionOrThrow(machine, 1, 'pay');
  expect(await world.path(1)).toEqual(['direct:  > open', 'call: open > paid']);
  await expect(world.query("update sales set phase = 'open'")).rejects.toThrow('Cannot change');
  expect(await world.findings()).toEqual([]);
});

test('another table or key is refused, since history would speak of other rows', async () => {
  const world = await withRow(`${ordersTable()} create table sales (like orders including all)`);
  const refusal = { code: 'SW002', hint: expect.stringContaining('new name') };
  await expect(world.apply(ruled({ table: 'sales' }))).rejects.toMatchObject(refusal);
  await expect(world.apply(ruled({ key: 'total' }))).rejects.toMatchObject(refusal);
  expect(() => world.next(ruled({ key: ['id', 'ref'] }))).toThrow('give the machine a new name');

  await world.apply(ruled({ name: 'sale', table: 'sales' }));
  await expect(world.query("insert into sales (status) values ('done')")).rejects.toThrow('Cannot insert');
});

test('a machine follows its rows to a copy of a table that is dropped', async () => {
  const world = await withRow();
  await world.query('create table sales as select * from orders');
  await world.query('drop table orders cascade');
  const machine = ruled({ table: 'sales' });
  await (await world.apply(machine)).transitionOrThrow(machine, 1, 'pay');
  expect(await world.path(1)).toEqual(['direct:  > open', 'call: open > paid']);
  expect(await world.findings()).toEqual([]);
});

test('a machine moves to another column only if the two agree', async () => {
  const world = await withRow();
  await world.query("alter table orders add phase text default 'done'");
  await expect(world.apply(ruled({ column: 'phase' }))).rejects.toThrow('disagree in 1 of the rows');
  await world.query('update orders set phase = status');
  await world.apply(ruled({ column: 'phase' }));
  await world.query('alter table orders drop status');
  await expect(world.query("update orders set phase = 'done'")).rejects.toThrow('Cannot change');
});

test('a migration that is run again does nothing', async () => {
  const world = await withRow();
  await world.apply(ruled({ mode: 'strict' }));
  for (const { sql } of world.applied) await world.query(sql);
  await world.query(world.applied[0].sql);
  expect(await world.findings()).toEqual([]);
  expect(await world.query('select from statewall.definitions')).toHaveLength(2);
});

test("after a reset that leaves Statewall's schema, the migrations replay and ids start clean", async () => {
  const world = await evolving();
  const first = ruled();
  await (await world.apply(first)).create(first, {}, { idempotencyKey: 'seed' });
  const last = order({ first: 'new', moved: { open: 'new' } });
  const client = await world.apply(last);
  for (const statement of ['drop schema public cascade', 'create schema public', ordersTable()]) {
    await world.query(statement);
  }
  for (const { sql } of world.applied) await world.query(sql);

  expect(await world.findings()).toEqual([]);
  expect(await client.create(last, {}, { idempotencyKey: 'seed' })).toMatchObject({
    ok: true,
    replayed: false,
  });
  expect((await world.path(1)).slice(-2)).toEqual(['migration: new > ', 'call:  > new']);
  expect((await client.scan(last)).violations).toEqual([]);
});

test('a migration runs only after the one that it was generated after', async () => {
  const world = await evolving();
  const first = world.next(order());
  world.applied.push(first);
  const [ours, theirs] = [world.next(ruled()), world.next(order({ mode: 'strict' }))];
  world.applied.push(ours);
  const third = world.next(order({ mode: 'observe' }));

  await expect(world.query(ours.sql)).rejects.toThrow('needs 0001_statewall, which is not applied');
  await world.query(first.sql);
  await expect(world.query(third.sql)).rejects.toThrow('needs 0002_statewall, which is not applied');
  await world.query(theirs.sql);
  await expect(world.query(ours.sql)).rejects.toThrow('was not generated after');
  await expect(world.query(third.sql)).rejects.toThrow('was not generated after');
  await expect(world.query(first.down)).rejects.toThrow('not the latest');
});
