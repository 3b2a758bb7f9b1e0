import { sql } from 'kysely';
import { defineMachine } from 'statewall';
import { generateMigration } from 'statewall/codegen';
import { createClient, createWorker, migrate } from 'statewall/postgres';
import { describe, expect, test } from 'vitest';
import { connectionFor, freshDatabase, serverTest } from '../../../test/support/database.js';
import { loggedInAs, sharedRoles } from '../../../test/support/roles.js';
import { setClockAhead } from '../../../test/support/time.js';
import { refusal } from '../../../test/writers/orders.js';

const { legacy } = sharedRoles('legacy');
const table = `create table bookings (id integer primary key, status text default 'held', starts_at timestamptz, day date, local timestamp, made_at timestamptz default now());`;

const bookingWith = (timers, events = {}) =>
  defineMachine({
    name: 'booking',
    table: 'bookings',
    initial: 'held',
    states: { held: { timers }, gone: {} },
    events: {
      remind: { from: 'held', to: 'held' },
      expire: { from: 'held', to: 'gone' },
      reopen: { from: 'gone', to: 'held' },
      ...events,
    },
  });

async function bookings(timers, events = {}, setup = '') {
  const booking = bookingWith(timers, events);
  const database = await freshDatabase({ machines: [booking], setup: table + setup });
  return { booking, ...helpers(database), client: database.client, clock: database.clock, database };
}

function helpers({ query }) {
  return {
    query,
    startIn: (interval, id = 1) =>
      query(
        'insert into bookings (id, starts_at) values ($2, statewall.clock() + $1::interval) on conflict (id) do update set starts_at = excluded.starts_at',
        [interval, id],
      ),
    fired: async () =>
      (
        await query(
          "select entity_id || ' ' || event as line from statewall.history where via = 'timer' and outcome = 'applied' order by seq",
        )
      ).map(({ line }) => line),
  };
}

const reminder = { event: 'remind', at: 'starts_at', before: '24h' };

describe('a timer at a column', () => {
  test('fires at its time, before it and after it, and never early', async () => {
    const { booking, client, clock, startIn, fired } = await bookings([
      reminder,
      { event: 'remind', at: 'starts_at' },
      { event: 'expire', at: 'starts_at', after: '1h' },
    ]);
    await startIn('3 days');
    for (const [step, count] of [
      ['47h', 0],
      ['1h', 1],
      ['23h', 1],
      ['1h', 2],
      ['59m', 2],
      ['1m', 3],
    ]) {
      await clock.advance(step);
      expect(await fired(), step).toHaveLength(count);
    }
    expect((await client.history(booking, 1))[1].context).toEqual({ timer: 'remind 24h before starts_at' });
  });

  test('follows the column, whoever writes it, and NULL means none', async () => {
    const later = {
      from: 'held',
      to: 'held',
      set: () => ({ starts_at: sql`starts_at + interval '5 days'` }),
    };
    const { booking, client, clock, query, startIn, fired } = await bookings(
      [{ event: 'expire', at: 'starts_at' }],
      { later },
    );
    for (const id of [1, 2, 3, 4]) await startIn('1 day', id);
    await startIn(null, 1);
    await startIn(null, 5);
    await startIn('-1 day', 5);
    await client.transition(booking, 2, 'later');
    await query("update bookings set starts_at = 'infinity' where id = 3");
    await client.transition(booking, 4, 'expire');
    await startIn('1 hour', 4);
    await clock.advance('5d');
    expect(await fired()).toEqual(['5 expire']);
    await clock.advance('1d');
    expect(await fired()).toEqual(['5 expire', '2 expire']);
  });

  test('fires again only for a later time that is still to come', async () => {
    const { clock, startIn, fired } = await bookings([reminder]);
    for (const [start, wait, count] of [
      ['20 hours', '1h', 1],
      ['10 hours', '1h', 1],
      [null, '5d', 1],
      ['-1 hour', '1h', 1],
      ['2 days', '23h', 1],
      ['2 days', '24h', 2],
      ['30 hours', '7h', 3],
    ]) {
      await startIn(start);
      await clock.advance(wait);
      expect(await fired(), `${start} ${wait}`).toHaveLength(count);
    }
  });

  test('starts again when its own event moves the column on', async () => {
    const renew = {
      from: 'held',
      to: 'held',
      set: () => ({ starts_at: sql`starts_at + interval '24 hours'` }),
    };
    const { clock, startIn, fired } = await bookings([{ event: 'renew', at: 'starts_at' }], { renew });
    for (const id of [1, 2, 3]) await startIn('1 hour', id);
    await clock.advance('50h');
    expect(await fired()).toHaveLength(9);
  });

  test('that was put off waits for a new time', async () => {
    const { booking, client, clock, startIn, fired } = await bookings([{ event: 'expire', at: 'starts_at' }]);
    await startIn('-1 hour');
    await client.acquireLease(booking, 1, { owner: 'job', duration: '1m' });
    await clock.advance('1ms');
    await startIn('1 day');
    await clock.advance('23h');
    expect(await fired()).toEqual([]);
    await clock.advance('1h');
    expect(await fired()).toEqual(['1 expire']);
  });

  test("reads a time without a zone as UTC, whatever the writer's", async () => {
    const { query } = await bookings([
      { event: 'remind', at: 'day' },
      { event: 'expire', at: 'local' },
    ]);
    await query(`do $$ begin set local timezone = 'Asia/Tokyo'; set local datestyle = 'German';
      insert into bookings (id, day, local) values (1, '2040-01-02', '2040-01-02 03:00'); end $$`);
    expect(await query('select due_at from statewall.timers order by 1')).toEqual([
      { due_at: new Date('2040-01-02T00:00Z') },
      { due_at: new Date('2040-01-02T03:00Z') },
    ]);
  });

  test('needs a column of times', async () => {
    await expect(
      bookings([{ event: 'expire', at: 'n' }], {}, 'alter table bookings add n text'),
    ).rejects.toThrow('is at "n", which is virtual, or has the type text');
  });
});

describe('a timer that repeats', () => {
  test('fires so many times, and starts anew with the state', async () => {
    const { booking, client, clock, startIn, fired } = await bookings([
      { event: 'remind', every: '2d', times: 3 },
    ]);
    for (const id of [1, 2, 3]) await startIn(null, id);
    await clock.advance('47h');
    expect(await fired()).toEqual([]);
    await clock.advance('30d');
    expect(await fired()).toHaveLength(9);
    await client.transitionMany(booking, [1, 2], 'expire');
    await client.transition(booking, 1, 'reopen');
    await clock.advance('5d');
    expect((await fired()).slice(9)).toEqual(['1 remind', '1 remind']);
  });

  test('fires once after an outage or a lease, and keeps its beat', async () => {
    const { booking, client, clock, startIn, fired } = await bookings([
      { event: 'remind', every: '2d', times: 3 },
    ]);
    await startIn(null);
    await clock.advance('9d', { timers: false });
    await client.acquireLease(booking, 1, { owner: 'job', duration: '1h' });
    for (const [step, count] of [
      ['1m', 0],
      ['2h', 1],
      ['21h', 1],
      ['1h', 2],
      ['9d', 3],
    ]) {
      await clock.advance(step);
      expect(await fired(), step).toHaveLength(count);
    }
  });
});

test('a migration brings both kinds along, and what has fired stays fired', async () => {
  const database = await freshDatabase({
    setup: `${table} insert into bookings (id, starts_at) values (1, now() + interval '30 hours'), (2, null)`,
  });
  const { fired } = helpers(database);
  const migrations = [];
  const fireWith = async (timers, ahead) => {
    const machines = [bookingWith(timers, { nudge: { from: 'held', to: 'held' } })];
    migrations.push(...[generateMigration({ machines }, migrations.at(-1)?.snapshot)].filter(Boolean));
    await migrate({ db: database.db, migrations });
    await setClockAhead(database, ahead);
    const before = (await fired()).length;
    await createWorker({ db: database.db, machines }).fireTimers();
    return (await fired()).slice(before).sort();
  };
  const nudge = (every, times) => ({ event: 'nudge', every, times });
  expect(await fireWith([reminder], '7h')).toEqual(['1 remind']);
  expect(await fireWith([{ ...reminder, before: '20h' }, nudge('1h', 1)], '11h')).toEqual([
    '1 nudge',
    '2 nudge',
  ]);
  expect(await fireWith([nudge('2h', 1)], '20h')).toEqual([]);
  expect(await fireWith([nudge('2h', 3)], '23h')).toEqual(['1 nudge', '2 nudge']);
  expect(await fireWith([nudge('2h', 2), { event: 'expire', at: 'starts_at' }], '31h')).toEqual(['1 expire']);
});

serverTest('conditions read the clock, also for a writer with no right to it', async () => {
  const recent = {
    recent: {
      message: 'Too late.',
      check: (eb, { now }) => eb('made_at', '>', sql`${now} - interval '24 hours'`),
    },
  };
  const { booking, database, clock, startIn } = await bookings(
    [],
    { expire: { from: 'held', to: 'gone', when: recent } },
    `grant all on bookings to ${legacy}`,
  );
  const client = createClient({ db: database.db, machines: [booking] });
  const session = await connectionFor(loggedInAs(legacy, database));
  for (const id of [1, 2, 3]) await startIn(null, id);
  await clock.advance('23h');
  expect(await client.transition(booking, 1, 'expire')).toMatchObject({ ok: true });
  await session.query("update bookings set status = 'gone' where id = 2");
  await clock.advance('1h');
  expect((await client.transition(booking, 3, 'expire')).failed).toEqual(['recent']);
  await session.query("set statewall_call.now = '2000-01-01'");
  expect((await refusal(session.query("update bookings set status = 'gone' where id = 3"))).failed).toEqual([
    'recent',
  ]);
});

test.for([
  [{ event: 'remind' }, 'timers[0] needs at, after or every.'],
  [{ event: 'remind', before: '1h' }, 'has before, so it needs at'],
  [{ ...reminder, after: '1h' }, 'has both before and after'],
  [{ ...reminder, every: '1h' }, 'has every, which goes with times alone'],
  [{ ...reminder, times: 2 }, 'has times, so it needs every'],
  [{ event: 'remind', every: '0s' }, 'needs an every of 1ms or more'],
  [{ event: 'remind', every: '1s', times: 0 }, 'times must be a whole number'],
  [{ event: 'reopen', every: '1s' }, 'states.held.timers fires "reopen", which does not leave "held".'],
])('a timer that cannot work says why: %j', ([timer, message]) => {
  expect(() => bookingWith([timer])).toThrow(message);
});
