import { createConnection, createServer } from 'node:net';
import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import { defineMachine } from 'statewall';
import { describe, expect, onTestFinished } from 'vitest';
import { z } from 'zod';
import { newPayment, paymentMachine, paymentTables, traces } from '../../../test/fixtures/payment.js';
import {
  connectionFor,
  freshDatabase,
  poolFor,
  serverTest,
  sharedDatabase,
  waitForBlocked,
} from '../../../test/support/database.js';
import { createClient, OutcomeUnknownError } from '../src/index.js';

let write: (context) => unknown = () => {};
const payment = paymentMachine({ write: (context) => write(context) });
const database = sharedDatabase({ machines: [payment], setup: paymentTables });

serverTest('a sum over child rows is read after the lock is granted', async () => {
  const refunded = (eb) =>
    eb
      .selectFrom('refunds')
      .select(eb.fn.coalesce(eb.fn.sum('refunds.amount'), eb.lit(0)).as('sum'))
      .whereRef('payment_id', '=', 'payments.id');
  const machine = defineMachine({
    name: 'payment',
    table: 'payments',
    initial: 'open',
    states: { open: {} },
    events: {
      refund: {
        from: 'open',
        to: 'open',
        input: z.object({ amount: z.number() }),
        when: {
          within: {
            message: 'Too much.',
            check: (eb, { input }) => eb(eb(refunded(eb), '+', input.amount), '<=', eb.ref('amount')),
          },
        },
        write: ({ db, row, input }) =>
          db.insertInto('refunds').values({ payment_id: row.id, amount: input.amount }).execute(),
      },
    },
  });
  const own = await freshDatabase({ machines: [machine], setup: paymentTables });
  const [id, tx] = [await newPayment(own), await connectionFor(own)];
  await tx.query('begin');
  await own.client.transitionOrThrow(machine, id, 'refund', { tx, input: { amount: 80 } });
  const second = own.client.transition(machine, id, 'refund', { input: { amount: 80 } });
  await waitForBlocked(own);
  await tx.query('commit');
  expect(await second).toMatchObject({ failed: ['within'] });
  expect(await traces(own, id)).toMatchObject({ refunds: 1 });
});

serverTest("a lock wait ends in a rejection, and the caller's transaction goes on", async () => {
  const [locked, free] = [await newPayment(database), await newPayment(database)];
  const [holder, tx] = [await connectionFor(database), await connectionFor(database)];
  const client = createClient({ db: database.db, machines: [payment], lockTimeout: '50ms' }).with({ tx });
  await holder.query(`begin; select from payments where id = ${locked} for update`);
  await tx.query('begin');
  expect(await client.transitionMany(payment, [locked, free], 'hold')).toMatchObject([
    { code: 'lock_timeout', retryable: true },
    { ok: true },
  ]);
  await tx.query('commit');
  expect(await traces(database, locked)).toMatchObject({ status: 'open', history: ['lock_timeout'] });
});

serverTest.for(['repeatable read', 'serializable'])(
  "at %s, a conflict in the caller's transaction is thrown for the caller to retry",
  async (level) => {
    const [id, tx] = [await newPayment(database), await connectionFor(database)];
    await tx.query(`begin isolation level ${level}; select from payments`);
    await database.client.transitionOrThrow(payment, id, 'hold');
    await expect(database.client.transition(payment, id, 'settle', { tx })).rejects.toMatchObject({
      code: '40001',
    });
    await tx.query('rollback');
    expect(await traces(database, id)).toMatchObject({ status: 'held', history: ['hold'] });
  },
);

serverTest("a deadlock of Statewall's own transactions is retried", async () => {
  const [first, second] = [await newPayment(database), await newPayment(database)];
  let arrived = 0;
  write = async ({ db, row }) => {
    arrived++;
    await expect.poll(() => arrived, { timeout: 20_000 }).toBeGreaterThan(1);
    await db
      .updateTable('payments')
      .set({ note: 'crossed' })
      .where('id', '=', row.id === first ? second : first)
      .execute();
  };
  const results = await Promise.all(
    [first, second].map((id) => database.client.transition(payment, id, 'settle')),
  );
  expect(results).toMatchObject([{ ok: true }, { ok: true }]);
  expect(arrived).toBeGreaterThan(2);
  for (const id of [first, second])
    expect(await traces(database, id)).toMatchObject({ history: ['settle'], messages: 1 });
});

serverTest('retries are bounded', async () => {
  let runs = 0;
  write = ({ db }) => {
    runs++;
    return db.executeQuery({
      sql: 'do $$ begin raise serialization_failure; end $$',
      parameters: [],
      query: { kind: 'RawNode' },
    });
  };
  const client = createClient({ db: database.db, machines: [payment], retries: 2 });
  await expect(client.transition(payment, await newPayment(database), 'settle')).rejects.toMatchObject({
    code: '40001',
  });
  expect(runs).toBe(3);
});

serverTest('overlapping batches do not deadlock, however they order and spell their ids', async () => {
  const ids = (
    await database.query<{ id: number }>(
      'insert into payments (amount) select 100 from generate_series(1, 40) returning id',
    )
  ).map(({ id }) => id);
  const client = createClient({ db: poolFor(database), machines: [payment], retries: 0, lockTimeout: '1m' });
  const holder = await connectionFor(database);
  await holder.query(`begin; select from payments where id = ${ids[20]} for update`);
  const batches = [ids, ids.toReversed(), ids.map((id) => (id % 2 ? `0${id}` : id))].map((batch) =>
    client.transitionMany(payment, batch, 'refund', { input: { amount: 1 } }),
  );
  await waitForBlocked(database, 3);
  await holder.query('commit');
  await Promise.all(batches);
  expect(await database.query('select distinct refunded from payments where id = any ($1)', [ids])).toEqual([
    { refunded: 3 },
  ]);
});

/** A pool through a proxy that, once, passes on the first request with `trigger` in it and drops the reply. */
async function losingOneReply(trigger: string) {
  const { host, port, user, password, database: name } = new pg.Client(database.url);
  let armed = true;
  const proxy = createServer((near) => {
    const far = host.startsWith('/')
      ? createConnection(`${host}/.s.PGSQL.${port}`)
      : createConnection(port, host);
    let dropping = false;
    near.on('error', () => {}).on('close', () => far.end());
    near.on('data', (bytes) => {
      if (armed && bytes.includes(trigger)) [armed, dropping] = [false, true];
      far.write(bytes);
    });
    far.on('data', (bytes) => {
      if (!dropping) near.write(bytes);
      else if (bytes.includes('Z\0\0\0\x05I')) near.destroy(); // Ready, outside a transaction: it has committed.
    });
  });
  await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void proxy.close());
  const address = proxy.address() as { port: number };
  return poolFor(
    { url: undefined },
    { host: '127.0.0.1', port: address.port, user, password, database: name },
  );
}

describe.each([
  ['a pool', (pool) => pool],
  [
    'Kysely',
    (pool) =>
      new Kysely({
        dialect: new PostgresDialect({ pool: pool.on('connect', (client) => client.on('error', () => {})) }),
      }),
  ],
])('over %s, a reply lost at the commit', (_kind, wrap) => {
  serverTest.for([
    ['hold', 'payment_transition'],
    ['settle', 'commit'],
  ])('of %s is an unknown outcome, and the same key is safe', async ([event, trigger]) => {
    write = () => {};
    const client = createClient({ db: wrap(await losingOneReply(trigger)), machines: [payment] });
    const id = await newPayment(database);
    const call = () => client.transition(payment, id, event as 'hold', { idempotencyKey: 'k' });

    const error = await call().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(OutcomeUnknownError);
    expect(error.message).toMatch(/outcome is unknown.*same idempotency key/);
    expect(await call()).toMatchObject({ ok: true, replayed: true });
    expect(await traces(database, id)).toMatchObject({ history: [event] });
  });
});

serverTest('a backend that dies before the commit is a plain fault, and nothing remains', async () => {
  const client = createClient({ db: poolFor(database, { application_name: 'doomed' }), machines: [payment] });
  const id = await newPayment(database);
  write = () =>
    database.query(
      "select pg_terminate_backend(pid, 10000) from pg_stat_activity where application_name = 'doomed' and datname = current_database()",
    );
  const error = await client.transition(payment, id, 'settle').catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Error);
  expect(error).not.toBeInstanceOf(OutcomeUnknownError);
  expect(await client.transition(payment, id, 'hold')).toMatchObject({ ok: true, from: 'open' });
});
