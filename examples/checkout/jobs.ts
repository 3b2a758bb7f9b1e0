import type { Message } from 'statewall';
import { createWorker, toPgBoss } from 'statewall/postgres';
import { z } from 'zod';
import { order } from './order.js';
import type { Services } from './services.js';

/** Relays the outbox to pg-boss and works its jobs. Resolves to a function that stops the relay. */
export async function startJobs({ db, boss, redis, mailer, warehouse, log }: Services) {
  async function on(topic: string, handle: (message: Message) => Promise<void>) {
    await boss.createQueue(topic);
    await boss.work<Message>(topic, { pollingIntervalSeconds: 0.5 }, async (jobs) => {
      for (const job of jobs) await handle(job.data);
    });
  }

  await on('order.placed', async (message) => {
    await redis.del('catalog');
    const { id, email } = z.object({ id: z.number(), email: z.string() }).parse(message.data);
    await mailer.send({ key: message.id, to: email, subject: `We have your order ${id}` });
  });

  await on('order.paid', async (message) => {
    const { id, address } = z.object({ id: z.number(), address: z.string() }).parse(message.data);
    await warehouse.ship({ key: message.id, orderId: id, address });
  });

  const stopping = new AbortController();
  const worker = createWorker({
    db,
    machines: [order],
    handler: toPgBoss(boss),
    pollInterval: '50ms',
    onError: log,
  });
  const running = worker.run(stopping.signal);
  return () => {
    stopping.abort();
    return running;
  };
}
