import type { Generated } from 'kysely';
import { setup } from 'statewall';
import { z } from 'zod';

export interface DB {
  invoices: {
    id: Generated<number>;
    vendor: string;
    amount: number;
    purchase_order: string | null;
    bank_account: string | null;
    status: Generated<string>;
    approved_by: string | null;
    note: string | null;
  };
}

export const invoice = setup<DB>().defineMachine({
  name: 'invoice',
  table: 'invoices',
  initial: 'pending',
  expose: ['vendor', 'amount', 'purchase_order'],
  states: {
    pending: {},
    approved: { requires: ['approved_by'], frozen: ['amount', 'bank_account'] },
    paid: { frozen: ['amount', 'bank_account'], final: true },
    rejected: { final: true },
  },
  events: {
    approve: {
      description: 'Approve an invoice for payment.',
      from: 'pending',
      to: 'approved',
      input: z.object({ note: z.string().optional() }),
      when: {
        has_order: {
          message: 'The invoice has no purchase order.',
          check: (eb) => eb('purchase_order', 'is not', null),
        },
      },
      set: (_eb, { input, actor }) => ({ approved_by: actor.id, note: input.note }),
      emit: 'invoice.approved',
      actors: ['user', 'agent'],
      approval: { for: ['agent'], by: ['user'], when: (eb) => eb('amount', '>', 1000) },
      tool: true,
    },
    reject: {
      description: 'Send an invoice back to its vendor.',
      from: 'pending',
      to: 'rejected',
      input: z.object({ note: z.string() }),
      set: (_eb, { input }) => ({ note: input.note }),
      tool: true,
    },
    pay: { from: 'approved', to: 'paid', actors: ['service'] },
  },
});
