import { setup } from 'statewall';
import { z } from 'zod';
import type { DB } from './tables.js';

export const order = setup<DB>().defineMachine({
  name: 'order',
  table: 'orders',
  initial: 'pending_payment',
  create: { emit: 'order.placed' },
  expose: ['email', 'address'],
  states: {
    pending_payment: { forbids: ['charge_id'], frozen: ['total'] },
    paid: { requires: ['charge_id'], frozen: ['total', 'address'], final: true },
  },
  events: {
    change_address: {
      from: 'pending_payment',
      to: 'pending_payment',
      input: z.object({ address: z.string().min(1) }),
      set: (_eb, { input }) => ({ address: input.address }),
    },
    pay: {
      from: 'pending_payment',
      to: 'paid',
      ignoreIn: ['paid'],
      actors: ['provider'],
      input: z.object({ chargeId: z.string() }),
      set: (_eb, { input }) => ({ charge_id: input.chargeId }),
      emit: 'order.paid',
      write: async ({ db, row }) => {
        const bought = db.selectFrom('reservations').select('sku').where('order_id', '=', row.id);
        await db.deleteFrom('cart_items').where('owner', '=', row.email).where('sku', 'in', bought).execute();
      },
    },
  },
  invariants: {
    stock_is_reserved: {
      message: 'No stock is reserved for it.',
      in: ['pending_payment', 'paid'],
      check: (eb) =>
        eb.exists(eb.selectFrom('reservations').select('sku').whereRef('order_id', '=', 'orders.id')),
    },
  },
});
