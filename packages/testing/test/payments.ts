import { defineClaim, faults, models } from 'statewall/testing';
import { sharedDatabase } from '../../../test/support/database.js';

export const insert = ({ query }) => query("insert into payments values ('b1')");

/** One statement, so that it happens once. */
export const payOnce = async ({ query }) => {
  const paid = await query(`with bill as (update bills set state = 'paid' where state = 'open' returning id)
    insert into payments select id from bill returning bill`);
  return paid.length > 0;
};

/** Plain tables with no Statewall in them, and a claim over them, for all tests of a file. */
export function payments() {
  /** The database, not by way of a proxy. It is emptied for each run, which is quicker than making one. */
  const direct = sharedDatabase({
    setup:
      'create table payments (bill text); create table bills (id text primary key, state text, note text)',
  });

  async function database() {
    await direct.query('truncate payments, bills');
    await direct.query("insert into bills values ('b1', 'open', 'first')");
    return { ...direct, close: async () => {} };
  }

  const paidOnce = (pay, overrides = {}) =>
    defineClaim({
      promise: 'A bill is paid once',
      owner: 'Billing',
      database,
      model: models.ledger('select bill as key from payments'),
      faults: [faults.lostReply()],
      workload: (run) => run.call({ type: 'apply', key: 'b1' }, () => pay(run)),
      ...overrides,
    });
  return { direct, paidOnce };
}
