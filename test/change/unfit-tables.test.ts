import { status } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { defineTicket, ticket, ticketTables } from '../fixtures/ticket.js';
import { freshDatabase } from '../support/database.js';

test('a frozen column that is renamed is not thawed', async () => {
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
