import { createWorker, toPgBoss } from 'statewall/postgres';
import { expect, onTestFinished } from 'vitest';
import { order, orderTables } from '../../../test/fixtures/order.js';
import { freshDatabase, poolFor, serverTest } from '../../../test/support/database.js';
import { PgBoss } from '../../../test/support/peers.js';

async function shop() {
  const database = await freshDatabase({ machines: [order], setup: orderTables });
  const boss = new PgBoss({ connectionString: database.url, supervise: false, schedule: false });
  await boss.start();
  onTestFinished(() => boss.stop({ graceful: false }));
  const db = poolFor(database, { max: 1 });
  await database.query('insert into orders values (1), (2)');
  return {
    ...database,
    boss,
    workerWith: (handler) => createWorker({ db, machines: [order], handler, onError() {} }),
    jobs: () =>
      database.query("select id, name from pgboss.job order by data ->> 'entityId', data ->> 'seq'"),
  };
}

serverTest('a relay that dies before its commit leaves no job, and the next makes exactly one', async () => {
  const { boss, query, workerWith, jobs } = await shop();
  await boss.createQueue('order.created');
  const dying = workerWith(async (message, delivery) => {
    await toPgBoss(boss)(message, delivery);
    if (message.entityId === '2') await delivery.tx.query('select pg_terminate_backend(pg_backend_pid())');
  });
  await expect(dying.relay()).rejects.toThrow();
  expect(await jobs()).toEqual([]);

  const worker = workerWith(toPgBoss(boss));
  await expect.poll(() => worker.relay().then(jobs)).toHaveLength(2);
  expect(await jobs()).toEqual(await query('select id, topic as name from statewall.outbox order by seq'));
  const [job] = await boss.fetch('order.created');
  expect(job.data).toMatchObject({ id: job.id, topic: 'order.created', to: 'open' });
});

serverTest('a missing queue makes the message stuck until it exists', async () => {
  const { boss, workerWith, jobs } = await shop();
  const worker = workerWith(
    toPgBoss(boss, { queue: ({ entityId }) => (entityId === '1' ? 'orders' : null) }),
  );
  expect(await worker.relay()).toMatchObject({ delivered: 1 });
  expect((await worker.stuck()).messages).toMatchObject([{ lastError: expect.stringContaining('orders') }]);

  await boss.createQueue('orders');
  await worker.retry();
  expect(await worker.relay()).toEqual({ delivered: 1, failed: 0 });
  expect(await jobs()).toMatchObject([{ name: 'orders' }]);
});
