import { expect } from 'vitest';
import { connectionFor, freshDatabase, serverTest } from '../support/database.js';
import { orderDefinition, ordersByStatus, orderWith, plainOrders } from './orders.js';

const machine = orderWith({
  states: { ...orderDefinition.states, placed: { frozen: ['total'], after: { '1d': 'ship' } } },
  deletable: undefined,
});

/** Pages and rows that this transaction has read, in all tables and indexes but the catalog's. */
const workDone = `
  select sum(pg_stat_get_xact_blocks_fetched(oid) + pg_stat_get_xact_tuples_returned(oid))::float as work
  from pg_class where relnamespace in ('public'::regnamespace, 'statewall'::regnamespace)`;

const writes = (rows) => ({
  insert: `insert into orders (id) select generate_series(1, ${rows})`,
  place: "update orders set status = 'placed'",
  ship: "update orders set status = 'shipped'",
  delete: 'delete from orders',
});

// The first, small round makes the session cache its plans while every table is known to be empty.
async function workPerRow(setup, rows) {
  const connection = await connectionFor(await freshDatabase({ machines: [machine], setup }));
  const work = async () => (await connection.query(workDone)).rows[0].work;
  await connection.query('vacuum analyze');
  await connection.query('begin');
  for (const write of Object.values(writes(10))) await connection.query(write);
  const perRow = {};
  for (const [name, write] of Object.entries(writes(rows))) {
    const before = await work();
    await connection.query(write);
    perRow[name] = ((await work()) - before) / rows;
  }
  return perRow;
}

serverTest.for([
  ['a plain table', plainOrders],
  ['a table partitioned by state', ordersByStatus],
])('the work for each row of a large write does not grow on %s', async ([, setup]) => {
  const [few, many] = [await workPerRow(setup, 500), await workPerRow(setup, 2000)];
  for (const name of Object.keys(few)) {
    expect(few[name]).toBeGreaterThan(1);
    expect.soft(many[name] / few[name], name).toBeLessThan(1.5);
  }
});
