import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import { freshDatabase, sharedDatabase } from '../support/database.js';
import {
  created,
  order,
  ordersByRegion,
  ordersByStatus,
  orderWith,
  placed,
  plainOrders,
  refusal,
  topics,
  trail,
} from './orders.js';

const deleted = 'draft> direct';

describe('a move between partitions', () => {
  const database = sharedDatabase({ machines: [order], setup: ordersByRegion });
  const run = (statement) => database.query(statement);

  test('is no entry while the state stays, and the row rules hold', async () => {
    await run('insert into orders (id) values (1)');
    await run("update orders set status = 'placed' where id = 1");
    await run("update orders set region = 'us' where id = 1");
    expect((await refusal(run("update orders set region = 'eu', total = 1 where id = 1"))).failed).toEqual([
      'frozen:total',
    ]);
    expect(await trail(database, 1)).toEqual([created, placed]);
    expect(await topics(database, 1)).toEqual(['created', 'placed']);
    expect(await run('select from statewall.moves')).toEqual([]);
  });

  test('is judged in a partition that was added later', async () => {
    await run("create table orders_asia partition of orders for values in ('asia')");
    await run('insert into orders (id) values (2)');
    await run("update orders set region = 'asia', status = 'placed' where id = 2");
    expect((await refusal(run("update orders_asia set status = 'draft'"))).code).toBe('illegal_transition');
    expect((await refusal(run("insert into orders_asia values (3, 'placed', 1, 'asia')"))).id).toBe('3');
    expect(await trail(database, 2)).toEqual([created, placed]);
  });

  test('cannot be faked by a second row with the same key', async () => {
    await run('insert into orders (id) values (4)');
    expect((await refusal(run("insert into orders (id, region) values (4, 'us')"))).failed).toEqual(['key']);
  });

  // Here the INSERT comes before the DELETE, so the DELETE's note is never picked up.
  const replace = (id) =>
    `with gone as (delete from orders_eu where id = ${id}) insert into orders (id, region) values (${id}, 'us')`;

  test.each([
    [5, 'after a deletion', 'delete from orders where id = 5'],
    [6, 'beside the row', 'null'],
  ])('leaves no pass for a later insert of %s %s', async (id, _, between) => {
    await run(`insert into orders (id) values (${id})`);
    const write = `do $$ begin
      ${replace(id)}; ${between}; insert into orders (id, status) values (${id}, 'shipped');
    end $$`;
    expect(await refusal(run(write))).toMatchObject({ id: `${id}`, to: 'shipped' });
  });
});

test('one of two older rows with the same key can be deleted', async () => {
  const database = await freshDatabase({
    machines: [order],
    setup: `${ordersByStatus} insert into orders (id, status) values (1, 'draft'), (1, 'shipped');`,
  });
  await database.query("delete from orders where status = 'draft'");
  expect(await database.query('select status from orders')).toEqual([{ status: 'shipped' }]);
});

test('observe records a second row with the same key as a violation', async () => {
  const database = await freshDatabase({ machines: [orderWith({ mode: 'observe' })], setup: ordersByRegion });
  await database.query('insert into orders (id) values (1)');
  await database.query("insert into orders (id, region) values (1, 'us')");
  expect(await trail(database, 1)).toEqual([created, `${created} !constraint_violated`]);
});

test('a call may move its row, also in a self-transition, and replays', async () => {
  const machine = orderWith({
    events: {
      export: { from: 'draft', to: 'draft', set: () => ({ region: 'us' }), emit: 'exported' },
      place: { from: 'draft', to: 'placed', set: () => ({ region: 'eu' }) },
    },
  });
  const database = await freshDatabase({ machines: [machine], setup: ordersByRegion });
  await database.client.create(machine, { id: 1 });
  const first = await database.client.transition(machine, 1, 'export', { idempotencyKey: 'k' });
  expect(first).toMatchObject({ ok: true, row: { region: 'us' } });
  expect(await database.client.transition(machine, 1, 'export', { idempotencyKey: 'k' })).toEqual({
    ...first,
    replayed: true,
  });
  await database.client.transitionOrThrow(machine, 1, 'place');
  expect(await trail(database, 1)).toEqual([
    '>draft call',
    'draft>draft export call',
    'draft>placed place call',
  ]);
  expect(await topics(database, 1)).toEqual(['created', 'exported']);
});

describe('TRUNCATE', () => {
  test.each([
    ['a plain table', plainOrders, 'orders'],
    ['a partitioned table', ordersByRegion, 'orders'],
    ['one partition', ordersByRegion, 'orders_eu'],
  ])('of %s obeys deletable, and each id may start again', async (_, setup, table) => {
    const database = await freshDatabase({ machines: [order], setup });
    await database.query('insert into orders (id) values (1), (2)');
    await database.query(`truncate ${table}`);
    await database.query('insert into orders (id) values (1)');
    await database.query("update orders set status = 'placed'");

    expect((await refusal(database.query(`truncate ${table}`))).message).toBe(
      'Cannot delete order 1 while it is "placed": it can be deleted only as "draft".',
    );
    expect(await trail(database, 1)).toEqual([created, deleted, created, placed]);
    expect(await trail(database, 2)).toEqual([created, deleted]);
  });

  test('of the root covers later partitions, and a detached one is left alone', async () => {
    const database = await freshDatabase({ machines: [order], setup: ordersByRegion });
    await database.query("create table orders_asia partition of orders for values in ('asia')");
    await database.query("insert into orders (id, region) values (1, 'asia'), (2, 'us')");
    await database.query("update orders set status = 'placed' where id = 2");
    await database.query('alter table orders detach partition orders_us');
    await database.query('truncate orders, orders_us');
    expect(await trail(database, 1)).toEqual([created, deleted]);
    expect(await trail(database, 2)).toEqual([created, placed]);
  });

  test('is refused under a snapshot that may miss rows', async () => {
    const { db } = await freshDatabase({ machines: [order], setup: plainOrders });
    const truncate = db
      .transaction()
      .setIsolationLevel('repeatable read')
      .execute((tx) => sql`truncate orders`.execute(tx));
    await expect(truncate).rejects.toThrow('rows that this transaction cannot see');
  });
});

test('a unique rule needs the partition key, and is then named in a rejection', async () => {
  const unique = (columns) => orderWith({ unique: { one_draft: { columns, in: ['draft'] } } });
  await expect(freshDatabase({ machines: [unique(['note'])], setup: ordersByRegion })).rejects.toThrow(
    /"one_draft" .* needs the partition key/,
  );
  const machine = unique(['note', 'region']);
  const { client } = await freshDatabase({ machines: [machine], setup: ordersByRegion });
  await client.create(machine, { id: 1, note: 'a' });
  expect(await client.create(machine, { id: 2, note: 'a' })).toMatchObject({
    code: 'constraint_violated',
    failed: ['one_draft'],
  });
});
