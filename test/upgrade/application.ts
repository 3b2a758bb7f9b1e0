// A user's application, which any library can build. It uses only what the oldest release could do.
import { sql } from 'kysely';
import { z } from 'zod';

export const clerk = { type: 'user', id: 'u_17' };
export const bot = { type: 'agent', id: 'bot' };
export const century = '36500d';

/** The definitions over time. A release migrates the first three, and the upgrade brings the last. */
export const editions = { first: 1, renamed: 2, released: 3, upgraded: 4 };

export const tables = ({ app, operator }) => `
  create table invoices (
    id integer primary key, status text not null default 'draft', customer integer not null default 7,
    amount integer not null, currency text, approved_by text, paid_at timestamptz, updated_at timestamptz
  );
  create table payments (invoice_id integer not null);
  create table seats (
    venue text, number integer, status smallint not null default 0, holder text, primary key (venue, number)
  );
  create table shipments (
    id integer, region text, status text not null default 'packed', primary key (id, region)
  ) partition by list (region);
  create table shipments_east partition of shipments for values in ('east');
  create table shipments_west partition of shipments for values in ('west');
  create table tickets (id integer primary key, status text default 'open');
  create table notes (id integer primary key, status text not null default 'new');
  grant usage on schema public to ${app}, ${operator};
  grant all on all tables in schema public to ${app}, ${operator};`;

export const privileged = ['import', 'quarantine', 'record_scan', 'repair'].map(
  (name) => `statewall.privileged_${name}`,
);

export const grantsByHand = ({ operator }) => `grant execute on function ${privileged} to ${operator}`;

const invoice = () => ({
  name: 'invoice',
  table: 'invoices',
  initial: 'draft',
  touch: 'updated_at',
  expose: ['amount'],
  create: { emit: 'invoice.created' },
  deletable: ['draft'],
  states: {
    draft: { forbids: ['paid_at'] },
    review: { after: { [century]: 'cancel' } },
    approved: { requires: ['approved_by'], frozen: ['amount'] },
    paid: { requires: ['paid_at'], frozen: ['amount'], final: true },
    cancelled: { value: 'CANCELLED', final: true },
  },
  events: {
    submit: {
      from: 'draft',
      input: z.object({ currency: z.string().default('EUR'), pin: z.string().optional() }),
      redact: ['pin'],
      when: { has_amount: { message: 'There is no amount.', check: (eb) => eb('amount', '<>', 0) } },
      set: (_eb, { input }) => ({ currency: input.currency }),
      branches: [
        {
          to: 'approved',
          when: { small: { message: 'It is not small.', check: (eb) => eb('amount', '<', 100) } },
          set: () => ({ approved_by: 'rule' }),
        },
        { to: 'review', emit: 'invoice.submitted' },
      ],
      tool: true,
    },
    approve: {
      from: 'review',
      to: 'approved',
      input: z.object({ pin: z.string().optional() }),
      redact: ['pin'],
      actors: ['user', 'agent'],
      approval: { for: ['agent'], by: ['user'], when: (eb) => eb('amount', '>', 1000), expiresIn: century },
      set: (_eb, { actor }) => ({ approved_by: actor.id }),
      emit: 'invoice.approved',
      tool: true,
    },
    pay: {
      from: 'approved',
      to: 'paid',
      ignoreIn: ['paid'],
      set: () => ({ paid_at: sql`now()` }),
      guards: { cleared: ({ row }) => row.customer !== 13 || 'The customer is blocked.' },
      write: async ({ db, row }) => {
        await db.insertInto('payments').values({ invoice_id: row.id }).execute();
      },
    },
    cancel: { from: ['draft', 'review'], to: 'cancelled' },
  },
  invariants: { positive: { message: 'The amount is negative.', check: (eb) => eb('amount', '>=', 0) } },
});

const seat = () => ({
  name: 'seat',
  table: 'seats',
  key: ['venue', 'number'],
  initial: 'free',
  states: {
    free: { value: 0 },
    held: { value: 1, after: { '1ms': 'lapse' } },
    sold: { value: 2, requires: ['holder'] },
  },
  unique: { one_each: { columns: ['venue', 'holder'], in: ['sold'] } },
  events: {
    hold: { from: 'free', to: 'held' },
    lapse: { from: 'held', to: 'free' },
    sell: {
      from: ['free', 'held'],
      to: 'sold',
      input: z.object({ holder: z.string() }),
      set: (_eb, { input }) => ({ holder: input.holder }),
    },
  },
});

const shipment = () => ({
  name: 'shipment',
  table: 'shipments',
  initial: 'packed',
  states: { packed: {}, sent: {}, delivered: { final: true } },
  events: {
    send: { from: 'packed', to: 'sent', emit: 'shipment.sent' },
    deliver: { from: 'sent', to: 'delivered' },
  },
});

function ticket(edition: number) {
  const later = edition >= editions.renamed;
  const solved = later ? 'solved' : 'done';
  return {
    name: 'ticket',
    table: 'tickets',
    mode: 'observe',
    initial: 'open',
    states: { open: {}, [solved]: {}, closed: { final: true } },
    events: {
      solve: { from: 'open', to: solved },
      close: { from: solved, to: 'closed' },
      ...(later && { reopen: { from: solved, to: 'open' } }),
    },
    ...(later && { moved: { done: 'solved' } }),
  };
}

// The last event makes a migration necessary even for a release that equals today's code.
const note = (edition: number) => ({
  name: 'note',
  table: 'notes',
  mode: 'strict',
  initial: 'new',
  states: { new: {}, read: {} },
  events: {
    read: { from: 'new', to: 'read' },
    ...(edition >= editions.upgraded && { forget: { from: 'read', to: 'new' } }),
  },
});

/** Each machine by its name, the list of `machines`, and the `config`. */
export function application(library, roles, edition = editions.released) {
  const definitions = [invoice(), seat(), shipment(), ticket(edition)];
  if (edition >= editions.released) definitions.push(note(edition));
  const machines = definitions.map((definition) => library.defineMachine(definition));
  return {
    ...Object.fromEntries(machines.map((machine) => [machine.name, machine])),
    machines,
    config: library.defineConfig({ machines, grantTo: [roles.app, roles.operator] }),
  };
}

/** The agent's tools by name, with one that wraps a body of the application's. */
export function agentTools(library, client, invoice, runId: string) {
  const sendPayment = library.wrapTool(invoice, 'pay', {
    name: 'send_payment',
    inputSchema: z.object({ invoice: z.number(), fail: z.boolean().optional() }),
    id: (args) => args.invoice,
    writes: ['currency'],
    execute: ({ fail }, { idempotencyKey, reject }) => (fail ? reject(idempotencyKey) : { idempotencyKey }),
  });
  const tools = library.createTools(client, { actor: bot, scope: 'all', runId, wrap: [sendPayment] });
  return Object.fromEntries(tools.map((tool) => [tool.name, tool.execute.bind(tool)]));
}
