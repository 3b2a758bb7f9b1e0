import type { Kysely } from 'kysely';
import { cartOf } from './cart.js';
import { order } from './order.js';
import type { PaymentEvent, Services } from './services.js';
import type { DB } from './tables.js';

export const shippingFees = { standard: 400, express: 1200 };

export interface Checkout {
  /** Made with the form, so that sending it again places no second order. */
  key: string;
  email: string;
  address: string;
  shipping: keyof typeof shippingFees;
}

/** Safe to call again after any failure: it goes on where the last call stopped. */
export async function checkOut(services: Services, checkout: Checkout) {
  const { id, total, currency } = await placeOrder(services, checkout);
  await services.payments.charge({ key: `order-${id}`, orderId: id, amount: total, currency });
  return id;
}

/** The order, its reservations and its message commit together. */
async function placeOrder(services: Services, { key, ...details }: Checkout) {
  const { db, client } = services;
  const items = await cartOf(db, details.email);
  if (items.length === 0) throw new Error('The cart is empty.');
  const total = items.reduce((sum, item) => sum + item.price * item.quantity, shippingFees[details.shipping]);
  const actor = { type: 'customer', id: details.email };

  const placed = await db.transaction().execute(async (tx) => {
    const result = await client.create(order, { ...details, total }, { tx, actor, idempotencyKey: key });
    if (!result.ok) throw new Error(result.message);
    if (!result.replayed) await reserve(tx, result.row.id, items);
    return result;
  });
  return placed.row;
}

async function reserve(db: Kysely<DB>, orderId: number, items: { sku: string; quantity: number }[]) {
  for (const { sku, quantity } of items) {
    await db.insertInto('reservations').values({ order_id: orderId, sku, quantity }).execute();
    await db
      .updateTable('products')
      .set((eb) => ({ stock: eb('stock', '-', quantity) }))
      .where('sku', '=', sku)
      .execute();
  }
}

/** Events come late, twice and in any order. Each is stored in the transaction that acts on it. */
export function receivePaymentEvent({ db, client }: Services, { id, type, orderId, chargeId }: PaymentEvent) {
  return db.transaction().execute(async (tx) => {
    if (type === 'charge.succeeded') {
      const actor = { type: 'provider', id: 'payments' };
      await client.transitionOrThrow(order, orderId, 'pay', { tx, actor, input: { chargeId } });
    }
    await tx
      .insertInto('payment_events')
      .values({ id, type, order_id: orderId })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  });
}
