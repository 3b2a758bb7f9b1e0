// The application that wrote the dumps. It stands for users' programs, so it only grows.
import { defineMachine } from 'statewall';
import type { Client } from 'statewall/postgres';
import { z } from 'zod';

export const role = 'statewall_dump_reader';
export const clerk = { type: 'user', id: 'u_17' };
export const century = '36500d';

export const refundTable = `create table refunds (
  id integer primary key, status text not null default 'requested', amount integer not null, note text
)`;

export function refundMachine(laterEvents = {}) {
  return defineMachine({
    name: 'refund',
    table: 'refunds',
    initial: 'requested',
    expose: ['amount'],
    states: {
      requested: {},
      approved: { frozen: ['amount'] },
      sent: { after: { '1ms': 'settle' } },
      settled: { final: true },
    },
    events: {
      approve: {
        from: 'requested',
        to: 'approved',
        input: z.object({ note: z.string() }),
        set: (_eb, { input }) => ({ note: input.note }),
        approval: { for: ['agent'], by: ['user'], expiresIn: century },
        emit: 'refund.approved',
        tool: true,
      },
      send: { from: 'approved', to: 'sent', emit: 'refund.sent' },
      settle: { from: 'sent', to: 'settled' },
      ...laterEvents,
    },
    invariants: { positive: { message: 'The amount is not positive.', check: (eb) => eb('amount', '>', 0) } },
  });
}

export const refund = refundMachine();

/** The call that is repeated after the restore. */
export function approveFirst(client: Client, machine = refund) {
  const input = { note: 'Zoë\'s "lamp"\n\\ 灯' };
  return client.transition(machine, 1, 'approve', { input, actor: clerk, idempotencyKey: 'request-1' });
}

/** What the client reads of the dump, as JSON. */
export async function readAll(client: Client, machine = refund) {
  const reading = {
    histories: await Promise.all([1, 2, 3, 4, 5].map((id) => client.history(machine, id))),
    audit: (await client.audit()).entries,
    approvals: (await client.approvals({ status: 'all' })).map(({ status: _, ...request }) => request),
    receipts: await client.receipts(),
    quarantined: await client.quarantined(machine),
  };
  return JSON.parse(JSON.stringify(reading));
}
