import { sql } from 'kysely';
import { defineMachine } from 'statewall';
import { expect, test } from 'vitest';
import { connectionFor, freshDatabase, serverTest, waitForBlocked } from '../../../test/support/database.js';

const parcel = defineMachine({
  name: 'parcel',
  table: 'parcels',
  initial: 'packed',
  touch: 'updated_at',
  states: {
    packed: {},
    held: {},
    sent: { requires: ['address'] },
    returned: { value: 'RETURNED', after: { '1d': 'lose' } },
    lost: { final: true },
  },
  events: {
    hold: { from: 'packed', to: 'held' },
    send: {
      actors: ['user'],
      ignoreIn: ['sent'],
      branches: [
        { from: 'packed', to: 'sent' },
        { from: 'held', to: 'returned', emit: 'parcel.returned' },
      ],
    },
    weigh: { from: 'packed', to: 'packed' },
    lose: { from: '*', to: 'lost' },
    holdOne: {
      from: 'packed',
      to: 'held',
      when: {
        room: {
          message: 'One is held.',
          check: () => sql`not exists (select from parcels where status = 'held')`,
        },
      },
    },
    number: { from: 'packed', to: 'held', set: () => ({ zone: sql`(select max(zone) + 1 from parcels)` }) },
  },
});

const actor = { type: 'user', id: 'u_1' };
const trigger = (when: string, body: string) => `
  create function own() returns trigger language plpgsql as $$ begin ${body}; return new; end $$;
  create trigger own ${when} update on parcels for each row execute function own();`;

async function withParcels(more = '') {
  const database = await freshDatabase({
    machines: [parcel],
    setup: `create table parcels (id integer primary key, status text not null default 'packed',
        address text default 'here', zone integer not null default 1, updated_at timestamptz);
      create table statements ();
      create function count_statement() returns trigger language plpgsql
        as $$ begin insert into statements default values; return null; end $$;
      create trigger counted after update on parcels execute function count_statement();
      ${more}`,
  });
  await database.query('insert into parcels (id) select generate_series(1, 9)');
  return database;
}

/** All that a change leaves behind, without what differs between two databases. */
async function outcome(database, results) {
  const tables = [
    'select id, status, zone, updated_at is not null as touched from parcels order by id',
    `select entity_id, kind, outcome, event, from_state, to_state, via, code, message, actor, context
     from statewall.history order by entity_id, seq`,
    "select entity_id, topic, payload - 'at' from statewall.outbox order by 1",
    'select entity_id, event from statewall.timers order by 1',
    "select subject, key, request, result - 'version' #- '{row,updated_at}' from statewall.idempotency_keys order by 1, 2",
    'select counter, sum(amount) from statewall.tallies group by 1 order by 1',
  ];
  return {
    results: results.map(({ version: _, row, ...result }) => ({ ...result, status: row?.status })),
    tables: await Promise.all(tables.map((query) => database.query(query))),
  };
}

/** Runs a batch in one database and single calls in another, and returns how many UPDATEs the batch kept. */
async function sameAsSingleCalls(event, ids, options, { setup = '', prepare = async (_) => {} } = {}) {
  const [batched, single] = [await withParcels(setup), await withParcels(setup)];
  for (const database of [batched, single]) await prepare(database);
  await batched.query('truncate statements');
  const results = await batched.client.transitionMany(parcel, ids, event, options);
  const expected = [];
  for (const id of ids) expected.push(await single.client.transition(parcel, id, event, options));
  expect(await outcome(batched, results)).toEqual(await outcome(single, expected));
  for (const [place, result] of results.entries()) {
    if (result.ok) expect(result.version).toBe((await batched.client.inspect(parcel, ids[place])).version);
  }
  return (await batched.query('select from statements')).length;
}

test('a batch shares one UPDATE for each branch, and ends as single calls would', async () => {
  const options = { actor, idempotencyKey: 'k', context: { run: 1 }, scope: { zone: 1 } };
  const prepare = async ({ client, query }) => {
    await client.transition(parcel, 2, 'hold');
    await client.transition(parcel, 3, 'send', options);
    await client.transition(parcel, 4, 'send', { actor });
    await client.quarantine(parcel, 5, { actor, reason: 'It ticks.' });
    await client.acquireLease(parcel, 6, { owner: 'van', duration: '1h' });
    await query('update parcels set zone = 2 where id = 7');
  };
  expect(await sameAsSingleCalls('send', [9, 8, 7, 6, 5, 4, 3, 2, 1, 404], options, { prepare })).toBe(2);
});

test.for([
  ['a self-transition', 'weigh', [1, 2, 3], 1],
  ['an id that comes twice', 'hold', [1, 2, '02', 3], 2],
  ['an id that is no number', 'hold', [1, 'x', 3], 2],
  ['an actor that may not', 'send', [1, 2], 0],
  ['a condition on other rows', 'holdOne', [1, 2, 3], 1],
  ['a `set` that reads other rows', 'number', [1, 2, 3], 3],
])('a batch ends as single calls would with %s', async ([, event, ids, statements]) => {
  expect(await sameAsSingleCalls(event, ids, {})).toBe(statements);
});

test('a row that breaks a rule does not hold the others back', async () => {
  const prepare = ({ query }) => query('update parcels set address = null where id = 2');
  expect(await sameAsSingleCalls('send', [1, 2, 3], { actor }, { prepare })).toBe(2);
});

test.for([
  ['edits the row', trigger('before', 'new.zone := 5'), 1],
  ['skips a row', trigger('before', 'if new.id = 2 then return null; end if'), 2],
  ['changes the state', trigger('before', "if new.id = 2 then new.status := 'lost'; end if"), 2],
  [
    'counts rows afterwards',
    trigger(
      'after',
      "if (select count(*) from parcels where status = 'held') = 1 then insert into statements default values; end if",
    ),
    4,
  ],
])("a batch ends as single calls would if the user's trigger %s", async ([, setup, statements]) => {
  expect(await sameAsSingleCalls('hold', [1, 2, 3], {}, { setup })).toBe(statements);
});

test('a batch changes nothing while the triggers are off', async () => {
  const { client, query } = await withParcels();
  await query('alter table parcels disable trigger user');
  await expect(client.transitionMany(parcel, [1, 2], 'hold')).rejects.toThrow('was not recorded');
  expect(await query("select from parcels where status <> 'packed'")).toEqual([]);
});

serverTest('a batch waits for a locked row, and decides on what was committed', async () => {
  const database = await withParcels();
  const other = await connectionFor(database);
  await other.query("begin; update parcels set status = 'lost' where id = 2");
  const batch = database.client.transitionMany(parcel, [3, 2, 1], 'hold');
  await waitForBlocked(database);
  await other.query('commit');
  expect(await batch).toMatchObject([
    { to: 'held' },
    { code: 'illegal_transition', state: 'lost' },
    { to: 'held' },
  ]);
});
