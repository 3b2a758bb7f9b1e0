import { buildIndexes, migrate } from 'statewall/postgres';
import { expect } from 'vitest';
import { connectionFor, serverTest, waitForBlocked } from '../support/database.js';
import { evolving, order, ordersTable } from './support.js';

const tickets = 'create table tickets (id integer primary key, status text not null)';
const ticket = (options = {}) => order({ name: 'ticket', table: 'tickets', ...options });
const more = { events: { drop: { from: 'open', to: 'done' } } };

serverTest.for([
  ['orders', 'tickets'],
  ['tickets', 'orders'],
])('a migration of two machines gives way to a writer of %s and then %s', async ([first, second]) => {
  const world = await evolving(ordersTable() + tickets);
  await world.apply(order(), ticket());
  const writer = await connectionFor(world);
  await writer.query(
    `begin; set local deadlock_timeout = '10ms'; insert into ${first} (id, status) values (1, 'open')`,
  );
  const migrating = world.apply(order(more), ticket(more));
  await waitForBlocked(world);
  await writer.query(`insert into ${second} (id, status) values (1, 'open'); commit`);
  await migrating;
  expect([await world.stored(first), await world.stored(second)]).toEqual([['open'], ['open']]);
  expect(await world.findings()).toEqual([]);
});

const unique = order({ unique: { one_open: { columns: ['id', 'ref'], in: ['open'] } } });
const partitioned = `create table orders (id serial primary key, status text not null, ref text) partition by range (id);
  create table low partition of orders for values from (0) to (3000); create table high partition of orders default;`;

async function large(setup = ordersTable()) {
  const world = await evolving(
    `${setup} insert into orders (status, ref) select 'open', repeat('x', 300) || n from generate_series(1, 5000) n`,
  );
  // Without a baseline, which these tests need not wait for.
  world.applied.push(world.next(order()));
  await world.query(world.applied[0].sql);
  await world.query('update statewall.baselines set completed_at = now()');
  const files = async () =>
    (
      await world.query(
        "select relfilenode from pg_class where relkind = 'i' and relname like 'statewall%' order by 1",
      )
    ).map(({ relfilenode }) => relfilenode);
  return { ...world, files };
}

serverTest('migrate builds a unique index while writes go on', async () => {
  const world = await large();
  const slow = await connectionFor(world);
  await slow.query("begin; insert into orders (status) values ('open')");
  const migrating = world.apply(unique);
  await waitForBlocked(world);
  // A waiting lock on the table would hold this write up until the migration gave up.
  await world.query("update orders set status = 'paid' where id = 1");
  const built = await world.files();
  expect(built).toHaveLength(1);
  await slow.query('commit');
  await migrating;
  expect(await world.files()).toEqual(built);
  expect(await world.findings()).toEqual([]);
});

serverTest.for([
  ['a table', ordersTable(), 1],
  ['partitions', partitioned, 2],
])("another tool's migration takes in what buildIndexes built on %s", async ([, setup, count]) => {
  const world = await large(setup);
  const migration = world.next(unique);
  const build = () => buildIndexes({ db: world.db, migrations: [...world.applied, migration] });
  expect(await Promise.all([build(), build()])).toEqual([['"public"."orders"'], ['"public"."orders"']]);
  const built = await world.files();
  expect(built).toHaveLength(count);
  const pending = async () => (await world.findings()).filter(({ kind }) => kind === 'index');
  expect(await pending()).toHaveLength(count);
  await world.query(migration.sql);
  expect(await world.files()).toEqual(built);
  expect(await pending()).toEqual([]);
  expect(await build()).toEqual([]);
});

serverTest('rows that break the rule are named, and no index is left behind', async () => {
  const world = await large();
  await world.query("update orders set ref = 'twin' where id < 3");
  const migration = world.next(order({ unique: { one_open: { columns: ['ref'], in: ['open'] } } }));
  await expect(migrate({ db: world.db, migrations: [migration] })).rejects.toThrow('one_open, 2 rows (1, 2)');
  expect(await world.files()).toEqual([]);
});
