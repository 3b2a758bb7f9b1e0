import { readFileSync } from 'node:fs';
import { defineClaim, faults, models, type Run, testDatabase } from 'statewall/testing';
import { type DB, invoice } from './invoice.js';

type Handler = (run: Run<DB>, id: number, requestId: string) => Promise<unknown>;

/** It checks the state, and passes an ordinary test. But a retry approves again. */
export const naiveHandler: Handler = async ({ db }, id) => {
  const { numUpdatedRows } = await db
    .updateTable('invoices')
    .set({ status: 'approved', approved_by: 'u_17' })
    .where('id', '=', id)
    .where('status', 'not in', ['paid', 'rejected'])
    .executeTakeFirst();
  return numUpdatedRows > 0;
};

export const statewallHandler: Handler = ({ client }, id, idempotencyKey) =>
  client.transition(invoice, id, 'approve', { actor: { type: 'user', id: 'u_17' }, idempotencyKey });

/** Each approval orders a payment, whichever handler wrote it. */
const paymentOrders = `
  create table payment_orders (id serial primary key, invoice_id integer not null, amount integer not null);
  create function order_payment() returns trigger language plpgsql as $$ begin
    insert into payment_orders (invoice_id, amount) values (new.id, new.amount);
    return null;
  end $$;
  create trigger order_payment after update of status on invoices
    for each row when (new.status = 'approved') execute function order_payment()`;

export function approvedAtMostOnce(url: string | undefined, handler: Handler) {
  const setup = readFileSync(new URL('tables.sql', import.meta.url), 'utf8') + paymentOrders;
  const machines = handler === statewallHandler ? [invoice] : [];
  return defineClaim({
    promise: 'An invoice is approved at most once',
    owner: 'Accounts payable',
    database: () => testDatabase<DB>({ url, setup, machines }),
    model: models.ledger('select invoice_id as key from payment_orders'),
    faults: [
      faults.lostReply(),
      faults.cutBeforeCommit(),
      faults.killedBackend(),
      faults.duplicateDelivery(),
      faults.race(),
    ],
    async workload(run) {
      const { id } = await run.db
        .insertInto('invoices')
        .values({ vendor: 'Acme', amount: 420, purchase_order: 'PO-7' })
        .returning('id')
        .executeTakeFirstOrThrow();
      await run.call({ type: 'apply', key: id }, ({ caller }) => handler(run, id, `request of ${caller}`));
    },
  });
}
