import { createTools, wrapTool } from 'statewall/agents';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { serverTest } from '../../../test/support/database.js';
import { bot, order, person, secret, shop } from './orders.js';

const { database, tools, newOrder, rowOf, versionOf } = shop();

function refunder(execute, { lease, ...options } = {}) {
  const wrapped = wrapTool(order, 'refund', {
    name: 'send_refund',
    inputSchema: z.object({ order: z.string(), amount: z.number(), memo: z.string().optional() }),
    id: (args) => args.order,
    lease,
    execute,
  });
  return tools({ wrap: [wrapped], ...options }).find(({ name }) => name === 'send_refund');
}

async function refundArguments(amount = 30, id?) {
  id ??= await newOrder();
  return { order: id, amount, version: await versionOf(id) };
}

/** A body that says when it has started, and ends when it is told to. */
function slowBody() {
  const body = {};
  body.started = new Promise((start) => {
    body.execute = vi.fn((_args, context) => new Promise((finish) => start({ ...context, finish })));
  });
  return body;
}

const leases = (id) => database.query('select from statewall.leases where entity_id = $1', [id]);

test('the body runs once, then the transition commits, and a retry replays it', async () => {
  const execute = vi.fn(async ({ order: id }) => ({
    refundedMeanwhile: (await rowOf(id)).refunded,
    fee: 1n,
  }));
  const [tool, args] = [refunder(execute), await refundArguments()];
  expect(await tool.execute(args, { callId: 'a' })).toMatchObject({
    ok: true,
    output: { refundedMeanwhile: 0, fee: '1' },
  });
  expect(await tool.execute(args, { callId: 'a' })).toMatchObject({ ok: true, replayed: true });
  expect(await tool.execute(args, { callId: 'b' })).toMatchObject({ code: 'version_conflict' });
  expect(execute).toHaveBeenCalledOnce();
  expect([(await rowOf(args.order)).refunded, await leases(args.order)]).toEqual([30, []]);
  expect(await database.client.receipts({ machine: order, id: args.order })).toMatchObject([
    { outcome: 'applied', bodyRan: true, arguments: args },
    { outcome: 'replayed', bodyRan: false },
    { outcome: 'rejected', bodyRan: false },
  ]);
});

test.each([
  ['precondition_failed', { total: 10 }, {}],
  ['not_found', { customer_id: 8 }, {}],
  ['invalid_input', {}, { amount: -1 }],
  ['invalid_input', {}, { amount: 'many' }],
  ['approval_required', {}, { amount: 60 }],
])('with %s the body does not run', async (code, values, change) => {
  const execute = vi.fn();
  const args = { ...(await refundArguments(30, await newOrder(values))), ...change };
  expect((await refunder(execute).execute(args)).code).toBe(code);
  expect(execute).not.toHaveBeenCalled();
});

test("guards and row rules are checked first too, and the wrapper takes the generated tool's place", async () => {
  const execute = vi.fn();
  const inputSchema = {
    type: 'object',
    properties: { ref: { type: 'string' }, carrier: { type: 'string' } },
  };
  const made = tools({ wrap: [wrapTool(order, 'ship', { inputSchema, id: ({ ref }) => ref, execute })] });
  const [ship, ...others] = made.filter(({ name }) => name === 'ship_order');
  expect(others).toEqual([]);
  expect((await ship.execute({ ref: await newOrder({ total: 13 }), carrier: 'ups' })).failed).toEqual([
    'not_embargoed',
  ]);
  expect((await ship.execute({ ref: await newOrder() })).code).toBe('constraint_violated');
  expect((await ship.execute({})).code).toBe('invalid_input');
  expect(execute).not.toHaveBeenCalled();
});

test("a body that fails changes nothing, and its provider's key holds until the event has applied", async () => {
  const onError = vi.fn();
  const execute = vi.fn().mockRejectedValueOnce(new Error(secret));
  execute.mockImplementationOnce((_args, { reject }) => reject('The bank is closed.'));
  const id = await newOrder();
  const attempt = async (runId) =>
    refunder(execute, { onError, runId }).execute(await refundArguments(30, id), { callId: runId });

  const failed = await attempt('first');
  expect([failed.ok, failed.message.includes(secret), onError.mock.calls.length]).toEqual([false, false, 1]);
  await database.query("update orders set note = 'edited' where id = $1", [id]);
  expect((await attempt('second')).message).toContain('The bank is closed.');
  expect((await rowOf(id)).refunded).toBe(0);
  await attempt('third');
  await attempt('fourth');
  const keys = execute.mock.calls.map(([, { idempotencyKey }]) => idempotencyKey);
  expect(keys.map((key) => key === keys[0])).toEqual([true, true, true, false]);
  expect((await rowOf(id)).refunded).toBe(60);
});

test('while a body runs, neither another call of it nor any other transition gets in', async () => {
  const [body, args] = [slowBody(), await refundArguments()];
  const first = refunder(body.execute).execute(args);
  const { finish } = await body.started;
  expect(await refunder(body.execute).execute(args)).toMatchObject({ code: 'leased', retryable: true });
  expect((await database.client.transition(order, args.order, 'cancel')).code).toBe('leased');
  finish();
  expect([(await first).ok, body.execute.mock.calls.length]).toEqual([true, 1]);
});

serverTest('no transaction is open during the body', async () => {
  const open = 'select from pg_stat_activity where datname = current_database() and state like $1';
  const { output } = await refunder(() => database.query(open, ['idle in transaction%'])).execute(
    await refundArguments(),
  );
  expect(output).toEqual([]);

  const wrap = [wrapTool(order, 'hold', { inputSchema: z.object({}), id: () => 1, execute() {} })];
  const onError = vi.fn();
  await database.db.transaction().execute(async (tx) => {
    const [hold] = createTools(database.client.with({ tx }), {
      actor: bot,
      scope: 'all',
      wrap,
      only: ['hold_order'],
      onError,
    });
    await expect(hold.execute({})).rejects.toThrow('internal error');
  });
  expect(onError.mock.calls[0][0].message).toContain('Use a client with no tx');
});

test('if the row changes meanwhile, result, history and receipt say that the body ran and the transition did not', async () => {
  const args = await refundArguments();
  const result = await refunder(() =>
    database.query('update orders set total = 90 where id = $1', [args.order]),
  ).execute(args);
  expect(result).toMatchObject({ code: 'version_conflict', bodyRan: true, retryable: false });
  expect(result.message).toContain('WAS carried out');
  expect((await rowOf(args.order)).refunded).toBe(0);
  expect((await database.client.history(order, args.order)).at(-1)).toMatchObject({
    outcome: 'rejected',
    context: { bodyRan: true },
  });
  expect(await database.client.receipts({ machine: order, id: args.order })).toMatchObject([
    { outcome: 'rejected', bodyRan: true },
  ]);
});

test('the lease is renewed, and a body that loses it is told and does not commit', async () => {
  const [body, args] = [slowBody(), await refundArguments()];
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const running = refunder(body.execute, { lease: '1h' }).execute(args).finally(vi.useRealTimers);
  const { signal, finish } = await body.started;
  const expiry = async () =>
    (await database.query('select expires_at::text from statewall.leases'))[0].expires_at;
  const first = await expiry();
  vi.advanceTimersToNextTimer();
  await expect.poll(expiry).not.toBe(first);
  expect(signal.aborted).toBe(false);

  await database.query('update statewall.leases set expires_at = now()');
  vi.advanceTimersToNextTimer();
  await expect.poll(() => signal.aborted).toBe(true);
  finish();
  expect(await running).toMatchObject({ code: 'leased', bodyRan: true });
  expect((await rowOf(args.order)).refunded).toBe(0);
});

test('approving grants that one call, which then runs its body and applies', async () => {
  const [execute, args] = [vi.fn(), { ...(await refundArguments(60)), memo: 'as agreed' }];
  const tool = refunder(execute);
  const { approvalId } = await tool.execute(args, { callId: 'a' });
  expect((await database.client.approval(approvalId)).arguments).toEqual(args);
  expect((await database.client.approve(approvalId, { actor: person })).status).toBe('granted');
  expect((await rowOf(args.order)).refunded).toBe(0);

  expect((await tool.execute({ ...args, memo: 'another' })).code).toBe('approval_required');
  const bare = await database.client.transition(order, args.order, 'refund', {
    actor: bot,
    input: { amount: 60 },
  });
  expect([bare.code, execute.mock.calls.length]).toEqual(['approval_required', 0]);

  expect((await tool.execute(args, { callId: 'b' })).ok).toBe(true);
  expect([(await rowOf(args.order)).refunded, execute.mock.calls.length]).toEqual([60, 1]);
  expect((await database.client.approval(approvalId)).status).toBe('approved');
  expect((await database.client.receipts({ machine: order, id: args.order })).at(-1)).toMatchObject({
    approver: person,
    bodyRan: true,
  });
});
