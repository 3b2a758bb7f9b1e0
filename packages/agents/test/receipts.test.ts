import { expect, test } from 'vitest';
import { bot, order, person, shop } from './orders.js';

const { database, call, newOrder, versionOf } = shop();
const receiptsOf = (id, filter = {}) => database.client.receipts({ machine: order, id, ...filter });

test('a receipt has the call, what it met, the rules and what changed', async () => {
  const id = await newOrder();
  const version = await versionOf(id);
  await call('ship_order', { order_id: id, carrier: 'ups', parcel: 5 }, 'call_1');
  expect(await receiptsOf(id)).toMatchObject([
    {
      ...{ runId: 'run', callId: 'call_1', tool: 'ship_order', event: 'ship', actor: bot, entityId: id },
      arguments: { order_id: id, carrier: 'ups', parcel: 5 },
      ...{ outcome: 'applied', state: 'open', version, to: 'shipped', approver: null },
      passed: ['paid_for', 'not_embargoed'],
      failed: [],
    },
  ]);
  expect((await receiptsOf(id))[0].changes).toEqual([
    { column: 'carrier' },
    { column: 'parcel', from: null, to: '5' },
    { column: 'status', from: 'open', to: 'shipped' },
  ]);
});

test.each([
  [0, [], ['paid_for']],
  [13, ['paid_for'], ['not_embargoed']],
])('with a total of %i, %j passed and %j failed', async (total, passed, failed) => {
  const id = await newOrder({ total });
  await call('ship_order', { order_id: id });
  expect(await receiptsOf(id)).toMatchObject([{ outcome: 'rejected', passed, failed, changes: [] }]);
});

test('every call of a run has one, in order and in pages', async () => {
  const args = { order_id: await newOrder(), carrier: 'ups' };
  const calls = [
    ['get_order', { order_id: args.order_id }, 'a'],
    ['ship_order', args, 'b'],
    ['ship_order', args, 'b'],
    ['ship_order', args, 'c'],
    ['cancel_order', { order_id: 'none' }, 'd'],
    ['cancel_order', {}, 'e'],
  ];
  for (const [tool, sent, callId] of calls) await call(tool, sent, callId, { runId: 'paged' });
  const first = await database.client.receipts({ runId: 'paged', limit: 4 });
  const rest = await database.client.receipts({ runId: 'paged', after: first.at(-1).seq });
  expect(first.map(({ outcome }) => outcome)).toEqual(['read', 'applied', 'replayed', 'ignored']);
  expect(rest.map(({ code }) => code)).toEqual(['not_found', 'invalid_input']);
  const inScope = (customer_id) => database.client.receipts({ runId: 'paged', scope: { customer_id } });
  expect([(await inScope(7)).length, (await inScope(8)).length]).toEqual([4, 0]);
});

test('an approved call has the approver, and a redacted field is left nowhere', async () => {
  const id = await newOrder();
  const args = { order_id: id, amount: 60, version: await versionOf(id) };
  await call('refund_order', { ...args, crad: 'visa-4242' });
  const { approvalId } = await call('refund_order', { ...args, card: 'visa-4242' }, 'call_2');
  expect(JSON.stringify(await database.client.approvals())).not.toContain('visa-4242');
  await database.client.approve(approvalId, { actor: person });

  expect(await receiptsOf(id)).toMatchObject([
    { code: 'invalid_input', arguments: { crad: '(not kept)' } },
    { code: 'approval_required', approvalId, passed: ['within_total'], failed: ['approval'] },
    { outcome: 'applied', approvalId, approver: person, actor: bot, callId: 'call_2', arguments: args },
  ]);
  const tables = await database.query("select tablename from pg_tables where schemaname = 'statewall'");
  for (const { tablename } of tables)
    expect(
      await database.query(`select t::text from statewall.${tablename} t where t::text ~ 'visa-4242'`),
    ).toEqual([]);
});

test('the agent learns the decision on its own request, and on no other', async () => {
  const id = await newOrder();
  const args = { order_id: id, amount: 60, version: await versionOf(id) };
  const { approvalId: approval_id, message } = await call('refund_order', args);
  expect(message).toContain(`The request ${approval_id} waits`);
  expect((await call('get_order_approval', { approval_id })).status).toBe('waiting');
  await database.client.deny(approval_id, { actor: person, reason: 'No receipt.' });
  expect(await call('get_order_approval', { approval_id })).toMatchObject({
    status: 'denied',
    reason: 'No receipt.',
  });
  expect((await call('refund_order', args)).message).toMatch(/denied: No receipt.*cannot help/s);
  for (const other of [{ actor: { ...bot, id: 'other' } }, { scope: { customer_id: 8 } }])
    expect((await call('get_order_approval', { approval_id }, 'call', other)).code).toBe('not_found');
  expect((await call('get_order_approval', { approval_id: 7 })).code).toBe('not_found');
});

test('an agent that acts for one person sees nothing of what it asked for another', async () => {
  const id = await newOrder();
  const callFor = (onBehalfOf, tool, args) => call(tool, args, undefined, { actor: { ...bot, onBehalfOf } });
  const args = { order_id: id, amount: 60, version: await versionOf(id) };
  const { approvalId: approval_id } = await callFor('alice', 'refund_order', args);
  await database.client.deny(approval_id, { actor: person, reason: 'No receipt.' });
  const seenFor = async (who) => [
    (await callFor(who, 'get_order_approval', { approval_id })).ok,
    (await callFor(who, 'get_order', { order_id: id })).tools.refund_order.denied,
    (await callFor(who, 'get_order_history', { order_id: id })).entries[1].by,
  ];
  const denial = { approvalId: approval_id, arguments: args, reason: 'No receipt.' };
  expect(await seenFor('alice')).toEqual([true, [denial], 'you']);
  expect(await seenFor('bob')).toEqual([false, undefined, 'agent']);
});
