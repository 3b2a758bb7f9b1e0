import { seed } from 'statewall/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { connectionFor, serverTest, sharedDatabase, waitForBlocked } from '../support/database.js';
import { orderWith, plainOrders, refusal, topics, trail } from './orders.js';

const edit = {
  input: z.object({ total: z.number().nullish(), note: z.string().nullish() }),
  set: (_, { input }) => ({ total: input.total, note: input.note }),
};
const order = orderWith({
  states: {
    draft: {},
    placed: { requires: ['note'], frozen: ['total'], after: { '1d': 'ship' } },
    shipped: { frozen: ['total'], final: true },
    cancelled: { value: 'X', forbids: ['note'], final: true },
  },
  events: {
    place: { from: 'draft', to: 'placed', ...edit },
    amend: { from: 'placed', to: 'placed', ...edit },
    ship: { from: 'placed', to: 'shipped', ...edit },
    cancel: { from: '*', to: 'cancelled', ...edit },
  },
  unique: { one_per_note: { columns: ['note'], in: ['placed'] } },
});

const database = sharedDatabase({ machines: [order], setup: plainOrders });
let lastId = 0;
const rowIn = async (status, values = {}) =>
  (await seed(database.client, order, { id: ++lastId, status, note: `n${lastId}`, ...values })).id;
const change = (id, assignments) => database.query(`update orders set ${assignments} where id = ${id}`);

test.each([
  ['draft', 'place', { note: null }, 'requires:note', "status = 'placed', note = null", '23514'],
  ['placed', 'amend', { note: null }, 'requires:note', 'note = null', '23514'],
  ['draft', 'cancel', {}, 'forbids:note', "status = 'X'", '23514'],
  ['placed', 'amend', { total: 1 }, 'frozen:total', 'total = 1', 'SW001'],
  ['placed', 'amend', { total: null }, 'frozen:total', 'total = null', 'SW001'],
  ['placed', 'ship', { total: 1 }, 'frozen:total', "status = 'shipped', total = 1", 'SW001'],
])('from %s, %s with %j breaks %s, whoever writes', async (state, event, input, rule, assignments, code) => {
  const id = await rowIn(state);
  expect(await database.client.transition(order, id, event, { input })).toMatchObject({
    code: 'constraint_violated',
    failed: [rule],
  });
  await expect(change(id, assignments)).rejects.toMatchObject({ code });
  expect(await trail(database, id)).toEqual([`>${state} import`]);
});

test('a frozen column may change on the way in and out, and be written with its own value', async () => {
  const id = await rowIn('draft');
  await change(id, "status = 'placed', total = 1");
  await change(id, "total = 1, note = 'free'");
  await change(id, "status = 'X', total = 2, note = null");
  expect(await trail(database, id)).toHaveLength(3);
});

test('unique holds within its states only', async () => {
  const [first, second] = [await rowIn('placed', { note: 'same' }), await rowIn('draft', { note: 'same' })];
  expect(await database.client.transition(order, second, 'place')).toMatchObject({
    code: 'constraint_violated',
    failed: ['one_per_note'],
  });
  await expect(change(second, "status = 'placed'")).rejects.toMatchObject({ code: '23505' });
  await change(first, "status = 'shipped'");
  expect((await database.client.transition(order, second, 'place')).ok).toBe(true);
});

serverTest('unique holds against a writer that has not committed', async () => {
  const [first, second] = [await rowIn('draft', { note: 'race' }), await rowIn('draft', { note: 'race' })];
  const other = await connectionFor(database);
  await other.query(`begin; update orders set status = 'placed' where id = ${first}`);
  const call = database.client.transition(order, second, 'place');
  await waitForBlocked(database);
  await other.query('commit');
  expect(await call).toMatchObject({ code: 'constraint_violated', failed: ['one_per_note'] });
});

test('an import takes any state by name, is audited, starts timers and emits nothing', async () => {
  const actor = { type: 'script', id: 'backfill' };
  const rows = await database.client.importRows(
    order,
    [{ id: 101, status: 'cancelled' }, { id: 102, status: 'placed', note: 'imported' }, { id: 103 }],
    { actor },
  );
  expect(rows.map(({ status }) => status)).toEqual(['X', 'placed', 'draft']);
  expect(await database.client.history(order, 101)).toMatchObject([
    { kind: 'creation', to: 'cancelled', via: 'import', actor, bypass: false },
  ]);
  expect(await topics(database, 103)).toEqual([]);
  expect(await database.query("select event from statewall.timers where entity_id = '102'")).toEqual([
    { event: 'ship' },
  ]);
});

test.each([
  [{ status: 'placed' }, 'requires_note'],
  [{ status: 'lost' }, 'Cannot insert order 112 as "lost": that is no state of this machine.'],
  [{ totl: 1 }, 'no column "totl"'],
])('an import with %j is refused whole', async (values, message) => {
  const rows = [{ id: 111 }, { id: 112, ...values }];
  await expect(database.client.importRows(order, rows)).rejects.toThrow(message);
  expect(await database.query('select from orders where id > 110')).toEqual([]);
});

test("an import's privilege ends with it", async () => {
  const write = database.db.transaction().execute(async (tx) => {
    await database.client.importRows(order, [{ id: 121, status: 'shipped' }], { tx });
    await tx.insertInto('orders').values({ id: 122, status: 'shipped' }).execute();
  });
  expect((await refusal(write)).id).toBe('122');
});
