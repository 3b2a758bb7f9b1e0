import { status } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { defineTicket, ticket, ticketTables } from '../fixtures/ticket.js';
import { freshDatabase } from '../support/database.js';
import { evolving, order, ordersTable } from './support.js';

test('a frozen column that is renamed stays frozen', async () => {
  const { query } = await freshDatabase({ machines: [ticket], setup: ticketTables });
  await query('insert into tickets (id) values (1)');
  await query("update tickets set status = 'solved', answer = 'x'");
  await query('alter table tickets rename price to cost');
  await expect(query('update tickets set cost = 9')).rejects.toThrow(
    'freezes "price", which is no column now',
  );
  expect(await query('select cost from tickets')).toEqual([{ cost: 1 }]);
});

test.for([
  ['alter table tickets drop team', 'The condition "ours"'],
  ['create table heirs () inherits (tickets)', 'a parent of inheriting tables'],
  ["alter type stage rename value 'closed' to 'shut'", 'cannot store "closed"'],
])('status finds the table unfit after: %s', async ([change, said]) => {
  const ours = { message: 'Not ours.', check: (eb) => eb('team', '=', 1) };
  const machines = [defineTicket({ events: { close: { from: 'open', to: 'closed', when: { ours } } } })];
  const { db, query } = await freshDatabase({
    machines,
    setup: `create type stage as enum ('open', 'solved', 'closed'); ${ticketTables.replace('status text', 'status stage')}`,
  });
  expect((await status({ db, config: { machines } })).findings).toEqual([]);
  await query(change);
  expect((await status({ db, config: { machines } })).findings).toContainEqual(
    expect.objectContaining({ kind: 'table', problem: 'altered', message: expect.stringContaining(said) }),
  );
});

test("status finds a state column's default that is no initial state", async () => {
  const { apply, findings, query } = await evolving(ordersTable("varchar(9) default 'open'"));
  await apply(order());
  expect(await findings()).toEqual([]);
  await apply(order({ first: "it's new", moved: { open: "it's new" } }));
  await expect(query('insert into orders default values')).rejects.toThrow('open');
  const [stale, ...others] = await findings();
  expect([stale, others]).toMatchObject([{ kind: 'table', message: expect.stringContaining('"open"') }, []]);

  await query(/ALTER TABLE.*/.exec(stale.fix)[0]);
  await query('insert into orders default values');
  expect(await findings()).toEqual([]);
  // Only a constant is judged: evaluating anything else could write.
  await query("alter table orders alter status set default 'x' || nextval('orders_id_seq')");
  expect(await findings()).toEqual([]);
});

test.for([
  [1, 0],
  [-1, 1],
  [2, 1],
])('status judges the integer default %i by the stored values', async ([value, found]) => {
  const { apply, findings } = await evolving(ordersTable(`smallint default ${value}`));
  await apply(order({ states: { open: { value: 1 }, paid: { value: 2 }, done: { value: -1 } } }));
  expect(await findings()).toHaveLength(found);
});
