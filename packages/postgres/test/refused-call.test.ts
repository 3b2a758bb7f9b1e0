import { defineMachine } from 'statewall';
import { expect, test } from 'vitest';
import { sharedDatabase } from '../../../test/support/database.js';

const order = defineMachine({
  name: 'order',
  table: 'orders',
  initial: 'open',
  states: { open: { frozen: ['amount'] } },
  events: { raise: { from: 'open', to: 'open', set: () => ({ amount: 2 }) } },
});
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
