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
    swap: {
      from: 'packed',
      to: 'held',
      when: { low: { message: 'No.', check: (eb) => eb('zone', '<', 3) } },
      set: () => ({ zone: sql`3 - zone` }),
    },
    number: { from: 'packed', to: 'held', set: () => ({ zone: sql`(select max(zone) + 1 from parcels)` }) },
  },
});

const actor = { type: 'user', id: 'u_1' };
const trigger = (when: string, level: string, body: string, table = 'parcels') => `
  create function own() returns trigger language plpgsql as $$ begin ${body}; return new; end $$;
  create trigger own ${when} update on ${table} for each ${level} execute function own();`;

async function withParcels(more = '') {
  const database = await freshDatabase({
    machines: [parcel],
    setup: `create table parcels (id integer primary key, status text not null default 'packed',
        address text default 'here', zone integer not null default 1, updated_at timestamptz);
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

/** Runs a batch in one database and single calls in another, and returns in how many subtransactions the batch wrote. */
async function sameAsSingleCalls(event, ids, options, { setup = '', prepare = async (_) => {} } = {}) {
  const [batched, single] = [await withParcels(setup), await withParcels(setup)];
  for (const database of [batched, single]) await prepare(database);
  const results = await batched.client.transitionMany(parcel, ids, event, options);
  const expected = [];
  for (const id of ids) expected.push(await single.client.transition(parcel, id, event, options));
  expect(await outcome(batched, results)).toEqual(await outcome(single, expected));
  for (const [place, result] of results.entries()) {
    if (result.ok) expect(result.version).toBe((await batched.client.inspect(parcel, ids[place])).version);
  }
  const changed = ids.filter((_, place) => results[place].changed && !results[place].replayed);
  return (await batched.query('select distinct xmin::text from parcels where id = any ($1)', [changed]))
    .length;
}

test('a batch changes its rows together, and ends as single calls would', async () => {
  const options = { actor, idempotencyKey: 'k', context: { run: 1 }, scope: { zone: 1 } };
  const prepare = async ({ client, query }) => {
    await client.transition(parcel, 2, 'hold');
    await client.transition(parcel, 3, 'send', options);
    await client.transition(parcel, 4, 'send', { actor });
    await client.quarantine(parcel, 5, { actor, reason: 'It ticks.' });
    await client.acquireLease(parcel, 6, { owner: 'van', duration: '1h' });
    await query('update parcels set zone = 2 where id = 7');
  };
  expect(await sameAsSingleCalls('send', [9, 8, 7, 6, 5, 4, 3, 2, 1, 404], options, { prepare })).toBe(1);
});

test.for([
  ['a self-transition', 'weigh', [1, 2, 3], 1],
  ['a `when` and a `set` on the row alone', 'swap', [1, 2, 3], 1],
  ['an id that comes twice', 'hold', [1, 2, '02', 3], 1],
  ['an id that is no number', 'hold', [1, 'x', 3], 2],
  ['an actor that may not', 'send', [1, 2], 0],
  ['a condition on other rows', 'holdOne', [1, 2, 3], 1],
  ['a `set` that reads other rows', 'number', [1, 2, 3], 3],
])('a batch ends as single calls would with %s', async ([, event, ids, subtransactions]) => {
  expect(await sameAsSingleCalls(event, ids, {})).toBe(subtransactions);
});

test('rows of a batch cannot swap what a deferrable constraint keeps apart', async () => {
  const prepare = ({ query }) =>
    query('update parcels set zone = id').then(() =>
      query('alter table parcels add unique (zone) deferrable'),
    );
  expect(await sameAsSingleCalls('swap', [1, 2], {}, { prepare })).toBe(0);
});

test('a row that breaks a rule does not hold the others back', async () => {
  const prepare = ({ query }) => query('update parcels set address = null where id = 2');
  expect(await sameAsSingleCalls('send', [1, 2, 3], { actor }, { prepare })).toBe(2);
});

const hasRoom = `create function has_room() returns boolean language sql stable security definer
  as $$ select count(*) < 2 from parcels where status = 'held' $$;`;
const refuseIfFull = "if not has_room() then raise check_violation using message = 'It is full.'; end if";

test.for([
  ['a trigger before each row', trigger('before', 'row', refuseIfFull).replace('plpgsql', 'plpgsql stable')],
  ['a trigger before each statement', trigger('before', 'statement', refuseIfFull)],
  ['a CHECK', "alter table parcels add check (status <> 'held' or has_room());"],
  [
    'a domain',
    `create domain limited as text check (value <> 'held' or has_room());
     alter table parcels alter status type limited;`,
  ],
])('a limit that %s keeps holds for a batch', async ([, limit]) => {
  expect(await sameAsSingleCalls('hold', [1, 2, 3, 4], {}, { setup: hasRoom + limit })).toBe(2);
});

serverTest('a limit that a policy keeps holds for a batch', async () => {
  const role = `courier_${process.pid}`;
  const { client, query } = await withParcels(`${hasRoom}
    alter table parcels enable row level security;
    create policy seen on parcels for select using (true);
    create policy limited on parcels for update using (has_room()) with check (true);`);
  await query(
    `create role ${role}; grant all on parcels to ${role}; select statewall.grant_access('{${role}}')`,
  );
  await client.transitionMany(parcel, [1, 2, 3, 4], 'hold', { settings: { role } });
  await query(`drop owned by ${role}; drop role ${role}`);
  expect(await query("select id from parcels where status = 'held' order by id")).toEqual([
    { id: 1 },
    { id: 2 },
  ]);
});

test('a trigger that a foreign key reaches finds the later rows of a batch unchanged', async () => {
  const { client, query } = await withParcels(`alter table parcels add unique (id, status);
    create table labels (id integer, status text, held integer,
      foreign key (id, status) references parcels (id, status) on update cascade);
    ${trigger('before', 'row', "new.held := (select count(*) from parcels where status = 'held')", 'labels')}`);
  await query('insert into labels select id, status from parcels where id <= 3');
  await client.transitionMany(parcel, [1, 2, 3], 'hold');
  expect((await query('select held from labels order by id')).map(({ held }) => held)).toEqual([1, 2, 3]);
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
