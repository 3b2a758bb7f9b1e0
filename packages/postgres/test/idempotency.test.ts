import { describe, expect, test } from 'vitest';
import { newPayment, paymentMachine, paymentTables, traces } from '../../../test/fixtures/payment.js';
import { poolFor, serverTest, sharedDatabase } from '../../../test/support/database.js';
import { createClient } from '../src/index.js';

const payment = paymentMachine({
  write: ({ db, row }) => db.insertInto('refunds').values({ payment_id: row.id, amount: 0 }).execute(),
});
const database = sharedDatabase({ machines: [payment], setup: paymentTables });
const actor = { type: 'user', id: 'u_1' };
const refund = { actor, input: { amount: 10 }, idempotencyKey: 'k' };

describe.each(['read\\ committed', 'repeatable\\ read', 'serializable'])(
  'twenty calls at once, at %s',
  (isolation) => {
    async function twenty(call) {
      const db = poolFor(database, { max: 20, options: `-c default_transaction_isolation=${isolation}` });
      const client = createClient({ db, machines: [payment], lockTimeout: '1m' });
      // Connected first, so that the calls overlap.
      for (const connection of await Promise.all(Array.from({ length: 20 }, () => db.connect())))
        connection.release();
      const results = await Promise.all(Array.from({ length: 20 }, () => call(client)));
      const [first, ...more] = results.filter((result) => !result.replayed);
      expect({ first, more }).toMatchObject({ first: { ok: true }, more: [] });
      expect(results.map((result) => ({ ...result, replayed: false }))).toEqual(results.map(() => first));
      return first;
    }

    serverTest('have one effect', async () => {
      const id = await newPayment(database);
      await twenty((client) => client.transition(payment, id, 'refund', refund));
      expect(await traces(database, id)).toMatchObject({ refunded: 10, history: ['refund'], messages: 1 });
    });

    serverTest('run `write` once', async () => {
      const id = await newPayment(database);
      await twenty((client) => client.transition(payment, id, 'settle', { idempotencyKey: 'k' }));
      expect(await traces(database, id)).toMatchObject({ refunds: 1, history: ['settle'] });
    });

    serverTest('create one row', async () => {
      await twenty((client) => client.create(payment, { note: isolation }, { idempotencyKey: isolation }));
      expect(await database.query('select from payments where note = $1', [isolation])).toHaveLength(1);
    });

    serverTest('create one row with a given id', async () => {
      const id = -isolation.length - isolation.charCodeAt(2) * 100;
      await twenty((client) => client.create(payment, { id }, { idempotencyKey: String(id) }));
      expect(await database.client.history(payment, id)).toHaveLength(1);
    });
  },
);

describe('a key', () => {
  test('replays the stored success after the row has moved on', async () => {
    const id = await newPayment(database);
    const first = await database.client.transition(payment, id, 'refund', refund);
    await database.client.transitionOrThrow(payment, id, 'settle');
    expect(
      await database.client.transition(payment, id, 'refund', { ...refund, expectedVersion: 'old' }),
    ).toEqual({
      ...first,
      replayed: true,
    });
  });

  test.each([
    ['event', 'hold', { input: undefined }],
    ['actor', 'refund', { actor: { type: 'user', id: 'u_2' } }],
    ['input', 'refund', { input: { amount: 11 } }],
  ])('conflicts with another %s', async (_what, event, change) => {
    const id = await newPayment(database);
    await database.client.transitionOrThrow(payment, id, 'refund', refund);
    expect(await database.client.transition(payment, id, event, { ...refund, ...change })).toMatchObject({
      code: 'idempotency_conflict',
      retryable: false,
    });
    expect(await traces(database, id)).toMatchObject({ status: 'open', refunded: 10 });
  });

  test('replays the row as another trigger left it', async () => {
    await database.query(`create function stamp() returns trigger language plpgsql as $$
      begin update payments set note = 'stamped ' || tg_op where id = new.id; return null; end $$`);
    await database.query(`create trigger stamp after insert or update of refunded on payments
      for each row when (new.amount = 77) execute function stamp()`);
    const create = () =>
      database.client.create(payment, { id: 7700, amount: 77 }, { idempotencyKey: 'stamped' });
    for (const call of [create, () => database.client.transition(payment, 7700, 'refund', refund)]) {
      const first = await call();
      expect(first).toMatchObject({ row: { note: expect.stringContaining('stamped') } });
      expect(await call()).toEqual({ ...first, replayed: true });
    }
  });

  test('of create conflicts with other values', async () => {
    await database.client.create(payment, { amount: 1 }, { idempotencyKey: 'c' });
    expect(await database.client.create(payment, { amount: 2 }, { idempotencyKey: 'c' })).toMatchObject({
      code: 'idempotency_conflict',
    });
  });

  test('is not used up by a rejection', async () => {
    const id = await newPayment(database);
    const early = () => database.client.transition(payment, id, 'release', { idempotencyKey: 'k' });
    expect(await early()).toMatchObject({ code: 'illegal_transition', retryable: true });
    await database.client.transitionOrThrow(payment, id, 'hold');
    expect(await early()).toMatchObject({ ok: true, replayed: false });
  });

  test('of an ignored call does not apply the event later', async () => {
    const id = await newPayment(database);
    await database.client.transitionOrThrow(payment, id, 'hold');
    const duplicate = () => database.client.transition(payment, id, 'hold', { idempotencyKey: 'k' });
    expect(await duplicate()).toMatchObject({ changed: false, replayed: false });
    await database.client.transitionOrThrow(payment, id, 'release');
    expect(await duplicate()).toMatchObject({ changed: false, replayed: true });
    expect(await traces(database, id)).toMatchObject({ status: 'open' });
  });

  test('ends with the life of its entity', async () => {
    const id = await newPayment(database);
    await database.client.transitionOrThrow(payment, id, 'refund', refund);
    await database.query('delete from payments where id = $1', [id]);
    await database.query('insert into payments (id) values ($1)', [id]);
    expect(await database.client.transition(payment, id, 'refund', refund)).toMatchObject({
      ok: true,
      replayed: false,
    });
  });
});

describe('expectedVersion', () => {
  test.each([
    [
      'a round trip of states',
      async (client, id) => {
        await client.transitionOrThrow(payment, id, 'hold');
        await client.transitionOrThrow(payment, id, 'release');
      },
    ],
    [
      'an edit of another column',
      (_client, id, tx) => tx.updateTable('payments').set({ note: 'x' }).where('id', '=', id).execute(),
    ],
  ])('is refused after %s, even in the same transaction', async (_what, change) => {
    const id = await newPayment(database);
    await database.db.transaction().execute(async (tx) => {
      const client = database.client.with({ tx });
      const { version } = await client.transitionOrThrow(payment, id, 'annotate');
      await change(client, id, tx);
      expect(await client.transition(payment, id, 'settle', { expectedVersion: version })).toMatchObject({
        code: 'version_conflict',
      });
    });
    expect(await traces(database, id)).toMatchObject({ status: 'open' });
  });

  test('outlasts a rejection, a preview, a rolled-back edit and a vacuum', async () => {
    const id = await newPayment(database);
    const { version } = await database.client.transitionOrThrow(payment, id, 'annotate');
    await database.client.transition(payment, id, 'release');
    await database.client.preview(payment, id, 'hold');
    await expect(
      database.query('update payments set note = 1 where id = $1 returning 1 / (id - id)', [id]),
    ).rejects.toThrow();
    await database.query('vacuum freeze payments');
    expect(await database.client.transition(payment, id, 'hold', { expectedVersion: version })).toMatchObject(
      { ok: true },
    );
  });

  test('is not switched off by a null', async () => {
    await expect(
      database.client.transition(payment, 1, 'hold', { expectedVersion: null as never }),
    ).rejects.toThrow('expectedVersion must be a string');
  });
});
