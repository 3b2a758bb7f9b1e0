import { randomUUID } from 'node:crypto';
import { defineMachine } from 'statewall';
import { createClient, createWorker } from 'statewall/postgres';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import {
  connectionFor,
  freshDatabase,
  poolFor,
  serverTest,
  serverUrl,
  sharedDatabase,
  waitForBlocked,
} from '../../../test/support/database.js';

const setup = `
  create table accounts (id serial primary key, status text default 'open', tenant int default 1, paid int default 0,
    memo text, paid_by text);
  create table payouts (account_id int, cents int, due timestamptz, iban text);
  create table blocks (account_id int, kind text)`;

const isBlocked = (db, id, kind) =>
  db.selectFrom('blocks').select('kind').where('account_id', '=', id).where('kind', '=', kind);

const account = defineMachine({
  name: 'account',
  table: 'accounts',
  initial: 'open',
  expose: ['paid'],
  states: { open: {}, closed: { final: true } },
  events: {
    pay: {
      from: 'open',
      to: 'open',
      input: z.object({
        amount: z.number().transform((euros) => BigInt(euros * 100)),
        due: z.iso
          .date()
          .default('2030-01-01')
          .transform((day) => new Date(day)),
        iban: z.string().optional(),
      }),
      redact: ['iban'],
      approval: { for: ['agent', 'clerk'], by: ['user', 'clerk'] },
      when: {
        unblocked: {
          message: 'Blocked.',
          check: (eb) => eb.not(eb.exists(isBlocked(eb, eb.ref('accounts.id'), 'when'))),
        },
      },
      guards: { cleared: async ({ db, row }) => !(await isBlocked(db, row.id, 'guard').executeTakeFirst()) },
      set: (eb, { actor }) => ({ paid: eb('paid', '+', 1), paid_by: actor.id }),
      async write({ db, row, input, reject }) {
        const payout = {
          account_id: row.id,
          cents: input.amount + 0n,
          due: input.due.toISOString(),
          iban: input.iban,
        };
        await db.insertInto('payouts').values(payout).execute();
        if (await isBlocked(db, row.id, 'write').executeTakeFirst()) reject('Blocked.');
      },
    },
    close: { from: 'open', to: 'closed', approval: { by: ['user'], expiresIn: '1h' } },
  },
});

const bot = { type: 'agent', id: 'bot' };
const [ann, bob] = ['ann', 'bob'].map((id) => ({ actor: { type: 'user', id } }));

const database = sharedDatabase({ setup, machines: [account] });
const newAccount = async () =>
  (await database.query('insert into accounts default values returning id'))[0].id;
const pay = (id, options = {}) =>
  database.client.transition(account, id, 'pay', { actor: bot, input: { amount: 5 }, ...options });
const payouts = (id) => database.query('select cents, iban from payouts where account_id = $1', [id]);
const statusOf = async (approvalId) => (await database.client.approval(approvalId))?.status;

async function request(options?) {
  const id = await newAccount();
  return { id, approvalId: (await pay(id, options)).approvalId };
}

describe('asking', () => {
  test('changes nothing, and the same call gets the same request', async () => {
    const { id, approvalId } = await request();
    expect(await pay(id, { idempotencyKey: 'k' })).toMatchObject({ code: 'approval_required', approvalId });
    const other = await pay(id, { input: { amount: 6 } });
    await database.client.preview(account, id, 'close');
    expect((await database.client.approvals({ machine: account, id })).map((a) => a.id)).toEqual([
      approvalId,
      other.approvalId,
    ]);
    expect(await database.client.approvals({ machine: account, id, after: approvalId })).toMatchObject([
      { id: other.approvalId },
    ]);
    expect(await payouts(id)).toEqual([]);
  });

  test('the reviewer sees who proposed what, on the row as it was and as it is', async () => {
    const { id, approvalId } = await request({ input: { amount: 5, iban: 'NL01' } });
    await database.query('update accounts set paid = 9 where id = $1', [id]);
    const shown = await database.client.approval(approvalId);
    expect(shown).toMatchObject({
      status: 'stale',
      entityId: `${id}`,
      event: 'pay',
      requestedBy: bot,
      redacted: ['iban'],
    });
    expect([shown.input, shown.seen, shown.current]).toEqual([
      { amount: '500', due: '2030-01-01T00:00:00.000Z' },
      { id, status: 'open', paid: 0 },
      { id, status: 'open', paid: 9 },
    ]);
    expect(await database.client.approvals({ machine: account, id })).toEqual([]);
    expect(await database.client.approvals({ machine: account, id, status: 'stale' })).toEqual([shown]);
  });
});

describe('approving', () => {
  test('applies the call once, as its requester, with the input that zod made', async () => {
    const input = { amount: 5, iban: 'NL01' };
    const { id, approvalId } = await request({ input, idempotencyKey: 'first' });
    await pay(id, { input, idempotencyKey: 'second' });
    const { result } = await database.client.approve(approvalId, { ...ann, reason: 'Agreed.' });

    expect(result.row).toMatchObject({ paid: 1, paid_by: 'bot' });
    for (const idempotencyKey of ['first', 'second'])
      expect(await pay(id, { input, idempotencyKey })).toEqual({ ...result, replayed: true });
    expect((await database.client.history(account, id)).at(-1)).toMatchObject({
      outcome: 'applied',
      actor: bot,
      context: { approval: { id: approvalId, by: ann.actor, reason: 'Agreed.' } },
    });
    expect(await database.client.approve(approvalId, bob)).toMatchObject({
      code: 'approval_closed',
      failed: ['approved'],
    });
    expect(await payouts(id)).toEqual([{ cents: 500, iban: 'NL01' }]);
    expect(
      await database.query('select status, sealed from statewall.approvals where id = $1', [approvalId]),
    ).toEqual([{ status: 'approved', sealed: null }]);
  });

  test.each(['when', 'guard', 'write'])(
    'checks the %s again, and a request that fails it goes on waiting',
    async (kind) => {
      const { id, approvalId } = await request();
      await database.query('insert into blocks values ($1, $2)', [id, kind]);
      expect((await database.client.approve(approvalId, ann)).code).toBe('precondition_failed');
      expect([await statusOf(approvalId), await payouts(id)]).toEqual(['waiting', []]);
      await database.query('delete from blocks');
      await database.client.approve(approvalId, ann);
      expect(await payouts(id)).toHaveLength(1);
    },
  );

  test("is undone with the reviewer's transaction", async () => {
    const { id, approvalId } = await request();
    const undone = database.db.transaction().execute(async (tx) => {
      expect((await database.client.approve(approvalId, { ...ann, tx })).ok).toBe(true);
      throw new Error('undo');
    });
    await expect(undone).rejects.toThrow('undo');
    expect([await statusOf(approvalId), await payouts(id)]).toEqual(['waiting', []]);
  });

  serverTest.for(['approve', 'deny'])(
    'against another reviewer who would %s has one winner',
    async (second) => {
      const { id, approvalId } = await request();
      const holder = await connectionFor(database);
      await holder.query(`begin; select from accounts where id = ${id} for update`);
      const deciding = [database.client.approve(approvalId, ann), database.client[second](approvalId, bob)];
      await waitForBlocked(database, 2);
      await holder.query('commit');
      const results = await Promise.all(deciding);
      expect(results.map(({ code }) => code).sort()).toEqual(['approval_closed', undefined]);
      const { status } = results.find(({ ok }) => ok);
      expect([await statusOf(approvalId), (await payouts(id)).length]).toEqual([
        status,
        status === 'approved' ? 1 : 0,
      ]);
    },
  );
});

describe('a dead request', () => {
  const killers = {
    stale: ({ id }) => database.query("update accounts set memo = 'edited' where id = $1", [id]),
    expired: ({ approvalId }) =>
      database.query('update statewall.approvals set expires_at = now() where id = $1', [approvalId]),
    denied: ({ approvalId }) => database.client.deny(approvalId, bob),
  };

  test.each(Object.keys(killers))('that is %s cannot be approved', async (status) => {
    const { id, approvalId } = await request();
    await killers[status]({ id, approvalId });
    expect(await database.client.approve(approvalId, ann)).toMatchObject({
      code: 'approval_closed',
      failed: [status],
    });
    const again = await pay(id);
    expect(again.code).toBe(status === 'denied' ? 'approval_denied' : 'approval_required');
    expect(again.approvalId === approvalId).toBe(status === 'denied');
    expect(
      await database.query('select status, sealed from statewall.approvals where id = $1', [approvalId]),
    ).toEqual([{ status, sealed: null }]);
    expect(await payouts(id)).toEqual([]);
  });

  test('that was denied is in history, with its reviewer', async () => {
    const { id, approvalId } = await request();
    await database.client.deny(approvalId, { ...ann, reason: 'Too much' });
    expect((await database.client.history(account, id)).at(-1)).toMatchObject({
      code: 'approval_denied',
      message: `Cannot pay account ${id}: approval was denied: Too much.`,
      actor: bot,
      context: { approval: { by: ann.actor } },
    });
  });

  test('goes with its row, and does not come back with the id', async () => {
    const { id, approvalId } = await request();
    await database.query('delete from accounts where id = $1', [id]);
    await database.query('insert into accounts (id) values ($1)', [id]);
    expect((await database.client.approve(approvalId, ann)).code).toBe('not_found');
    expect(await database.query('select from statewall.approvals where id = $1', [approvalId])).toEqual([]);
  });

  test('that has expired loses its redacted input when the worker prunes', async () => {
    const asked = await request({ input: { amount: 5, iban: 'NL99' } });
    const holding = () => database.query("select from statewall.approvals a where a::text ~ 'NL99'");
    const { prune } = createWorker({ db: database.db, machines: [account] });
    await prune();
    expect(await holding()).toHaveLength(1);
    await killers.expired(asked);
    await prune();
    expect(await holding()).toEqual([]);
  });

  test('expires when the definition says', async () => {
    const { approvalId } = await database.client.transition(account, await newAccount(), 'close');
    const { requestedAt, expiresAt } = await database.client.approval(approvalId);
    expect(Math.round((expiresAt - requestedAt) / 60_000)).toBe(60);
  });
});

describe('who decides', () => {
  const clerk = { type: 'clerk', id: 'cy' };

  test.each([
    ['nobody', bot, undefined],
    ['an actor outside `by`', bot, { type: 'agent', id: 'other' }],
    ['the requester', clerk, clerk],
    ["an actor on the requester's behalf", clerk, { ...ann.actor, onBehalfOf: clerk }],
    [
      'the same, by a bare id and at a remove',
      clerk,
      { ...ann.actor, onBehalfOf: { ...bob.actor, onBehalfOf: 'cy' } },
    ],
    ['the person for whom the agent asked', { ...bot, onBehalfOf: 'ann' }, ann.actor],
  ])('%s does not', async (_who, requester, actor) => {
    const { id, approvalId } = await request({ actor: requester });
    for (const decide of ['approve', 'deny'])
      expect((await database.client[decide](approvalId, { actor })).code).toBe('forbidden');
    expect((await database.client.history(account, id)).at(-1)).toMatchObject({
      code: 'forbidden',
      actor: actor ?? null,
    });
    expect([await statusOf(approvalId), await payouts(id)]).toEqual(['waiting', []]);
  });

  test('a request outside the scope is like none', async () => {
    const { approvalId } = await request();
    const outsider = database.client.with({ ...ann, scope: { tenant: 2 } });
    expect([await outsider.approvals(), await outsider.approval(approvalId)]).toEqual([[], undefined]);
    for (const id of [approvalId, randomUUID(), 'nonsense']) {
      for (const decide of ['approve', 'deny'])
        expect(await outsider[decide](id)).toMatchObject({ code: 'not_found', state: null });
    }
  });

  test('the SQL functions take neither an unfit reviewer nor an approval that was never applied', async () => {
    const id = await newAccount();
    const { approvalId } = await database.client.transition(account, id, 'close', { actor: bot });
    const options = JSON.stringify({ actor: bot, approval: { id: approvalId, by: bot } });
    const [{ result }] = await database.query(
      "select result from statewall.account_transition($1, 'close', $2)",
      [id, options],
    );
    expect(result.code).toBe('approval_required');
    for (const [decision, by] of [
      ['approved', ann.actor],
      ['granted', ann.actor],
      ['denied', bot],
    ]) {
      const recorded = database.query('select statewall.record_decision($1, $2, $3, null)', [
        approvalId,
        decision,
        JSON.stringify(by),
      ]);
      await expect(recorded).rejects.toThrow('does not fit the request');
    }
  });

  serverTest(
    'row-level security holds for reviewers, as an application role and in another schema',
    async () => {
      const role = `reviewer_${randomUUID().slice(0, 8)}`;
      const admin = await connectionFor({ url: serverUrl });
      await admin.query(`create role ${role}`);
      onTestFinished(() => admin.query(`drop role ${role}`));
      const config = { machines: [account], schema: 'Wall' };
      const guarded = await freshDatabase({
        ...config,
        grantTo: role,
        setup: `${setup}; insert into accounts default values; grant all on accounts, payouts, blocks to ${role};
        alter table accounts enable row level security;
        create policy own on accounts using (tenant::text = current_setting('app.tenant', true))`,
      });
      const pool = poolFor(guarded, { options: `-c role=${role}` });
      const client = createClient({ ...config, db: pool });
      const [own, other] = [1, 2].map((tenant) =>
        client.with({ ...ann, settings: { 'app.tenant': tenant } }),
      );
      const call = {
        machine: account,
        id: 1,
        event: 'pay',
        input: { amount: 5 },
        context: { tool: 'pay' },
        arguments: {},
      };
      const { approvalId } = await own.with({ actor: bot })['~tools'].send(call);

      expect([await other.approvals(), await other.receipts()]).toEqual([[], []]);
      expect((await other.approve(approvalId)).code).toBe('not_found');
      // Calling the shared function for a row that it cannot see neither adds a request nor ends one.
      await pool.query(
        `select "Wall".check_approval(jsonb_populate_record(null::"Wall".attempt, $1), '{}')`,
        [{ machine: 'account', id: '1', event: 'pay', input: {}, options: {}, version: 'v0' }],
      );
      expect(await own.approvals({ status: 'all' })).toMatchObject([
        { id: approvalId, status: 'waiting', role },
      ]);
      expect((await own.approve(approvalId)).status).toBe('approved');
      expect((await own.receipts()).map(({ outcome }) => outcome)).toEqual(['rejected', 'applied']);
      expect(await guarded.query('select cents from payouts')).toEqual([{ cents: 500 }]);
    },
  );
});
