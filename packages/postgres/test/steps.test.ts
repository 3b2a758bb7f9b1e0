import { beforeEach, describe, expect, test } from 'vitest';
import { newPayment, paymentMachine, paymentTables, traces } from '../../../test/fixtures/payment.js';
import {
  connectionFor,
  poolFor,
  serverTest,
  serverUrl,
  sharedDatabase,
} from '../../../test/support/database.js';
import { createClient } from '../src/index.js';

let guard: (context) => unknown;
let write: (context) => unknown;
const addRefund = ({ db, row }) =>
  db.insertInto('refunds').values({ payment_id: row.id, amount: 1 }).execute();
const payment = paymentMachine({
  guards: { cleared: (context) => guard(context) },
  write: (context) => write(context),
});
const database = sharedDatabase({ machines: [payment], setup: paymentTables });
const untouched = { status: 'open', refunds: 0, messages: 0, keys: 0 };

beforeEach(() => {
  guard = () => true;
  write = addRefund;
});

describe.each(['Kysely', 'a pool of one'])('over %s', (kind) => {
  const each = kind === 'Kysely' ? test : serverTest;
  const clientOf = () =>
    kind === 'Kysely' || !serverUrl
      ? database.client
      : createClient({ db: poolFor(database, { max: 1 }), machines: [payment] });

  each('a guard sees the row before, and `write` the row after', async () => {
    const [client, id] = [clientOf(), await newPayment(database)];
    const seen: unknown[] = [];
    guard = ({ row, actor }) => seen.push([row.status, actor.id]) > 0;
    write = async ({ db, row, before }) => {
      const { numUpdatedRows } = await db
        .updateTable('payments')
        .set({ note: 'written' })
        .where('id', '=', row.id)
        .executeTakeFirst();
      seen.push([before.status, row.status, numUpdatedRows]);
    };
    const result = await client.transition(payment, id, 'settle', { actor: { type: 'user', id: 'u' } });
    expect(seen).toEqual([
      ['open', 'u'],
      ['open', 'settled', 1n],
    ]);
    expect(result).toMatchObject({
      row: { note: 'written' },
      version: (await client.inspect(payment, id))?.version,
    });
  });

  each('a replay is the first result, also when `write` changed the row', async () => {
    const [client, id] = [clientOf(), await newPayment(database)];
    write = ({ db, row }) =>
      db.updateTable('payments').set({ note: 'written' }).where('id', '=', row.id).execute();
    const settle = () => client.transition(payment, id, 'settle', { idempotencyKey: 'k' });
    expect({ ...(await settle()), replayed: true }).toEqual(await settle());
  });

  each('a refusing guard leaves only its rejection', async () => {
    const [client, id] = [clientOf(), await newPayment(database)];
    guard = async (context) => (await addRefund(context)) && 'The vendor is blocked.';
    expect(await client.transition(payment, id, 'settle', { idempotencyKey: 'k' })).toMatchObject({
      code: 'precondition_failed',
      failed: ['cleared'],
      message: `Cannot settle payment ${id}: The vendor is blocked. Allowed now: hold, refund, annotate.`,
    });
    expect(await traces(database, id)).toMatchObject({ ...untouched, history: ['precondition_failed'] });
  });

  each('a rejecting `write` leaves only its rejection', async () => {
    const [client, id] = [clientOf(), await newPayment(database)];
    write = async (context) => (await addRefund(context)) && context.reject('Out of stock.');
    expect(await client.transition(payment, id, 'settle', { idempotencyKey: 'k' })).toMatchObject({
      code: 'precondition_failed',
      state: 'open',
      message: expect.stringContaining('Out of stock.'),
    });
    expect(await traces(database, id)).toMatchObject({ ...untouched, history: ['precondition_failed'] });
  });

  each.for(['db', undefined])('a transition inside `write`, with tx: %s, shares its fate', async (name) => {
    const client = clientOf();
    const [outer, inner] = [await newPayment(database), await newPayment(database)];
    let fails = true;
    write = async (context) => {
      if (context.row.id === inner) return addRefund(context);
      await client.transitionOrThrow(payment, inner, 'settle', { tx: name && context[name] });
      if (fails) throw new Error('late fault');
    };
    await expect(client.transition(payment, outer, 'settle')).rejects.toThrow('late fault');
    expect(await traces(database, inner)).toMatchObject(untouched);

    fails = false;
    await client.transitionOrThrow(payment, outer, 'settle');
    expect(await traces(database, inner)).toMatchObject({
      status: 'settled',
      refunds: 1,
      history: ['settle'],
    });
    expect(await traces(database, outer)).toMatchObject({ status: 'settled', history: ['settle'] });
  });
});

test.each([false, undefined, '', 1])('a guard that returns %j has failed', async (answer) => {
  guard = () => answer;
  expect(await database.client.transition(payment, await newPayment(database), 'settle')).toMatchObject({
    failed: ['cleared'],
  });
});

test.each([
  [
    'a guard',
    () => {
      guard = ({ db }) => db.selectFrom('nowhere').selectAll().execute();
    },
  ],
  [
    '`write`',
    () => {
      write = async (context) =>
        (await addRefund(context)) && context.db.selectFrom('nowhere').selectAll().execute();
    },
  ],
])("when %s throws, the caller's transaction goes on", async (_step, arrange) => {
  const id = await newPayment(database);
  arrange();
  await database.db.transaction().execute(async (tx) => {
    await expect(
      database.client.transition(payment, id, 'settle', { tx, idempotencyKey: 'k' }),
    ).rejects.toThrow('nowhere');
    await database.client.transitionOrThrow(payment, id, 'hold', { tx });
  });
  expect(await traces(database, id)).toMatchObject({ ...untouched, status: 'held', history: ['hold'] });
});

serverTest('a guard runs under the row lock', async () => {
  const [id, other] = [await newPayment(database), await connectionFor(database)];
  guard = () =>
    other.query('select from payments where id = $1 for update nowait', [id]).then(
      () => 'not locked',
      ({ code }) => code === '55P03',
    );
  expect(await database.client.transition(payment, id, 'settle')).toMatchObject({ ok: true });
});

test('in a batch, one guard that refuses touches no other id', async () => {
  const ids = [await newPayment(database), await newPayment(database)];
  guard = ({ row }) => row.id === ids[0];
  expect(await database.client.transitionMany(payment, ids.toReversed(), 'settle')).toMatchObject([
    { ok: false },
    { ok: true },
  ]);
  expect(await traces(database, ids[0])).toMatchObject({ status: 'settled', refunds: 1 });
  expect(await traces(database, ids[1])).toMatchObject(untouched);
});

test('the SQL function serves other languages, but not for an event whose steps they would skip', async () => {
  const id = await newPayment(database);
  const call = async (event, options = {}) =>
    (
      await database.query('select result from statewall.payment_transition($1, $2, $3)', [
        String(id),
        event,
        JSON.stringify(options),
      ])
    )[0].result;
  expect(await call('settle')).toMatchObject({
    code: 'definition_mismatch',
    message: expect.stringContaining('guard cleared, write'),
  });
  expect(await call('refund', { input: { amount: 'ten' } })).toMatchObject({
    code: 'invalid_input',
    failed: ['amount'],
  });
  expect(await call('refund')).toMatchObject({ code: 'invalid_input' });
  expect(await call('refund', { input: { amount: 10 }, actor: null })).toMatchObject({ ok: true });
  expect(await traces(database, id)).toMatchObject({ status: 'open', refunded: 10 });
});

describe.each(['Kysely', 'a pool'])('work that outlives a rejected `write`, over %s', (kind) => {
  const clientOf = () =>
    kind === 'Kysely' ? database.client : createClient({ db: poolFor(database), machines: [payment] });

  serverTest.for(['query', 'call'])('a late %s fails, and leaves nothing', async (what) => {
    const [client, id, other] = [clientOf(), await newPayment(database), await newPayment(database)];
    let [resume, late]: [() => void, Promise<unknown>] = [() => {}, Promise.resolve()];
    write = (context) => {
      write = addRefund;
      late = new Promise<void>((resolve) => {
        resume = resolve;
      }).then(() => (what === 'query' ? addRefund(context) : client.transition(payment, other, 'settle')));
      context.reject('No.');
    };
    expect(await client.transition(payment, id, 'settle')).toMatchObject({ code: 'precondition_failed' });
    resume();
    await expect(late).rejects.toThrow('The transition has ended');
    for (const each of [id, other]) expect(await traces(database, each)).toMatchObject(untouched);
  });

  serverTest('a nested call that is halfway is undone with its caller', async () => {
    const [client, id, other] = [clientOf(), await newPayment(database), await newPayment(database)];
    write = async ({ reject }) => {
      await new Promise((halfway) => {
        write = () => new Promise(halfway);
        void client.transition(payment, other, 'settle');
      });
      reject('No.');
    };
    expect(await client.transition(payment, id, 'settle')).toMatchObject({ code: 'precondition_failed' });
    for (const each of [id, other]) expect(await traces(database, each)).toMatchObject(untouched);
  });
});

serverTest('inside `write`, a client on another pool changes nothing unless it is given the db', async () => {
  const [id, other] = [await newPayment(database), await newPayment(database)];
  const elsewhere = createClient({ db: poolFor(database), machines: [payment] });
  const nesting = (joins) => (context) =>
    context.row.id === id &&
    elsewhere.transitionOrThrow(payment, other, 'settle', joins ? { tx: context.db } : {});
  write = nesting(false);
  await expect(database.client.transition(payment, id, 'settle')).rejects.toThrow('as tx: db');
  expect(await traces(database, other)).toMatchObject(untouched);
  write = nesting(true);
  await database.client.transitionOrThrow(payment, id, 'settle');
  expect(await traces(database, other)).toMatchObject({ status: 'settled' });
});

serverTest('a tx that is no transaction is named as the cause', async () => {
  const id = await newPayment(database);
  const settleIn = (tx) => database.client.transition(payment, id, 'settle', { tx });
  await expect(settleIn(await connectionFor(database))).rejects.toThrow('tx is not in a transaction');
  await expect(settleIn({ query: {} })).rejects.toThrow('fromDrizzle(tx)');
  expect(await traces(database, id)).toMatchObject(untouched);
});
