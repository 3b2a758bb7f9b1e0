import { CamelCasePlugin } from 'kysely';
import { setup } from 'statewall';
import { expect, test } from 'vitest';
import { defineTicket, ticket } from '../../../test/fixtures/ticket.js';
import { freshDatabase } from '../../../test/support/database.js';
import { findings, withTriggersOff } from '../../../test/support/tamper.js';
import { onCall, repairNow, tickets } from './tickets.js';

test('it shows its plan, writes nothing until that plan is confirmed, and is audited', async () => {
  const database = await tickets(1, ticket, { schema: 'Audit Wall' });
  const { client, query } = database;
  await withTriggersOff(database, "update tickets set status = 'lost'");
  const options = { ...onCall, to: 'solved', set: { answer: "it's fine", details: '{"a": 1}' } };

  const plan = await client.repair(ticket, 1, options);
  expect(plan.status).toBe('planned');
  expect(plan.changes).toEqual([
    {
      id: '1',
      action: 'update',
      from: 'lost',
      to: 'solved',
      recorded: 'open',
      fixes: ['unknown_state'],
      problems: [],
      columns: { answer: { from: null, to: "it's fine" }, details: { from: null, to: '{"a": 1}' } },
    },
  ]);
  expect(
    await client.repair(ticket, 1, { ...options, to: 'closed', confirm: plan.confirmation }),
  ).toMatchObject({ status: 'stale' });
  await query('update tickets set price = 2');
  const stale = await client.repair(ticket, 1, { ...options, confirm: plan.confirmation });
  expect(stale.status).toBe('stale');
  expect(await query('select status, answer from tickets')).toEqual([{ status: 'lost', answer: null }]);
  expect(await client.history(ticket, 1)).toHaveLength(1);

  expect(await client.repair(ticket, 1, { ...options, confirm: stale.confirmation })).toMatchObject({
    status: 'applied',
  });
  expect(await query('select status, details from tickets')).toEqual([
    { status: 'solved', details: { a: 1 } },
  ]);
  expect((await client.history(ticket, 1)).slice(1)).toMatchObject([
    {
      via: 'repair',
      from: 'lost',
      to: 'solved',
      actor: onCall.actor,
      bypass: false,
      input: options.set,
      context: { reason: onCall.reason, previous: { answer: null } },
    },
  ]);
  expect((await client.scan(ticket)).total).toBe(0);
});

test('it settles a right state with a wrong history, a broken path, and a row that came or went', async () => {
  const timed = defineTicket({ states: { open: { after: { '1h': 'solve' } }, solved: {}, closed: {} } });
  const database = await tickets(5, timed);
  const { client, query } = database;
  await withTriggersOff(
    database,
    "update tickets set status = 'solved' where id in (1, 2)",
    'delete from tickets where id = 3',
    'insert into tickets (id) values (6)',
    'update tickets set status = null where id = 4',
  );
  await client.transition(timed, 2, 'close');
  expect((await client.scan(timed, { quarantine: true })).quarantined).toBe(5);

  const settled = await repairNow(client, timed, [1, 2, 3, 5, 6, 6], { release: true });
  expect(settled.changes.map(({ action }) => action)).toEqual([
    'settle',
    'settle',
    'record_deletion',
    'none',
    'settle',
  ]);
  expect((await repairNow(client, timed, 4)).changes[0].problems).toEqual([
    'NULL is no state. Name one with "to".',
  ]);
  expect((await repairNow(client, timed, 4, { restore: true })).changes).toMatchObject([
    { from: null, to: 'open' },
  ]);

  expect(findings(await client.scan(timed))).toEqual([]);
  expect(await client.quarantined(timed)).toMatchObject([{ id: '4' }]);
  expect(await client.history(timed, 5)).toHaveLength(1);
  const timers = await query("select entity_id from statewall.timers where entity_id <> '2' order by 1");
  expect(timers.map(({ entity_id }) => entity_id)).toEqual(['4', '5', '6']);
});

test.each(['enforce', 'observe', 'strict'])(
  'in %s mode the rules hold, for all of a list or none',
  async (mode) => {
    const machine = defineTicket({ mode });
    const { client, query } = await tickets(3, machine);
    await client.transition(machine, 3, 'solve');
    await query("update tickets set answer = 'x' where id = 1");
    const before = await query('select * from tickets order by id');
    const problems = async (ids, options) => {
      const result = await repairNow(client, machine, ids, options);
      expect(result).toMatchObject({ status: 'refused', confirmation: undefined });
      return result.changes.flatMap((change) => change.problems).join(' ');
    };

    expect(await problems([1, 2], { to: 'solved' })).toContain('"answer" must be set');
    expect(await problems([1, 2], { set: { seat: 1 } })).toContain('one_per_seat');
    expect(await problems(3, { set: { price: 5 } })).toContain('"price" is frozen');
    expect(await problems(1, { to: 'solved', set: { price: 0 } })).toContain('It has no price.');
    expect(await problems(1, { set: { price: 'much' } })).toContain('does not fit');
    expect(await problems([1, 9, 'x'], { to: 'closed' })).toBe('it was not found. it was not found.');
    expect(await query('select * from tickets order by id')).toEqual(before);
    expect((await repairNow(client, machine, [1, 2], { to: 'closed' })).status).toBe('applied');
    expect((await client.stats()).ticket).toMatchObject({
      illegal_transition_attempt_count: 0,
      transition_count: 1,
    });
  },
);

test('a mistake in the call is an error that names it', async () => {
  const { client } = await tickets(1);
  const repair = (options) => client.repair(ticket, 1, { ...onCall, ...options });
  await expect(repair({ to: 'sloved' })).rejects.toThrow(
    '"sloved" is no state. Use "open", "solved" or "closed".',
  );
  await expect(repair({ to: 'open', restore: true })).rejects.toThrow('either');
  await expect(repair({ set: { nope: 1 } })).rejects.toThrow('no column "nope"');
  await expect(repair({ set: { status: 'closed' } })).rejects.toThrow('the state column');
  await expect(repair({ reason: '' })).rejects.toThrow('an actor and a reason');
  await expect(repair({ actor: undefined })).rejects.toThrow('an actor and a reason');
});

test('it moves a row between partitions, with a composite key and camelCase, and emits nothing', async () => {
  const job = setup({ plugins: [new CamelCasePlugin()] }).defineMachine({
    name: 'job',
    table: 'batchJobs',
    key: ['tenantId', 'id'],
    touch: 'updatedAt',
    initial: 'new',
    states: { new: { value: 0 }, done: { value: 1, requires: ['doneBy'] } },
    events: { finish: { from: 'new', to: 'done', emit: 'job.done' }, note: { from: 'done', to: 'done' } },
  });
  const { client, query, db } = await freshDatabase({
    machines: [job],
    setup: `create table batch_jobs (tenant_id text, id bigint, status integer default 0, done_by text, updated_at timestamptz) partition by list (status);
      create table fresh partition of batch_jobs for values in (0); create table old partition of batch_jobs for values in (1)`,
  });
  await query("insert into batch_jobs (tenant_id, id) values ('a', 1), ('b', 1)");
  const id = { tenantId: 'a', id: '1' };
  expect(await client.quarantine(job, id, onCall)).toEqual([id]);
  expect((await repairNow(client, job, id, { to: 'done', set: { doneBy: 'x' } })).changes).toMatchObject([
    { id },
  ]);
  expect((await repairNow(client, job, id, { set: { doneBy: 'y' } })).status).toBe('applied');

  expect(await query('select done_by, updated_at from old')).toEqual([
    { done_by: 'y', updated_at: expect.any(Date) },
  ]);
  expect((await client.history(job, id)).filter(({ via }) => via === 'repair')).toHaveLength(2);
  expect(await query('select from statewall.outbox')).toEqual([]);
  expect(
    await db.selectFrom('batchJobs').select('tenantId').where(client.notQuarantined(job)).execute(),
  ).toEqual([{ tenantId: 'b' }]);
});
