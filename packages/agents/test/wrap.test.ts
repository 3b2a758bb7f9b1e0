import { createTools, wrapTool } from 'statewall/agents';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { serverTest } from '../../../test/support/database.js';
import { bot, order, person, secret, shop } from './orders.js';

const { database, tools, call, newOrder, rowOf, versionOf } = shop(`
  create table outages (id bigint);
  create function fail() returns trigger language plpgsql as $$ begin
    if new.id in (select id from outages) then raise exception 'outage'; end if;
    return new;
  end $$;
  create trigger fail before update on orders for each row execute function fail()`);

function wrapRefund(execute, options = {}) {
  return wrapTool(order, 'refund', {
    name: 'send_refund',
    inputSchema: z.object({ order: z.string(), amount: z.number(), memo: z.string().optional() }),
    id: (args) => args.order,
    execute,
    ...options,
  });
}

function refunder(execute, { lease, writes, ...options } = {}) {
  const wrap = [wrapRefund(execute, { lease, writes })];
  return tools({ wrap, ...options }).find(({ name }) => name === 'send_refund');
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
  await database.db.transaction().execute(async (tx) => {
    expect(() => createTools(database.client.with({ tx }), { actor: bot, scope: 'all', wrap })).toThrow(
      'Use a client with no tx',
    );
  });
});

test('if the row changes meanwhile, result, history and receipt say that the body ran and the transition did not', async () => {
  const args = await refundArguments();
  const result = await refunder(() =>
    database.query('update orders set total = 90 where id = $1', [args.order]),
  ).execute(args);
  expect(result).toMatchObject({ code: 'version_conflict', bodyRan: true, retryable: false });
  expect(result.message.split('\n').slice(1)).toEqual([
    'State now: "open".',
    'The action of send_refund WAS carried out, but this change of state was not made. Do not call it again: tell a person.',
  ]);
  expect(result.message).toMatch(/^Cannot refund order: it was changed while send_refund was running/);
  expect((await rowOf(args.order)).refunded).toBe(0);
  expect((await database.client.history(order, args.order)).at(-1)).toMatchObject({
    outcome: 'rejected',
    context: { bodyRan: true },
  });
  expect(await database.client.receipts({ machine: order, id: args.order })).toMatchObject([
    { outcome: 'rejected', bodyRan: true, bodySucceeded: true },
  ]);
  expect((await call('get_order_history', { order_id: args.order })).entries.at(-1).bodyRan).toBe(true);
});

test('a body that succeeded without its transition does not run again until a person has recorded it', async () => {
  const id = await newOrder();
  const execute = vi.fn();
  execute.mockImplementationOnce(() => database.query('update orders set total = 90 where id = $1', [id]));
  const args = await refundArguments(30, id);
  await refunder(execute).execute(args, { callId: 'a' });

  const reworded = { ...(await refundArguments(30, id)), order: `0${id}`, memo: 'again' };
  for (const again of [args, reworded]) {
    const result = await refunder(execute, { runId: 'later' }).execute(again, { callId: 'a' });
    expect(result).toMatchObject({ code: 'precondition_failed', retryable: false, allowed: [] });
    expect(result.message).toContain('WAS carried out earlier');
  }
  expect(execute).toHaveBeenCalledOnce();
  const ask = (name) => call(name, { order_id: id }, undefined, { wrap: [wrapRefund(execute)] });
  expect((await ask('get_order')).tools.send_refund.open).toBe(false);
  expect((await ask('ship_order')).message).not.toContain('send_refund');

  await database.client.transitionOrThrow(order, id, 'refund', { actor: person, input: { amount: 30 } });
  expect((await refunder(execute).execute(await refundArguments(10, id))).ok).toBe(true);
  expect([(await rowOf(id)).refunded, execute.mock.calls.length]).toEqual([40, 2]);
});

test('a person may also record it by moving the entity to where the event leads', async () => {
  const id = await newOrder();
  const update = (change) => database.query(`update orders set ${change} where id = $1`, [id]);
  const execute = vi.fn().mockImplementationOnce(() => update('total = 90'));
  const wrap = [wrapTool(order, 'hold', { inputSchema: z.object({}), id: () => id, execute })];
  const hold = async () => (await call('hold_order', {}, undefined, { wrap })).ok;
  expect([await hold(), await hold()]).toEqual([false, false]);
  await update("status = 'held'");
  await update("status = 'open'");
  expect([await hold(), execute.mock.calls.length]).toEqual([true, 2]);
});

test('after a fault that follows the body, the model is told not to call again, and cannot', async () => {
  const args = await refundArguments();
  const execute = vi.fn(() => database.query('insert into outages values ($1)', [args.order]));
  const onError = vi.fn();
  const tool = refunder(execute, { onError });
  await expect(tool.execute(args)).rejects.toThrow('Do not call it again: tell a person');
  await database.query('delete from outages');
  expect((await tool.execute(args)).code).toBe('precondition_failed');
  expect([execute.mock.calls.length, onError.mock.calls.length]).toEqual([1, 1]);
  expect(await database.client.receipts({ machine: order, id: args.order })).toMatchObject([
    { outcome: 'fault', bodyRan: true, bodySucceeded: true },
    { outcome: 'rejected', bodyRan: false },
  ]);
});

test("neither other arguments nor another spelling of the id change the provider's key", async () => {
  const execute = vi.fn().mockRejectedValue(new Error('The reply was lost.'));
  const [tool, args] = [refunder(execute, { onError() {} }), await refundArguments()];
  for (const sent of [args, { ...args, memo: 'again' }, { ...args, order: `0${args.order}` }])
    expect(await tool.execute(sent)).toMatchObject({ ok: false, bodyRan: true });
  await tool.execute(await refundArguments());
  const keys = execute.mock.calls.map(([, { idempotencyKey }]) => idempotencyKey);
  expect(keys.map((key) => key === keys[0])).toEqual([true, true, true, false]);
  expect(await database.client.receipts({ machine: order, id: args.order })).toMatchObject(
    Array(3).fill({ providerKey: keys[0], bodySucceeded: false }),
  );
});

describe('a body that writes its own row', () => {
  const writer = (changes) =>
    refunder(({ order: id }) => database.query(`update orders set ${changes} where id = $1`, [id]), {
      writes: ['note'],
    });

  test.each([
    ["note = 're_1'", 30],
    ["note = 're_1', total = 90", 0],
  ])('commits only if `writes` has each column: %s', async (changes, refunded) => {
    const args = await refundArguments();
    expect((await writer(changes).execute(args)).ok).toBe(refunded > 0);
    expect(await rowOf(args.order)).toMatchObject({ note: 're_1', refunded });
  });

  test('keeps the approval that it was granted', async () => {
    const [tool, args] = [writer("note = 're_1'"), await refundArguments(60)];
    const { approvalId } = await tool.execute(args);
    await database.client.approve(approvalId, { actor: person });
    expect(await tool.execute(args)).toMatchObject({ ok: true, row: { note: 're_1', refunded: 60 } });
    expect((await database.client.approval(approvalId)).status).toBe('approved');
  });

  test('may not name the state, and does not start with a column that the table lacks', async () => {
    const [execute, onError] = [vi.fn(), vi.fn()];
    expect(() => wrapRefund(execute, { writes: ['status'] })).toThrow('the transition sets the state');
    await expect(
      refunder(execute, { writes: ['noet'], onError }).execute(await refundArguments()),
    ).rejects.toThrow('Its action was not started');
    expect(onError.mock.calls[0][0].message).toContain('writes names "noet"');
    expect(execute).not.toHaveBeenCalled();
  });
});

test('an argument cannot be redacted while history keeps it as the input', () => {
  expect(() => wrapRefund(vi.fn(), { redact: ['amount'] })).toThrow("Add it to that event's redact");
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
