import { expect, test, vi } from 'vitest';
import { order, secret, shop } from './orders.js';

// The table's own trigger quotes a hidden column in whichever kind of error the note names.
const { database, call, newOrder } = shop(`
  create function complain() returns trigger language plpgsql as $$ begin
    if new.note = 'cast' then perform new.fraud_note::integer;
    elsif new.note = 'check' then raise check_violation using message = new.fraud_note, constraint = 'fraud_note_check';
    elsif new.note = 'raise' then raise exception '%', new.fraud_note;
    end if;
    return new;
  end $$;
  create trigger complain before update on orders for each row execute function complain()`);

const hidden = new RegExp(`${secret}|fraud_note|customer_id`);

test.each([
  ['cast', 'invalid_input'],
  ['check', 'constraint_violated'],
])("a database's %s error is a rejection without its text", async (note, code) => {
  const id = await newOrder();
  const result = await call('cancel_order', { order_id: id, note });
  expect(result.code).toBe(code);
  expect((await database.client.history(order, id)).at(-1).message).toContain(secret);
  expect(JSON.stringify([result, await call('get_order_history', { order_id: id })])).not.toMatch(hidden);
});

test('a value that is too long is explained', async () => {
  const result = await call('cancel_order', { order_id: await newOrder(), note: 'far too long a note' });
  expect(result.message).toContain('value too long for type character varying(10)');
});

test('a fault reaches the application whole, and the model without its text', async () => {
  const [id, onError] = [await newOrder(), vi.fn()];
  const error = await call('cancel_order', { order_id: id, note: 'raise' }, 'call', { onError }).catch(
    (e) => e,
  );
  expect(error.message).toMatch(/^cancel_order failed with an internal error/);
  expect(error.stack).not.toMatch(hidden);
  expect(onError).toHaveBeenCalledWith(expect.objectContaining({ message: secret }), 'cancel_order');
  expect(await database.client.receipts({ machine: order, id })).toMatchObject([{ outcome: 'fault' }]);
});

test('a row rule does not name a hidden column', async () => {
  const result = await call('ship_order', { order_id: await newOrder() });
  expect(result).toMatchObject({ code: 'constraint_violated', failed: ['requires'] });
  expect(JSON.stringify(result)).not.toContain('carrier');
});

test("a lease's owner is not named", async () => {
  const order_id = await newOrder();
  await database.client.acquireLease(order, order_id, { owner: secret, duration: '1m' });
  const results = [await call('cancel_order', { order_id }), await call('get_order', { order_id })];
  expect(results).toMatchObject([{ code: 'leased' }, { tools: { cancel_order: { code: 'leased' } } }]);
  expect(JSON.stringify(results)).not.toMatch(hidden);
});

test('neither a success nor its replay has a hidden column', async () => {
  const args = { order_id: await newOrder() };
  const results = [await call('cancel_order', args, 'call'), await call('cancel_order', args, 'call')];
  expect(results).toMatchObject([{ replayed: false }, { replayed: true }]);
  expect(JSON.stringify(results)).not.toMatch(hidden);
});

test("history shows what happened, but not other callers' inputs, ids or context", async () => {
  const id = await newOrder();
  await call('hold_order', { order_id: id }, 'call', { scope: { customer_id: 8 } });
  await call('hold_order', { order_id: id });
  await database.client.transitionOrThrow(order, id, 'release', {
    actor: { type: 'user', id: secret },
    input: { why: secret },
    context: { secret },
  });
  const history = await call('get_order_history', { order_id: id });
  expect(history.entries).toMatchObject([
    { to: 'open', by: null },
    { event: 'hold', by: 'you' },
    { event: 'release', by: 'user' },
  ]);
  expect(JSON.stringify(history)).not.toMatch(hidden);
});

test.each([
  ['cancel_order', {}],
  ['cancel_order', { unknown: 1 }],
  ['refund_order', { amount: 99, version: 'v1' }],
  ['get_order', {}],
  ['get_order_history', {}],
])('%s %o cannot tell a row outside the scope from none', async (tool, args) => {
  const order_id = await newOrder({ customer_id: 8 });
  const outside = await call(tool, { order_id, ...args });
  await database.query('delete from orders where id = $1', [order_id]);
  expect(outside.code).toBe('not_found');
  expect(await call(tool, { order_id, ...args })).toEqual(outside);
});
