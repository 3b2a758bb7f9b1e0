import { defineMachine } from 'statewall';
import { createClient } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { connectionFor, serverTest } from '../support/database.js';
import { evolving, freshRole, order, ordersTable } from './support.js';

async function withRows(machine = order(), setup = ordersTable(), options = {}) {
  const world = await evolving(setup, options);
  const client = await world.apply(machine);
  for (const ref of ['a', 'b', 'c']) await client.create(machine, { ref });
  for (const id of [2, 3]) await client.transitionOrThrow(machine, id, 'pay');
  return world;
}

const renamed = (rest = {}) => order({ second: 'settled', moved: { paid: 'settled' }, ...rest });
const renamedPath = ['call:  > open', 'call: open > paid', 'migration: paid > settled'];

test('a renamed state keeps its rows, its rules and its history, and emits nothing', async () => {
  const rules = (state) => ({
    states: { [state]: { requires: ['ref'], frozen: ['total'] } },
    events: { pay: { from: 'open', to: state, emit: 'paid' } },
    unique: { one: { columns: ['ref'], in: [state] } },
  });
  const world = await withRows(order(rules('paid')), ordersTable(), { schema: 'Life cycle' });
  const machine = renamed(rules('settled'));
  const client = await world.apply(machine);

  expect(await world.stored()).toEqual(['open', 'settled', 'settled']);
  expect(await world.path(1)).toEqual(['call:  > open']);
  expect(await world.path(2)).toEqual(renamedPath);
  expect(await world.query('select from "Life cycle".outbox')).toHaveLength(2);
  expect(await world.findings()).toEqual([]);
  await expect(world.query('update orders set total = 1 where id = 2')).rejects.toThrow('frozen');
  await expect(world.query("update orders set ref = 'b' where id = 3")).rejects.toThrow('unique');
  await expect(world.query("update orders set status = 'paid' where id = 1")).rejects.toThrow(
    'Cannot change',
  );
  await client.transitionOrThrow(machine, 2, 'finish');
  expect((await client.scan(machine)).violations).toEqual([]);
});

test('moved may stay in the definition or go: neither needs a migration', async () => {
  const world = await withRows();
  await world.apply(renamed());
  expect(world.next(renamed())).toBeUndefined();
  expect(world.next(order({ second: 'settled' }))).toBeUndefined();
});

test('a rename that keeps the stored value writes history and no row', async () => {
  const world = await withRows();
  const versions = () => world.query('select xmin::text from orders order by id');
  const before = await versions();
  await world.apply(renamed({ states: { settled: { value: 'paid' } } }));
  expect(await versions()).toEqual(before);
  expect(await world.path(2)).toEqual(renamedPath);
});

test('two states can swap their stored values, which is no change of state', async () => {
  const values = (open, paid) =>
    order({ states: { open: { value: open }, paid: { value: paid }, done: { value: 3 } } });
  const world = await withRows(values(1, 2), ordersTable('integer'));
  const machine = values(2, 1);
  const client = await world.apply(machine);
  expect(await world.stored()).toEqual(['2', '1', '1']);
  expect(await world.path(2)).toHaveLength(2);
  expect((await client.scan(machine)).violations).toEqual([]);
});

test('an enum label that was renamed first still gets its history entry', async () => {
  const world = await withRows(
    order(),
    `create type s as enum ('open', 'paid', 'done'); ${ordersTable('s')}`,
  );
  await world.query("alter type s rename value 'paid' to 'settled'");
  await world.apply(renamed());
  expect(await world.path(2)).toEqual(renamedPath);
  expect(await world.path(1)).toHaveLength(1);
});

test('a removed state with rows stops the migration with their count, and changes nothing', async () => {
  const world = await withRows();
  await expect(world.apply(order({ second: 'settled' }))).rejects.toMatchObject({
    code: 'SW002',
    message: expect.stringContaining('2 rows in "paid"'),
    hint: expect.stringContaining('moved: { "paid"'),
  });
  expect(await world.findings()).toEqual([]);
  await world.query("update orders set status = 'done' where status = 'paid'");
  await world.apply(order({ second: 'settled' }));
  expect(await world.findings()).toEqual([]);
});

test('a stored value that is reused for another state does not take the rows along unasked', async () => {
  const world = await withRows();
  const reused = order({ second: 'refunded', states: { refunded: { value: 'paid' } } });
  await expect(world.apply(reused)).rejects.toThrow('2 rows in "paid"');
});

test('rows of a removed state join another, and must meet its rules', async () => {
  const world = await withRows();
  const merged = (done) => order({ second: 'other', states: { done }, moved: { paid: 'done' } });
  await expect(world.apply(merged({ forbids: ['ref'] }))).rejects.toThrow(/ref/);
  expect(await world.stored()).toEqual(['open', 'paid', 'paid']);
  await world.apply(merged({}));
  expect(await world.stored()).toEqual(['open', 'done', 'done']);
  expect((await world.path(2)).at(-1)).toBe('migration: paid > done');
});

test('a rename keeps the timers that are running', async () => {
  const timed = (state) => ({ states: { [state]: { after: { '1d': 'finish' } } } });
  const world = await withRows(order(timed('paid')));
  const timers = () => world.query('select entity_id, state, due_at from statewall.timers order by 1');
  const before = await timers();
  await world.apply(renamed(timed('settled')));
  expect(before).toHaveLength(2);
  expect(await timers()).toEqual(before.map((timer) => ({ ...timer, state: 'settled' })));
});

test('rows that join a state start its timers', async () => {
  const open = { after: { '1d': 'pay' } };
  const world = await withRows(order({ states: { open, paid: { after: { '2d': 'finish' } } } }));
  await world.apply(order({ second: 'other', states: { open }, moved: { paid: 'open' } }));
  expect(await world.query('select entity_id, state, event from statewall.timers order by 1')).toEqual(
    ['1', '2', '3'].map((entity_id) => ({ entity_id, state: 'open', event: 'pay' })),
  );
});

test('a retry is still replayed after the value that it stored has left the enum', async () => {
  const world = await withRows(
    order(),
    `create type s as enum ('open', 'paid', 'done'); ${ordersTable('s')}`,
  );
  const pay = (machine) =>
    createClient({ db: world.db, machines: [machine] }).transition(machine, 1, 'pay', {
      idempotencyKey: 'once',
    });
  await pay(order());
  await world.query("alter type s rename value 'paid' to 'settled'");
  await world.apply(renamed());
  expect(await pay(renamed())).toMatchObject({ ok: true, replayed: true, row: { status: 'settled' } });
});

test('another machine on the table is not disturbed', async () => {
  const review = defineMachine({
    name: 'review',
    table: 'orders',
    column: 'ref',
    initial: 'a',
    states: { a: { frozen: ['total'] }, b: {} },
    events: { pass: { from: 'a', to: 'b' } },
  });
  const world = await evolving();
  await world.apply(order(), review);
  await world.query("insert into orders (status, ref) values ('open', 'a')");
  await world.apply(order({ first: 'new', moved: { open: 'new' } }), review);
  await world.query("select statewall.alter_table('orders', 'alter table orders alter total type bigint')");
  expect(await world.query("select kind from statewall.history where machine = 'review'")).toEqual([
    { kind: 'creation' },
  ]);
  expect(await world.stored()).toEqual(['new']);
  expect(await world.findings()).toEqual([]);
});

test('rows move between partitions, and past a deferred trigger', async () => {
  const world = await withRows(
    order({ states: { paid: { requires: ['ref'] } } }),
    `create table orders (id serial, status text, ref text) partition by list (status);
     create table orders_paid partition of orders for values in ('paid');
     create table orders_rest partition of orders default;
     create function nothing() returns trigger language plpgsql as 'begin return null; end';
     create constraint trigger later after insert or update on orders initially deferred
       for each row execute function nothing();`,
  );
  await world.apply(renamed({ states: { settled: { requires: ['ref'] } } }));
  expect(await world.stored('orders_rest')).toEqual(['open', 'settled', 'settled']);
  expect(await world.path(2)).toEqual(renamedPath);
  expect(await world.findings()).toEqual([]);
});

test("the user's own trigger cannot change a state unseen while rows move", async () => {
  const world = await withRows();
  await world.query(`create function meddle() returns trigger language plpgsql as
    $$ begin update orders set status = 'done' where id = 1 and pg_trigger_depth() = 1; return null; end $$`);
  await world.query('create trigger meddle after update on orders for each row execute function meddle()');
  await expect(world.apply(renamed())).rejects.toThrow('Another trigger on orders changed states');
  expect(await world.stored()).toEqual(['open', 'paid', 'paid']);
});

serverTest('rows that a forced policy hides from the owner are counted and moved', async () => {
  const owner = await freshRole();
  const world = await evolving(ordersTable(), { schema: 'statewall' }); // So that this role installs it.
  const session = await connectionFor(world);
  await session.query(`alter table orders owner to ${owner};
    grant create on database ${session.database} to ${owner}; set role ${owner}`);
  const first = world.next(order());
  await session.query(first.sql);
  world.applied.push(first);
  await session.query(`insert into orders (status) values ('open'); update orders set status = 'paid';
    alter table orders enable row level security, force row level security`);

  await expect(session.query(world.next(order({ second: 'settled' })).sql)).rejects.toThrow(
    '1 row in "paid"',
  );
  await session.query(world.next(renamed()).sql);
  expect(await world.stored()).toEqual(['settled']);
  expect((await session.query('select from orders')).rows).toEqual([]);
});

serverTest('rows do not move in a transaction that may not see them all', async () => {
  const world = await withRows();
  const session = await connectionFor(world);
  await session.query('begin isolation level repeatable read');
  await expect(session.query(world.next(renamed()).sql)).rejects.toThrow('REPEATABLE READ');
});

serverTest('an enum label of the same transaction works, or the error says what to do', async () => {
  const world = await withRows(
    order(),
    `create type s as enum ('open', 'paid', 'done'); ${ordersTable('s')}`,
  );
  const session = await connectionFor(world);
  await session.query("begin; alter type s add value 'settled'");
  await expect(session.query(world.next(renamed()).sql)).rejects.toMatchObject({
    code: 'SW002',
    hint: expect.stringContaining('commit a label first'),
  });
  const added = order({
    states: { held: { requires: ['ref'] } },
    events: { hold: { from: 'open', to: 'held' } },
  });
  await session.query("rollback; begin; alter type s add value 'held'");
  await session.query(world.next(added).sql);
  await session.query("commit; update orders set status = 'held' where id = 1");
  expect(await world.stored()).toEqual(['held', 'paid', 'paid']);
});
