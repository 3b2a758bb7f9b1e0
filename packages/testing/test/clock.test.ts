import { defineMachine } from 'statewall';
import { expect, test } from 'vitest';
import { sharedDatabase } from '../../../test/support/database.js';

const bill = defineMachine({
  name: 'bill',
  table: 'bills',
  initial: 'open',
  states: { open: { after: { '14d': 'remind' } }, late: { after: { '7d': 'drop' } }, lost: { final: true } },
  events: {
    remind: { from: 'open', to: 'late' },
    drop: {
      from: 'late',
      to: 'lost',
      guards: { works: ({ row }) => row.id > 0 || Promise.reject(new Error('The guard broke.')) },
    },
  },
});
const database = sharedDatabase({
  machines: [bill],
  setup: 'create table bills (id int primary key, status text)',
});
const stateOf = async (id) =>
  (await database.query('select status from bills where id = $1', [id]))[0].status;

test('timers fire at their own times, so one advance runs a chain of them', async () => {
  await database.client.create(bill, { id: 1 });
  await database.clock.advance('13d');
  await database.client.create(bill, { id: 2 });
  expect(await stateOf(1)).toBe('open');
  await database.clock.advance('8d');
  expect([await stateOf(1), await stateOf(2)]).toEqual(['lost', 'open']);
  await database.clock.advance('7d', { timers: false });
  expect(await stateOf(2)).toBe('open');
});

test('a lease runs out, and the timer that it held up then fires', async () => {
  const { client, clock } = database;
  await client.create(bill, { id: 3 });
  const { token } = await client.acquireLease(bill, 3, { owner: 'a', duration: '15d' });
  await clock.advance('16d');
  expect(await client.renewLease(bill, 3, { token, duration: '1d' })).toMatchObject({ code: 'leased' });
  expect(await stateOf(3)).toBe('late');
});

test('a guard that throws in a timer fails the test', async () => {
  await database.client.create(bill, { id: -1 });
  await expect(database.clock.advance('21d')).rejects.toThrow('The guard broke.');
});
