import type { Generated } from 'kysely';
import { setup } from 'statewall';
import { z } from 'zod';

export interface DB {
  subscriptions: {
    id: Generated<number>;
    customer_id: number;
    plan: string;
    status: Generated<string>;
    payment_id: string | null;
    cancel_reason: string | null;
    updated_at: Date | null;
  };
}

export const subscription = setup<DB>().defineMachine({
  name: 'subscription',
  table: 'subscriptions',
  initial: 'created',
  touch: 'updated_at',
  expose: ['plan'],
  states: {
    created: {},
    paid: {},
    active: {},
    cancelled: { final: true },
    expired: { final: true },
  },
  events: {
    pay: {
      from: 'created',
      to: 'paid',
      input: z.object({ paymentId: z.string() }),
      set: (_eb, { input }) => ({ payment_id: input.paymentId }),
      ignoreIn: ['paid', 'active'],
    },
    activate: {
      from: 'paid',
      to: 'active',
      when: {
        has_payment: { message: 'No payment is on record.', check: (eb) => eb('payment_id', 'is not', null) },
      },
    },
    cancel: {
      description: "Cancel a subscription at the customer's request.",
      from: 'active',
      to: 'cancelled',
      input: z.object({ reason: z.string().optional() }),
      set: (_eb, { input }) => ({ cancel_reason: input.reason }),
      tool: true,
    },
    expire: { from: 'active', to: 'expired' },
  },
});
