import type { Page } from 'playwright-core';
import { pgBossProbe, redisProbe, runWorkflow } from 'statewall/testing';
import { expect } from 'vitest';
import { needsChromium, sharedBrowser } from '../../../test/support/browser.js';
import { serverTest } from '../../../test/support/database.js';
import { needsRedis } from '../../../test/support/redis.js';
import { order } from '../order.js';
import { invariants } from './invariants.js';
import { startShop } from './shop.js';

const test = serverTest.extend({ ...needsChromium, ...needsRedis });
const newPage = sharedBrowser();

async function press(page: Page, name: string) {
  await Promise.all([page.waitForEvent('load'), page.getByText(name, { exact: true }).click()]);
}

async function signIn(page: Page) {
  await page.getByLabel('Email').fill('ada@example.com');
  await press(page, 'Sign in');
}

async function fillInShipping(page: Page) {
  await press(page, 'Check out');
  await page.getByLabel('Address').fill('1 Old Road');
  await page.getByLabel('Shipping').selectOption('express');
}

const orderIdOf = (page: Page) => Number(page.url().split('/').at(-1));

// The usual end-to-end test. `npm run regressions` shows eight faults that leave it green.
test('the happy path', async () => {
  const [shop, page] = await Promise.all([startShop(), newPage()]);
  await page.goto(shop.origin);
  await signIn(page);
  await fillInShipping(page);
  await press(page, 'Pay');
  await shop.sendWebhook(shop.payments.event('charge.succeeded', orderIdOf(page)));
  const status = () => page.reload().then(() => page.getByRole('status').textContent());
  await expect.poll(status, { timeout: 10_000 }).toBe('Paid: €26.00');
});

test('the workflow', async () => {
  const [shop, page] = await Promise.all([startShop(), newPage()]);
  const { origin, database, payments } = shop;

  await runWorkflow(
    {
      name: 'Checkout',
      database,
      jobs: pgBossProbe(),
      cache: redisProbe(shop.redis),
      probes: { charges: () => payments.charges, mails: () => shop.mails, parcels: () => shop.parcels },
      webhook: shop.sendWebhook,
      invariants,
      timeout: '20s',
      reports: new URL('../reports', import.meta.url),
    },
    async ({ step, waitFor, webhooks, failNextCommit, attach, trace }) => {
      attach('shop.log', () => shop.logs.join('\n'));

      await step('A guest adds a mug, and signs in to a saved cart', async () => {
        await page.goto(origin);
        await press(page, 'Add Mug');
        await signIn(page);
        expect(await page.getByRole('listitem').allTextContents()).toEqual(['2 × Mug', '1 × Tea']);
        expect(await database.query('select distinct owner from cart_items')).toEqual([
          { owner: 'ada@example.com' },
        ]);
      });

      await step('She pays, and the database fails', async () => {
        await fillInShipping(page);
        await failNextCommit('reservations');
        await press(page, 'Pay');
        expect(await page.getByRole('alert').textContent()).toContain('try again');
      });

      const id = await step(
        "She pays again, the provider's reply is lost, and she pays once more",
        async () => {
          await trace(page.context());
          payments.loseNextReply();
          await press(page, 'Pay');
          await press(page, 'Pay');
          expect(await page.getByRole('status').textContent()).toBe('Waiting for payment: €35.00');
          await waitFor.settled();
          return orderIdOf(page);
        },
      );

      await step('There is one order, with its stock, its confirmation and no stale catalog', async () => {
        await waitFor.job('order.placed');
        await waitFor.cacheKeyGone('catalog');
        expect(await database.query('select id, shipping from orders')).toEqual([
          { id, shipping: 'express' },
        ]);
        expect(await database.query('select stock from products order by sku')).toEqual([
          { stock: 8 },
          { stock: 9 },
        ]);
      });

      await step("She corrects her address in the middle of the courier's sync", async () => {
        const read = await (await page.request.get(`${origin}/sync/${id}`)).json();
        await page.getByLabel('Address').fill('2 New Street');
        await press(page, 'Change');
        const data = { ...read, address: read.address.toUpperCase() };
        expect((await page.request.post(`${origin}/sync/${id}`, { data })).ok()).toBe(true);
      });

      await step('The provider reports success, and the database fails once', async () => {
        webhooks.late(payments.event('charge.pending', id));
        await failNextCommit('payment_events');
        await webhooks.deliver(payments.event('charge.succeeded', id));
      });

      await step('The provider repeats itself, and an older event arrives', async () => {
        await waitFor.state(order, id, 'paid');
        await webhooks.deliver(payments.event('charge.succeeded', id));
        await webhooks.release();
      });

      await step(
        'The order is paid and shipped once, the cart is empty, and history tells it all',
        async () => {
          await page.reload();
          expect(await page.getByRole('status').textContent()).toBe('Paid: €35.00');
          const { outbox, rows, history } = await waitFor.settled();
          expect(outbox.map(({ topic }) => topic)).toEqual(['order.placed', 'order.paid']);
          expect(rows('parcels')).toMatchObject([{ orderId: id, address: '2 New Street' }]);
          expect(rows('cart_items')).toEqual([]);
          expect(history).toMatchObject([
            { kind: 'creation', to: 'pending_payment', actor: { id: 'ada@example.com' } },
            { event: 'change_address', outcome: 'applied', actor: { id: 'ada@example.com' } },
            { event: 'change_address', code: 'version_conflict', actor: { id: 'courier' } },
            { event: 'pay', from: 'pending_payment', to: 'paid', actor: { type: 'provider' } },
          ]);
        },
      );
    },
  );
});
