import { ticket, ticketTables } from '../../../test/fixtures/ticket.js';
import { freshDatabase } from '../../../test/support/database.js';

/** A database for the running test, with so many open tickets. */
export async function tickets(count: number, machine = ticket, options = {}) {
  const database = await freshDatabase({ machines: [machine], setup: ticketTables, ...options });
  await database.query('insert into tickets (id) select generate_series(1, $1::integer)', [count]);
  return database;
}

export const onCall = { actor: { type: 'user', id: 'u_1' }, reason: 'A restore went wrong.' };

/** Plans a repair, and applies that plan. */
export async function repairNow(client, machine, ids, options = {}) {
  const plan = await client.repair(machine, ids, { ...onCall, ...options });
  return client.repair(machine, ids, { ...onCall, ...options, confirm: plan.confirmation });
}
