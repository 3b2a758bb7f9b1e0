import { randomUUID } from 'node:crypto';
import { createWorker } from 'statewall/postgres';
import { expect, onTestFinished, test } from 'vitest';
import { order, orderMachine, orderTables } from '../../../test/fixtures/order.js';
import {
  connectionFor,
  freshDatabase,
  poolFor,
  serverTest,
  serverUrl,
} from '../../../test/support/database.js';
import { setClockAhead } from '../../../test/support/time.js';

test('pruning deletes what is past its retention, and nothing else', async () => {
  const database = await freshDatabase({ machines: [order], setup: orderTables });
  const { client, db, query } = database;
  const prune = (retention) => createWorker({ db, machines: [order], retention }).prune();
  const none = { messages: 0, idempotencyKeys: 0, rejections: 0, leases: 0 };
  await query('insert into orders (id) select generate_series(1, 1001)');
  await createWorker({ db, machines: [order], handler() {} }).relay();
  const note = () => client.transition(order, 1, 'note', { idempotencyKey: 'k' });
  await note();
  await client.transition(order, 1, 'resume');
  await client.acquireLease(order, 2, { owner: 'billing', duration: '7d' });

  await setClockAhead(database, '6d');
  expect(await prune({})).toEqual(none);
  await setClockAhead(database, '29d');
  expect(await prune({})).toEqual({ ...none, messages: 1001, leases: 1 });
  await setClockAhead(database, '31d');
  expect(await prune({ idempotencyKeys: 'forever' })).toEqual(none);
  expect(await note()).toMatchObject({ replayed: true });
  expect(await prune({})).toEqual({ ...none, idempotencyKeys: 1 });
  expect(await prune({ rejections: '30d' })).toEqual({ ...none, rejections: 1 });

  expect(await query('select topic from statewall.outbox')).toEqual([{ topic: 'order.noted' }]);
  expect(await query('select outcome, count(*)::integer from statewall.history group by 1')).toEqual([
    { outcome: 'applied', count: 1002 },
  ]);
  expect(await note()).toMatchObject({ replayed: false });
});

test('a wrong option or an empty database is named at once', async () => {
  const { db } = await freshDatabase({});
  const create = (options) => () => createWorker({ db, machines: [order], ...options });
  expect(create({ batchSize: 0 })).toThrow('batchSize must be a whole number from 1 to 10000');
  expect(create({ retention: { messages: '1 week' } })).toThrow(
    'retention.messages must be "forever" or a duration',
  );
  expect(create({ pollInterval: '0s' })).toThrow('pollInterval');
  await expect(create({})().run(new AbortController().signal)).rejects.toThrow('statewall migrate');
});

serverTest('a worker outlives its connections, and runs its hooks around its work', async () => {
  const database = await freshDatabase({ machines: [order], setup: orderTables });
  await database.query('insert into orders values (1)');
  const stop = new AbortController();
  const log = [];
  await createWorker({
    db: poolFor(database),
    machines: [order],
    pollInterval: '1ms',
    onStart: () => log.push('start'),
    onStop: () => log.push('stop'),
    onError: ({ message }) => log.push(message.split(':')[0]),
    async handler(_message, { tx }) {
      if (log.push('message') === 2) await tx.query('select pg_terminate_backend(pg_backend_pid())');
      stop.abort();
    },
  }).run(stop.signal);
  expect(log).toEqual(['start', 'message', 'Cannot relay messages', 'message', 'stop']);
  expect(await database.query('select from statewall.outbox where delivered_at is null')).toEqual([]);
});

serverTest(
  'a client role cannot do the work, and a timer on a row that the owner cannot reach is kept',
  async () => {
    const [app, owner] = ['app', 'owner'].map((name) => `${name}_${randomUUID().slice(0, 8)}`);
    const server = await connectionFor({ url: serverUrl });
    await server.query(`create role ${app}; create role ${owner}`);
    onTestFinished(() => server.query(`drop role ${app}, ${owner}`));
    const machines = [orderMachine({ states: { open: { after: { '1h': 'close' } } } })];
    const database = await freshDatabase({ machines, grantTo: [app, owner], setup: orderTables });
    await database.query('insert into orders values (1)');
    await setClockAhead(database, '2h');

    const pool = poolFor(database, { options: `-c role=${app}` });
    await expect(createWorker({ db: pool, machines }).prune()).rejects.toThrow(`The role "${app}" cannot`);
    for (const source of [
      'outbox',
      'timers',
      "claim_messages('{}', 1)",
      `settle_messages('[{"seq": 1, "position": 1}]')`,
      "claim_timer('{}', '-infinity', 'infinity')",
      "prune('rejections', '0', 1)",
    ])
      await expect(pool.query(`select * from statewall.${source}`)).rejects.toMatchObject({ code: '42501' });

    const admin = await connectionFor(database);
    await admin.query(
      `alter table statewall.outbox owner to ${owner}; alter table statewall.timers owner to ${owner}`,
    );
    const worker = createWorker({
      db: poolFor(database, { options: `-c role=${owner}` }),
      machines,
      onError() {},
    });
    for (const [change, error] of [
      ['select', 'permission denied'],
      [`grant all on orders to ${owner}; alter table orders enable row level security`, 'not found'],
    ]) {
      await admin.query(change);
      expect(await worker.fireTimers()).toMatchObject({ postponed: 1 });
      expect((await worker.stuck()).timers).toMatchObject([{ lastError: expect.stringContaining(error) }]);
      await worker.retry();
    }
    await admin.query(`create policy worker on orders to ${owner} using (true)`);
    expect(await worker.fireTimers()).toMatchObject({ fired: 1 });
  },
);
