// Costs are counted in rows, locks and bytes, which no busy machine changes.
import { defineMachine } from 'statewall';
import { createTools } from 'statewall/agents';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { connectionFor, freshDatabase, poolFor, serverTest } from '../../../test/support/database.js';
import { optionalIndexes } from '../../../test/support/optional-indexes.js';
import { rowsRead } from '../../../test/support/rows-read.js';
import { setClockAhead } from '../../../test/support/time.js';
import { createClient, createWorker, status } from '../src/index.js';

const lamp = defineMachine({
  name: 'lamp',
  table: 'lamps',
  initial: 'off',
  states: { off: {}, on: { after: { '1h': 'dim' } }, dim: {} },
  events: {
    flip: {
      tool: true,
      emit: 'lamp.flipped',
      branches: [
        { from: 'off', to: 'on' },
        { from: 'on', to: 'off' },
      ],
    },
    dim: {
      from: 'on',
      to: 'dim',
      when: { dimmable: { message: 'No.', check: (eb) => eb('watts', '>', 0) } },
    },
    label: { from: 'dim', to: 'dim', input: z.object({ text: z.string() }) },
  },
});

async function withLamps(count: number, more = '') {
  const database = await freshDatabase({
    machines: [lamp],
    setup: `create table lamps (id integer primary key, status text not null default 'off', watts integer default 40); ${more}`,
  });
  await database.query('insert into lamps (id) select generate_series(1, $1::integer)', [count]);
  return database;
}

const flipAll = "update lamps set status = case status when 'on' then 'off' else 'on' end";

async function inTransaction(database) {
  const tx = await connectionFor(database);
  await tx.query('begin');
  const reads = async (table: string, work: () => Promise<unknown>) => {
    const before = await rowsRead(tx, table);
    await work();
    return (await rowsRead(tx, table)) - before;
  };
  return { tx, reads };
}

serverTest(
  'the relay reads few of the entities that are in back-off, and of the messages behind them',
  async () => {
    const database = await withLamps(1201);
    for (const _ of [1, 2]) await database.query(flipAll);
    await database.query(`update statewall.outbox set failures = 9, retry_at = now() + '9 minutes'
    where payload ->> 'to' = 'on' and entity_id <> '999'`);
    const delivered = [];
    const handler = ({ entityId, to }) => void delivered.push(`${entityId} ${to}`);
    const worker = createWorker({ db: database.db, machines: [lamp], handler });
    expect(await worker.relay()).toEqual({ delivered: 2, failed: 0 });

    await database.query(`${flipAll} where id = 999`);
    const { tx, reads } = await inTransaction(database);
    expect(await reads('outbox', () => tx.query("select statewall.claim_messages('{}', 50)"))).toBeLessThan(
      400,
    );
    await tx.query('rollback');

    const [{ id }] = await database.query(
      "select id from statewall.outbox where entity_id = '5' and failures > 0",
    );
    await worker.discard(id);
    expect(await worker.relay()).toEqual({ delivered: 2, failed: 0 });
    await setClockAhead(database, '570s');
    const oneByOne = createWorker({ db: database.db, machines: [lamp], handler, batchSize: 49 });
    expect(await oneByOne.relay()).toEqual({ delivered: 2398, failed: 0 });
    expect(delivered.filter((message) => message.startsWith('7 '))).toEqual(['7 on', '7 off']);
  },
);

serverTest('an idle relay reads few messages, whichever index the planner finds cheaper', async () => {
  const database = await withLamps(1000);
  await database.query(flipAll);
  await database.query(
    "update statewall.outbox set failures = 1, retry_at = now() + '9 minutes' + random() * interval '1 minute'",
  );
  await database.query('analyze statewall.outbox');
  // As after a long outage, when each try has left the index of times larger than that of entities.
  await database.query('reindex index statewall.outbox_pending');
  const { tx, reads } = await inTransaction(database);
  const poll = () =>
    tx.query("select statewall.claim_messages('{}', 50); select statewall.settle_messages('[]')");
  expect(await reads('outbox', poll)).toBeLessThan(50);
});

test('the messages that were set aside all follow the one that failed, however many they are', async () => {
  const database = await withLamps(101);
  for (const _ of [1, 2]) await database.query(flipAll);
  for (let count = 0; count < 28; count++) await database.query(`${flipAll} where id = 99`);
  await database.query(`update statewall.outbox set failures = 9, retry_at = now() + '9 minutes'
    where seq in (select min(seq) from statewall.outbox group by entity_id)`);
  const worker = createWorker({ db: database.db, machines: [lamp], handler() {}, batchSize: 1 });
  expect(await worker.relay()).toEqual({ delivered: 0, failed: 0 });
  expect(
    await database.query('select from statewall.outbox where failures = 0 and retry_at > now()'),
  ).toHaveLength(29);
  const [{ id }] = await database.query(
    "select id from statewall.outbox where entity_id = '99' and failures > 0",
  );
  await worker.retry(id);
  expect(await worker.relay()).toEqual({ delivered: 30, failed: 0 });
});

serverTest.for([
  ['repeatable read', 'a write'],
  ['serializable', 'stats'],
  ['serializable', 'the worker'],
])('under a default of %s, %s folds the tallies', async ([level, by]) => {
  const database = await withLamps(4100);
  const db = poolFor(database, { options: `-c default_transaction_isolation=${level.replace(' ', '\\ ')}` });
  await db.query(flipAll);
  const client = createClient({ db, machines: [lamp] });
  if (by === 'stats') await client.stats();
  if (by === 'the worker') await createWorker({ db, machines: [lamp] }).prune();
  expect((await database.query('select from statewall.tallies')).length).toBeLessThan(4093);
  expect((await client.stats()).lamp.bypass_count).toBe(4100);
});

serverTest('a fold that meets a later fold fails nothing', async () => {
  const database = await withLamps(3);
  await database.query(flipAll);
  const { tx } = await inTransaction(database);
  await tx.query('set transaction isolation level repeatable read; select 1');
  await database.query('select statewall.fold_tallies()');
  await tx.query('select statewall.fold_tallies(); commit');
  expect((await database.client.stats()).lamp.bypass_count).toBe(3);
});

serverTest('a transaction holds no lock in shared memory for each row', async () => {
  const database = await withLamps(0);
  const { tx } = await inTransaction(database);
  const locksAfter = async (first: number, count: number) => {
    const ids = Array.from({ length: count }, (_, index) => first + index);
    for (const id of ids) await database.client.create(lamp, { id }, { tx, idempotencyKey: `k${id}` });
    for (const id of ids) await database.client.transition(lamp, id, 'flip', { tx, idempotencyKey: 'k' });
    await database.client.transitionMany(lamp, ids, 'dim', { tx });
    await database.client.transitionMany(lamp, ids, 'flip', { tx });
    return (await tx.query('select from pg_locks where pid = pg_backend_pid()')).rowCount;
  };
  const few = await locksAfter(1, 10);
  expect(await locksAfter(100, 50)).toBeLessThan(few + 10);
  await tx.query('commit');
  await database.client.flush();
});

serverTest('a rejected batch gets its input back once, and a rollback loses none of it', async () => {
  const database = await withLamps(40);
  const { tx } = await inTransaction(database);
  let bytes = 0;
  const counting = {
    async query(text, values) {
      const result = await tx.query(text, values);
      bytes += JSON.stringify(result.rows).length;
      return result;
    },
  };
  const [ids, input] = [Array.from({ length: 40 }, (_, index) => 40 - index), { text: 'x'.repeat(100_000) }];
  await database.client.transitionMany(lamp, ids, 'label', { tx: counting, input, context: { run: 1 } });
  expect(bytes).toBeLessThan(200_000);
  await tx.query('rollback');
  await database.client.flush();
  const logged =
    "select from statewall.history where outcome = 'rejected' and input = $1 and context = '{\"run\": 1}'";
  expect(await database.query(logged, [input])).toHaveLength(40);
});

serverTest('stateAt, audit and the history tool read little of a long history', async () => {
  const database = await withLamps(1);
  await database.query(`insert into statewall.history
    select (jsonb_populate_record(h, jsonb_build_object('seq', nextval('statewall.history_seq'), 'kind', 'transition',
      'at', date_trunc('second', h.at) + step * interval '1 second', 'to_state', step))).*
    from statewall.history h, generate_series(1, 5000) step`);
  await database.query('analyze statewall.history');
  const [{ at: born }] = await database.query(
    "select date_trunc('second', min(at)) as at from statewall.history",
  );
  const { tx, reads } = await inTransaction(database);
  const client = database.client.with({ tx });
  const stateAfter = (milliseconds: number) =>
    client.stateAt(lamp, 1, new Date(born.getTime() + milliseconds));
  for (const [milliseconds, state] of [
    [-1, undefined],
    [999, 'off'],
    [1000, '1'],
    [2_499_999, '2499'],
    [9e12, '5000'],
  ]) {
    const read = await reads('history', async () => expect(await stateAfter(milliseconds)).toBe(state));
    expect(read).toBeLessThan(50);
  }

  const page = await reads('history', () => client.audit({ machine: lamp, id: 1, limit: 10 }));
  expect(page).toBeLessThan(50);

  const tools = createTools(client, { actor: { type: 'agent', id: 'bot' }, scope: 'all' });
  const read = await reads('history', async () => {
    const answer = await tools.find(({ name }) => name === 'get_lamp_history').execute({ lamp_id: '1' });
    expect(answer).toMatchObject({ earlier: 500, moreEarlier: true });
    expect([answer.entries[0].to, answer.entries.at(-1).to]).toEqual(['4951', '5000']);
  });
  expect(read).toBeLessThan(600);
});

serverTest("a poll reads none of the due timers of another service's machine or event", async () => {
  const database = await withLamps(3);
  await database.query(flipAll);
  await database.query(`insert into statewall.timers (machine, entity_id, after, state, event, due_at)
    select machine, id, '1s', 'on', event, now() from generate_series(1000, 3000) id, (values ('other', 'dim'), ('lamp', 'new')) t (machine, event)`);
  await setClockAhead(database, '2h');
  const { tx } = await inTransaction(database);
  const before = await rowsRead(tx, 'timers');
  const own = `'{"lamp": ["dim"]}'`;
  const { rows } = await tx.query(`select statewall.claim_timer(${own}, '-infinity', 'infinity') as one,
    statewall.claim_timers(${own}, ${own}, '-infinity', 'infinity', 100) -> 'timers' as rest`);
  expect(rows).toMatchObject([{ one: { timer: { event: 'dim' } }, rest: { length: 2 } }]);
  expect((await rowsRead(tx, 'timers')) - before).toBeLessThan(50);
});

test('timers fire many to a transaction, and one that is rejected, leased or throws is only itself', async () => {
  const database = await withLamps(
    200,
    `create function own() returns trigger language plpgsql as $$
    begin if new.id = 190 and new.status = 'dim' then raise 'It is broken.'; end if; return new; end $$;
    create trigger own before update on lamps for each row execute function own()`,
  );
  await database.query(`update lamps set watts = 0 where id = 10`);
  await database.client.transitionMany(
    lamp,
    Array.from({ length: 200 }, (_, index) => index + 1),
    'flip',
  );
  await database.client.acquireLease(lamp, 11, { owner: 'van', duration: '1d' });
  await setClockAhead(database, '2h');
  const [rejected, errors] = [[], []];
  const worker = createWorker({
    db: database.db,
    machines: [lamp],
    onRejection: ({ code }, { id }) => rejected.push(`${id} ${code}`),
    onError: ({ message }) => errors.push(message),
  });
  expect(await worker.fireTimers()).toEqual({ fired: 197, rejected: 1, postponed: 2 });
  expect(rejected.sort()).toEqual(['10 precondition_failed', '11 leased']);
  expect(errors).toEqual([expect.stringContaining('lamp 190')]);
  const [fired] =
    await database.query(`select count(distinct transaction)::integer as transactions, count(*)::integer as entries
    from statewall.history where via = 'timer' and context = '{"after": "1h"}'`);
  expect(fired.entries).toBe(199);
  expect(fired.transactions).toBeLessThan(70);
});

test('timers of one batch fire in the order of their times, and not if an earlier one has stopped them', async () => {
  const database = await withLamps(
    120,
    `create function own() returns trigger language plpgsql as $$ begin
      if new.id = 100 and new.status = 'dim' then
        update lamps set status = 'off' where id in (30, 9);
        update lamps set status = 'on' where id = 9;
      end if;
      return null;
    end $$;
    create trigger own after update on lamps for each row execute function own()`,
  );
  for (const id of [1, 8, 100, 30, 9, 20, 110]) await database.client.transition(lamp, id, 'flip');
  await setClockAhead(database, '2h');
  expect(await createWorker({ db: database.db, machines: [lamp] }).fireTimers()).toEqual({
    fired: 5,
    rejected: 0,
    postponed: 0,
  });
  const fired = await database.query(
    "select entity_id from statewall.history where via = 'timer' order by seq",
  );
  expect(fired.map(({ entity_id }) => Number(entity_id))).toEqual([1, 8, 100, 20, 110]);
});

serverTest(
  'with the optional indexes, a rare actor or via, and a state behind many rejections, read few entries',
  async () => {
    const database = await withLamps(1);
    const { client, query } = database;
    await client.transition(lamp, 1, 'flip', { actor: { type: 'user', id: 'rare' }, via: 'tool' });
    await query('insert into lamps (id) select generate_series(2, 400)');
    await client.transition(lamp, 1, 'label', { actor: { type: 'user', id: 'busy' }, input: { text: '' } });
    await query(`insert into statewall.history select (jsonb_populate_record(h, jsonb_build_object('seq', seq + n, 'at', clock_timestamp()))).*
    from statewall.history h, generate_series(1, 1000) n where outcome = 'rejected'`);
    for (const statement of [...optionalIndexes, 'analyze']) await query(statement);
    const { tx, reads } = await inTransaction(database);
    const found = [];
    const read = async () => {
      for (const filter of [{ actor: { type: 'user', id: 'rare' } }, { via: 'direct', limit: 2 }])
        found.push((await client.audit({ ...filter, tx })).entries.length);
      found.push(await client.stateAt(lamp, 1, new Date(Date.now() + 1000), { tx }));
    };
    expect(await reads('history', read)).toBeLessThan(20);
    expect(found).toEqual([1, 2, 'on']);
    expect(await status({ db: database.db, config: { machines: [lamp] } })).toMatchObject({ ok: true });
  },
);
