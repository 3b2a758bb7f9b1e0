import { defineMachine } from 'statewall';
import { expect, test } from 'vitest';
import { freshDatabase, sharedDatabase } from '../../../test/support/database.js';

const definition = {
  name: 'order',
  table: 'orders',
  initial: 'open',
  states: { open: { frozen: ['amount'] } },
  events: { raise: { from: 'open', to: 'open', set: () => ({ amount: 2 }) } },
};
const order = defineMachine(definition);
const database = sharedDatabase({
  machines: [order],
  setup: 'create table orders (id integer unique, status text, amount integer)',
});

// A handler for a SQLSTATE that ends in 000 catches its whole class, and would swallow these.
test.each(['transition', 'preview'])("a trigger's refusal inside %s is a rejection", async (method) => {
  await database.query("insert into orders values (1, 'open', 1) on conflict do nothing");
  expect(await database.client[method](order, 1, 'raise')).toMatchObject({
    code: 'constraint_violated',
    failed: ['frozen:amount'],
  });
  expect(await database.query('select amount from orders')).toEqual([{ amount: 1 }]);
});

test("a trigger's refusal inside create keeps its reason", async () => {
  expect(await database.client.create(order, { id: null })).toMatchObject({
    code: 'constraint_violated',
    failed: ['key'],
  });
});

test('in observe mode, a self-transition that changes a frozen column is one violation', async () => {
  const observed = defineMachine({ ...definition, mode: 'observe' });
  const { db, client } = await freshDatabase({
    machines: [observed],
    setup: 'create table orders (id integer unique, status text, amount integer)',
  });
  await client.create(observed, { id: 1, amount: 1 });
  await db.transaction().execute(async (tx) => {
    await client.transition(observed, 1, 'raise', { tx });
    await tx.updateTable('orders').set({ amount: 3 }).execute();
  });
  expect(await client.history(observed, 1)).toMatchObject([
    { kind: 'creation' },
    { kind: 'transition', via: 'call', violation: true },
    { kind: 'edit', via: 'direct', violation: true },
  ]);
});
