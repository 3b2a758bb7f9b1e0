import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { onTestFinished } from 'vitest';
import { freshDatabase } from '../../../test/support/database.js';
import { PgBoss } from '../../../test/support/peers.js';
import { freshRedis } from '../../../test/support/redis.js';
import { createApp } from '../app.js';
import { startJobs } from '../jobs.js';
import { order } from '../order.js';
import type { PaymentEvent, Services } from '../services.js';
import type { DB } from '../tables.js';
import { simulatedProvider, simulatedService } from './simulated.js';

export const products = [
  { sku: 'mug', name: 'Mug', price: 900, stock: 10 },
  { sku: 'tea', name: 'Tea', price: 500, stock: 10 },
];

/** The whole shop, on a database and a Redis of its own, for the running test. Ada has a cart from last week. */
export async function startShop() {
  const database = await freshDatabase<DB>({
    machines: [order],
    setup: readFileSync(new URL('../tables.sql', import.meta.url), 'utf8'),
  });
  const { db, client, url } = database;
  await db.insertInto('products').values(products).execute();
  const saved = products.map(({ sku }) => ({ owner: 'ada@example.com', sku, quantity: 1 }));
  await db.insertInto('cart_items').values(saved).execute();

  const logs: string[] = [];
  const log = (error: unknown) => void logs.push(String(error));
  const boss = await new PgBoss({ connectionString: url, schedule: false, supervise: false })
    .on('error', log)
    .start();
  onTestFinished(() => boss.stop({ graceful: false }));

  const { redis } = await freshRedis();
  const [payments, mails, parcels] = [simulatedProvider(), simulatedService(), simulatedService()];
  const outside = { payments, mailer: { send: mails.accept }, warehouse: { ship: parcels.accept } };
  const services: Services = { db, client, redis, boss, log, ...outside };
  onTestFinished(await startJobs(services));

  const server = serve({ fetch: createApp(services).fetch, hostname: '127.0.0.1', port: 0 });
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  function sendWebhook(event: PaymentEvent) {
    const body = JSON.stringify(event);
    return fetch(`${origin}/webhooks/payments`, {
      method: 'POST',
      body,
      headers: { signature: payments.sign(body) },
    });
  }
  return { origin, database, redis, payments, mails: mails.calls, parcels: parcels.calls, logs, sendWebhook };
}
