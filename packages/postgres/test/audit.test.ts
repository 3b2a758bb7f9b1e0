import { generateMigration } from 'statewall/codegen';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { defineTicket, ticket, ticketTables } from '../../../test/fixtures/ticket.js';
import { freshDatabase, poolFor, serverTest } from '../../../test/support/database.js';
import { createClient, migrate } from '../src/index.js';
import { onCall, repairNow, tickets } from './tickets.js';

const bot = { type: 'agent', id: 'bot' };

test('the trail is searched by entity, actor, run, code and time, in pages', async () => {
  const { client, query } = await tickets(5);
  await client.transition(ticket, 1, 'solve', { actor: onCall.actor });
  await client.transition(ticket, 2, 'solve', { actor: bot, via: 'tool', context: { runId: 'r1' } });
  await client.transition(ticket, 3, 'close', { actor: bot, via: 'tool', context: { runId: 'r2' } });
  await query("update tickets set status = 'closed' where id = 1");
  await query("update statewall.history set at = '2030-01-01' where kind = 'creation'");
  const found = async (filter) =>
    (await client.audit(filter)).entries.map(({ id, event }) => `${id} ${event}`);
  const until = new Date('2029-01-01');

  expect(await found({ machine: ticket, id: '01', until })).toEqual(['1 close', '1 solve']);
  expect(await found({ actor: { type: 'agent' } })).toEqual(['3 close', '2 solve']);
  expect(await found({ actor: onCall.actor })).toEqual(['1 solve']);
  expect(await found({ runId: 'r1' })).toEqual(['2 solve']);
  expect(await found({ code: 'illegal_transition' })).toEqual(['3 close']);
  expect(await found({ via: 'direct', until })).toEqual(['1 close']);
  expect(await found({ since: until })).toHaveLength(5);

  const paged = [];
  let after: string | undefined;
  do {
    const page = await client.audit({ limit: 3, after });
    paged.push(page.entries.map(({ id }) => id).join(''));
    after = page.next;
  } while (after);
  expect(paged).toEqual(['543', '211', '321']);

  await expect(client.audit({ after: 'nonsense' })).rejects.toThrow('"next" of an earlier page');
  await expect(client.audit({ since: new Date('nonsense') })).rejects.toThrow('Invalid Date');
  await expect(client.audit({ id: 1 })).rejects.toThrow('needs its machine');
});

serverTest(
  'a refused direct write is always counted, and is logged in full from a watched pool of one',
  async () => {
    const database = await tickets(1);
    const pool = poolFor(database, { max: 1, application_name: 'billing' });
    const client = createClient({ db: pool, machines: [ticket] });
    const illegal = "update tickets set status = 'closed'";
    await expect(pool.query(illegal)).rejects.toThrow();
    client.logRefusals(pool);

    const connection = await pool.connect();
    const serverLog = [];
    connection.on('notice', ({ severity, message }) => severity === 'LOG' && serverLog.push(message));
    await connection.query('begin; set local client_min_messages = log');
    const { transaction } = (await connection.query('select pg_current_xact_id()::text as transaction'))
      .rows[0];
    await expect(connection.query(illegal)).rejects.toMatchObject({ code: 'SW001' });
    await connection.query('rollback');
    await expect(
      connection.query("do $$ begin raise sqlstate 'SW001' using detail = 'x'; end $$"),
    ).rejects.toThrow();
    connection.release();
    await client.flush();

    expect(serverLog).toEqual([
      expect.stringMatching(/^Statewall refused a write: .*"application": "billing"/),
    ]);
    expect((await client.audit({ outcome: 'rejected' })).entries).toMatchObject([
      {
        id: '1',
        via: 'direct',
        from: 'open',
        to: 'closed',
        code: 'illegal_transition',
        application: 'billing',
        transaction,
        bypass: false,
      },
    ]);
    expect((await client.stats()).ticket).toMatchObject({
      refused_write_count: 2,
      illegal_transition_attempt_count: 2,
    });
    expect((await client.scan(ticket)).total).toBe(0);
    expect(() => client.logRefusals(database.db)).toThrow('the pg Pool itself');
  },
);

describe('replay', () => {
  test('it gives the state at any time, through two lives', async () => {
    const { client, query } = await tickets(1);
    await client.transition(ticket, 1, 'solve');
    await client.transition(ticket, 1, 'solve');
    await query('delete from tickets');
    await query('insert into tickets (id) values (1)');
    await query(
      `update statewall.history h set at = timestamptz '2020-01-01Z' + interval '24 hours' * (select count(*) from statewall.history where seq <= h.seq)`,
    );
    const states = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((day) => client.stateAt(ticket, 1, new Date(`2020-01-0${day}`))),
    );
    expect(states).toEqual([undefined, 'open', 'solved', 'solved', undefined, 'open']);
  });

  test('it shows which real writes a proposed definition would have refused', async () => {
    const { client, query } = await tickets(1100);
    await client.transition(ticket, 1, 'solve', { actor: onCall.actor });
    await client.transition(ticket, 1, 'reopen');
    await client.transition(ticket, 2, 'solve', { actor: bot });
    await query("update tickets set status = 'closed' where id = 2");
    await query('delete from tickets where id = 2');
    await repairNow(client, ticket, 3, { to: 'closed' });
    const [solve, reopen, close] = [
      { from: 'open', to: 'solved' },
      { from: 'solved', to: 'open' },
      { from: 'solved', to: 'closed' },
    ];
    const replay = (changes, options) => client.replay(defineTicket(changes), options);
    const refused = async (changes) =>
      (await replay(changes)).refused.map(({ entry, code }) => `${entry.id} ${entry.event} ${code}`);

    expect(await replay({})).toMatchObject({ entries: 1105, total: 0 });
    expect(await refused({ events: { solve, close } })).toEqual(['1 reopen definition_mismatch']);
    expect(await refused({ events: { solve, close, reopen: close } })).toEqual([
      '1 reopen illegal_transition',
    ]);
    expect(await refused({ events: { reopen, close, solve: { ...solve, actors: ['user'] } } })).toEqual([
      '2 solve forbidden',
    ]);
    expect(
      await refused({
        events: { solve, close, reopen: { ...reopen, input: z.object({ why: z.string() }) } },
      }),
    ).toEqual(['1 reopen invalid_input']);
    expect(await refused({ mode: 'strict' })).toEqual(['2 close forbidden']);
    expect(await refused({ deletable: ['open'] })).toEqual(['2 null constraint_violated']);
    const capped = await replay({ initial: 'solved' }, { limit: 2 });
    expect(capped).toMatchObject({
      total: 1100,
      counts: { '"open" is no initial state.': 1100 },
      refused: { length: 2 },
    });
    expect((await replay({}, { since: new Date('2999-01-01') })).entries).toBe(0);

    const when = { seated: { message: 'No seat.', check: (eb) => eb('seat', 'is not', null) } };
    const doubtful = await replay({
      events: { reopen, close, solve: { ...solve, when, approval: { for: ['agent'], by: ['user'] } } },
    });
    expect([doubtful.total, doubtful.unchecked]).toEqual([0, { 'solve: seated': 2, 'solve: approval': 1 }]);
  });

  test('a renamed state is the same state, to the replay and to the scan', async () => {
    const renamed = (moved) =>
      defineTicket({
        states: { open: {}, done: {}, closed: {} },
        events: { solve: { from: 'open', to: 'done' }, close: { from: 'done', to: 'closed' } },
        invariants: {},
        moved,
      });
    const first = generateMigration({ machines: [ticket] });
    const second = generateMigration({ machines: [renamed({ solved: 'done' })] }, first.snapshot);
    const { client, db, query } = await freshDatabase({ setup: ticketTables });
    await migrate({ db, migrations: [first] });
    await query('insert into tickets (id) values (1), (2)');
    await client.transitionMany(ticket, [1, 2], 'solve');
    await client.transition(ticket, 2, 'close');
    expect((await client.replay(renamed({}))).total).toBe(3);
    expect((await client.replay(renamed({ solved: 'done' }))).total).toBe(0);

    await migrate({ db, migrations: [first, second] });
    expect((await client.replay(renamed({}))).total).toBe(0);
    expect(await client.scan(renamed({}))).toMatchObject({ rows: 2, violations: [] });
  });
});
