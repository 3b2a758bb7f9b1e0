import { createWorker } from 'statewall/postgres';
import { beforeEach, expect, test } from 'vitest';
import { order, orderMachine, orderTables } from '../../../test/fixtures/order.js';
import {
  connectionFor,
  freshDatabase,
  poolFor,
  serverTest,
  sharedDatabase,
} from '../../../test/support/database.js';
import { rowsRead } from '../../../test/support/rows-read.js';
import { setClockAhead } from '../../../test/support/time.js';

const database = sharedDatabase({ machines: [order], setup: orderTables });
beforeEach(async () => {
  for (const table of ['orders', 'effects', 'statewall.outbox']) await database.query(`delete from ${table}`);
  await setClockAhead(database, '0s');
});

function relayTo(handler = (_message, _delivery): unknown => {}, options = {}) {
  const seen = [];
  const errors = [];
  const worker = createWorker({
    db: database.db,
    machines: [order],
    onError: (error) => errors.push(error.message),
    async handler(message, delivery) {
      await handler(message, delivery);
      seen.push(message);
    },
    ...options,
  });
  return {
    worker,
    seen,
    errors,
    said: () => seen.map(({ entityId, topic }) => `${entityId} ${topic.slice(6)}`),
  };
}
const insert = (count) =>
  database.query('insert into orders (id) select generate_series(1, $1::integer)', [count]);
const pending = () =>
  database.query('select entity_id from statewall.outbox where delivered_at is null order by seq');
const refuse = (id) => (message) => {
  if (message.entityId === id) throw new Error('The broker is down.\0');
};

test('the envelope of a creation, a call and a direct write', async () => {
  const actor = { type: 'user', id: 'u_1' };
  await database.client.create(order, { id: 1, total: '9007199254740993' });
  await database.client.transition(order, 1, 'note', { actor });
  await database.query("update orders set status = 'closed'");
  const { worker, seen } = relayTo();
  expect(await worker.relay()).toEqual({ delivered: 4, failed: 0 });

  const entry = (await database.client.history(order, 1)).at(-2);
  const [{ id }] = await database.query("select id from statewall.outbox where topic = 'order.noted'");
  expect(seen[1]).toEqual({
    id,
    topic: 'order.noted',
    machine: 'order',
    entityId: '1',
    seq: entry.seq,
    position: 1,
    event: 'note',
    from: 'open',
    to: 'open',
    via: 'call',
    actor,
    at: entry.at.toISOString(),
    data: { id: 1, status: 'open', total: '9007199254740993' },
  });
  expect(seen.map(({ topic, via, position }) => [topic, via, position])).toEqual([
    ['order.created', 'call', 1],
    ['order.noted', 'call', 1],
    ['order.closed', 'direct', 1],
    ['order.archived', 'direct', 2],
  ]);
  expect(await worker.relay()).toEqual({ delivered: 0, failed: 0 });
});

test('lists of bigint and numeric keep their digits', async () => {
  const { query } = await freshDatabase({
    machines: [orderMachine({ expose: ['parts'] })],
    setup: `${orderTables} alter table orders add parts numeric[]`,
  });
  await query("insert into orders (id, parts) values (1, '{-1.10, 9007199254740993, NaN, NULL}'), (2, null)");
  expect(await query("select payload #> '{data,parts}' as parts from statewall.outbox order by seq")).toEqual(
    [{ parts: ['-1.10', '9007199254740993', 'NaN', null] }, { parts: null }],
  );
});

test('a failing message holds up its own entity, across lives, and backs off', async () => {
  await insert(3);
  await database.query('delete from orders where id = 2');
  await database.client.create(order, { id: 2 });
  await database.client.transitionMany(order, [1, 2, 3], 'note');
  const { worker, said, errors } = relayTo(refuse('2'));
  await worker.relay();
  expect(said()).toEqual(['1 created', '1 noted', '3 created', '3 noted']);
  expect(errors[0]).toMatch(/\(order.created\) of order 2 failed: The broker is down/);

  await database.query('update statewall.outbox set failures = 7, retry_at = null where failures > 0');
  expect(await worker.relay()).toEqual({ delivered: 0, failed: 1 });
  await setClockAhead(database, '1m');
  expect(await worker.relay()).toEqual({ delivered: 0, failed: 0 });
  const { messages, total } = await worker.stuck();
  expect(total).toEqual({ messages: 1, timers: 0 });
  expect(messages).toMatchObject([{ failures: 8, waiting: 2, lastError: 'The broker is down.\uFFFD' }]);

  await setClockAhead(database, '129s');
  const mended = relayTo();
  await mended.worker.relay();
  expect(mended.said()).toEqual(['2 created', '2 created', '2 noted']);
  expect(mended.seen[0]).toEqual(messages[0].message);
});

test('only a stuck message can be retried or discarded', async () => {
  await insert(2);
  await database.client.transitionMany(order, [1, 2], 'note');
  await relayTo(() => Promise.reject(undefined)).worker.relay();
  await database.query("update statewall.outbox set retry_at = now() + '1 hour' where failures > 0");
  const { worker, said } = relayTo();
  expect(await worker.stuck({ limit: 1 })).toMatchObject({ messages: [{}], total: { messages: 2 } });
  const [first, second] = (await worker.stuck()).messages.map(({ message }) => message);
  const [waiting] = await database.query('select id from statewall.outbox where failures = 0');
  for (const id of [waiting.id, 'nonsense']) {
    expect(await worker.discard(id)).toBeUndefined();
    expect(await worker.retry(id)).toBe(0);
  }

  expect(await worker.discard(first.id)).toEqual(first);
  await worker.relay();
  expect(said()).toEqual(['1 noted']);
  expect(await worker.retry(second.id)).toBe(1);
  await worker.relay();
  expect(said()).toEqual(['1 noted', '2 created', '2 noted']);
});

test('what a failed handler wrote is undone, and the rest of the batch commits', async () => {
  await insert(6);
  await database.query('create table if not exists links (id integer references orders initially deferred)');
  let lateTx: unknown;
  const { worker } = relayTo(
    async ({ entityId }, { tx, signal }) => {
      await tx.query('insert into effects (note) values ($1)', [entityId]);
      if (entityId === '2') await tx.query('select 1 / 0');
      if (entityId === '3') await tx.query('select 1 / 0').catch(() => {});
      if (entityId === '4') await tx.query('insert into links values (-1)');
      if (entityId !== '5') return;
      lateTx = tx;
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
    },
    { handlerTimeout: '1s' },
  );
  await worker.relay();
  expect(await database.query('select note from effects order by id')).toEqual([
    { note: '1' },
    { note: '6' },
  ]);
  expect((await worker.stuck()).messages.map(({ lastError }) => lastError)).toEqual([
    'division by zero',
    expect.stringContaining('aborted'),
    expect.stringContaining('foreign key'),
    'The handler did not answer within 1000 ms.',
  ]);
  await expect(lateTx.query('select')).rejects.toThrow('has ended');
});

test("a handler's call in the relay's transaction takes effect once", async () => {
  await insert(1);
  let tries = 0;
  const { worker, said } = relayTo(async ({ topic }, { tx }) => {
    if (topic !== 'order.created') return;
    await database.client.transitionOrThrow(order, 1, 'note', { tx });
    if (++tries === 1) throw new Error('Not this time.');
  });
  await worker.relay();
  await worker.retry();
  await worker.relay();
  expect([tries, said()]).toEqual([2, ['1 created', '1 noted']]);
});

test('an entity with a long backlog gives way to the others', async () => {
  await insert(2);
  for (let count = 0; count < 30; count++) await database.client.transition(order, 1, 'note');
  const { worker, said } = relayTo(undefined, { batchSize: 1 });
  expect(await worker.relay()).toEqual({ delivered: 32, failed: 0 });
  expect(said().indexOf('2 created')).toBe(20);
});

test('a stop keeps what was delivered, and leaves the rest', async () => {
  await insert(3);
  const stop = new AbortController();
  expect(await relayTo(() => stop.abort()).worker.relay(stop.signal)).toEqual({ delivered: 1, failed: 0 });
  expect(await pending()).toEqual([{ entity_id: '2' }, { entity_id: '3' }]);
});

serverTest('a message that commits late is delivered, and one that rolls back is not', async () => {
  const { worker, said } = relayTo();
  const tx = await connectionFor(database);
  await tx.query(
    'begin; insert into orders values (1); savepoint s; insert into orders values (2); rollback to s',
  );
  await database.client.create(order, { id: 3 });
  await worker.relay();
  await tx.query('commit');
  await worker.relay();
  expect(said()).toEqual(['3 created', '1 created']);
});

serverTest('a second relay passes over the entity that the first one has', async () => {
  await insert(2);
  await database.client.transition(order, 1, 'note');
  const second = relayTo();
  const first = relayTo(({ topic }) => topic === 'order.created' && second.worker.relay(), { batchSize: 1 });
  await first.worker.relay();
  expect([first.said(), second.said()]).toEqual([['1 created', '1 noted'], ['2 created']]);
});

serverTest('four relays deliver each message once and in order, while more are written', async () => {
  await insert(20);
  const db = poolFor(database, { options: '-c default_transaction_isolation=serializable' });
  const { worker, seen, errors } = relayTo(() => new Promise(setImmediate), {
    db,
    concurrency: 4,
    batchSize: 3,
    pollInterval: '1ms',
  });
  const stop = new AbortController();
  const running = worker.run(stop.signal);
  const ids = Array.from({ length: 20 }, (_, index) => index + 1);
  for (let round = 0; round < 15; round++) await database.client.transitionMany(order, ids, 'note');
  await expect.poll(pending, { timeout: 30_000 }).toEqual([]);
  stop.abort();
  await running;

  const written = await database.query('select id from statewall.outbox order by entity_id::integer, seq');
  expect(seen.toSorted((a, b) => a.entityId - b.entityId).map(({ id }) => ({ id }))).toEqual(written);
  expect(errors).toEqual([]);
});

serverTest('a claim reads as few rows behind a large backlog as behind none', async () => {
  await insert(1);
  await database.query('analyze statewall.outbox');
  const tx = await connectionFor(database);
  const claim = "select count(*)::integer from statewall.claim_messages('{}', 50)";
  for (let count = 0; count < 8; count++) await tx.query(claim); // Plans for a tiny table are cached now.
  await database.query(`
    insert into statewall.outbox (machine, entity_id, seq, position, topic, payload)
    select 'order', case when n <= 10000 then '1' else 'x' || n end, 1000000 + n, 1, 't', '{}' from generate_series(1, 20000) n`);
  await database.query("update statewall.outbox set retry_at = 'infinity' where topic = 'order.created'");
  await tx.query('begin');
  const before = await rowsRead(tx, 'outbox');
  expect((await tx.query(claim)).rows).toEqual([{ count: 50 }]);
  expect((await rowsRead(tx, 'outbox')) - before).toBeLessThan(300);
  await tx.query('rollback');
});
