import { defineMachine } from 'statewall';
import { createTools } from 'statewall/agents';
import { z } from 'zod';
import { sharedDatabase } from '../../../test/support/database.js';

export const secret = 'hunter2';
export const bot = { type: 'agent', id: 'bot' };
export const person = { type: 'user', id: 'u_1' };

export const tables = `
  create table orders (
    id bigserial primary key, status text not null default 'open', customer_id integer not null default 7,
    total integer not null default 100, refunded integer not null default 0, due timestamptz, note varchar(10),
    parcel bigint, fraud_note text default '${secret}', carrier text
  )`;

const amount = z.object({ amount: z.number().int().positive(), card: z.string().optional() });

export const order = defineMachine({
  name: 'order',
  table: 'orders',
  initial: 'open',
  expose: ['total', 'refunded', 'due', 'note', 'parcel'],
  states: {
    open: {},
    held: {},
    shipped: { requires: ['carrier'] },
    cancelled: { final: true },
    lost: { final: true },
  },
  events: {
    cancel: {
      description: 'Cancel an order.',
      from: 'open',
      to: 'cancelled',
      input: z.object({ note: z.string().optional() }),
      set: (_eb, { input }) => ({ note: input.note }),
      tool: true,
    },
    ship: {
      from: 'open',
      to: 'shipped',
      ignoreIn: ['shipped'],
      input: z.object({
        carrier: z.string().optional(),
        due: z.date().optional(),
        parcel: z.bigint().optional(),
        boxes: z.array(z.object({ kilos: z.number(), fragile: z.boolean().optional() })).optional(),
      }),
      when: { paid_for: { message: 'It has no total.', check: (eb) => eb('total', '>', 0) } },
      guards: { not_embargoed: ({ row }) => row.total !== 13 || 'It is embargoed.' },
      set: (_eb, { input }) => ({ carrier: input.carrier, due: input.due, parcel: input.parcel }),
      tool: true,
    },
    refund: {
      from: 'open',
      to: 'open',
      input: amount,
      redact: ['card'],
      when: {
        within_total: {
          message: 'That is more than is left.',
          check: (eb, { input }) => eb(eb('refunded', '+', input.amount), '<=', eb.ref('total')),
        },
      },
      set: (eb, { input }) => ({ refunded: eb('refunded', '+', input.amount) }),
      approval: { for: ['agent'], by: ['user'], when: (eb, { input }) => eb(input.amount, '>', 50) },
      tool: true,
    },
    hold: { from: 'open', to: 'held', tool: true },
    release: { from: 'held', to: 'open', input: z.object({ why: z.string().optional() }) },
    lose: { from: ['open', 'shipped'], to: 'lost' },
  },
});

/** A database for one test file, and short ways to use it. */
export function shop(more = '') {
  const database = sharedDatabase({ setup: `${tables}; ${more}`, machines: [order] });
  const tools = (options = {}) =>
    createTools(database.client, { actor: bot, scope: { customer_id: 7 }, runId: 'run', ...options });
  const call = (name, args, callId?, options?) =>
    tools(options)
      .find((tool) => tool.name === name)
      .execute(args, { callId });
  return {
    database,
    tools,
    call,
    newOrder: async (values = {}) =>
      String((await database.client.create(order, { total: 100, ...values })).row.id),
    rowOf: async (id) => (await database.query('select * from orders where id = $1', [id]))[0],
    versionOf: async (id) => (await database.client.inspect(order, id)).version,
  };
}
