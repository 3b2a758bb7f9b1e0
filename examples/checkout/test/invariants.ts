import {
  type Invariant,
  nothingUndelivered,
  oneRowPerKey,
  outboxBeforePublishing,
  repeatedWebhookChangesNothing,
} from 'statewall/testing';
import type { Charge, PaymentEvent } from '../services.js';
import type { DB } from '../tables.js';
import { products } from './shop.js';

/** What the shop promises, whatever fails. Each gives `true`, or says what is wrong. */
export const invariants: Record<string, Invariant> = {
  one_charge_per_order: oneRowPerKey('charges', 'orderId'),
  outbox_before_publishing: outboxBeforePublishing(),
  repeated_webhook_changes_nothing: repeatedWebhookChangesNothing(),
  nothing_undelivered: nothingUndelivered(),

  charged_as_priced: ({ rows }) =>
    rows<Charge>('charges')
      .filter(({ orderId, amount, currency }) => {
        const total = rows('orders').find(({ id }) => id === orderId)?.total;
        return amount !== total || currency !== 'EUR';
      })
      .map(({ orderId, amount, currency }) => `Order ${orderId} was charged ${amount} ${currency}.`),

  stock_adds_up: ({ rows }) =>
    products.flatMap(({ sku, stock }) => {
      const left = rows<DB['products']>('products').find((product) => product.sku === sku)?.stock ?? 0;
      const reserved = rows<DB['reservations']>('reservations').filter((item) => item.sku === sku);
      const counted = reserved.reduce((sum, { quantity }) => sum + quantity, left);
      return counted === stock ? [] : `${counted} of ${stock} ${sku} are in stock or reserved.`;
    }),

  acknowledged_webhook_is_stored: ({ rows, webhooks }) =>
    webhooks
      .filter(({ acknowledged }) => acknowledged)
      .map(({ event }) => (event as PaymentEvent).id)
      .filter((id) => !rows('payment_events').some((stored) => stored.id === id))
      .map((id) => `The provider will never send ${id} again, and the shop has not stored it.`),

  customers_edit_wins: ({ rows, history }) =>
    rows<{ id: number; address: string }>('orders').flatMap(({ id, address }) => {
      const edit = history.findLast(
        (entry) =>
          entry.entityId === String(id) &&
          entry.event === 'change_address' &&
          entry.actor?.type === 'customer',
      );
      const wanted = String(edit?.input?.address ?? address);
      return wanted.toUpperCase() === address.toUpperCase()
        ? []
        : `Order ${id} goes to ${address}, not ${wanted}.`;
    }),

  // Jobs do these, so they hold only once everything has settled.
  one_confirmation_per_order: {
    settled: true,
    check: ({ rows }) =>
      rows('orders').flatMap(({ id, email }) => {
        const sent = rows('mails').filter(
          ({ to, subject }) => to === email && subject === `We have your order ${id}`,
        );
        return sent.length === 1 ? [] : `Order ${id} has ${sent.length} confirmations.`;
      }),
  },

  cache_is_fresh: {
    settled: true,
    check: ({ rows, cache }) =>
      cache
        .filter(({ key }) => key === 'catalog')
        .flatMap(({ value }): DB['products'][] => JSON.parse(String(value)))
        .filter(({ sku, stock }) => rows('products').find((product) => product.sku === sku)?.stock !== stock)
        .map(({ sku, stock }) => `The cache still says that ${stock} ${sku} are left.`),
  },
};
