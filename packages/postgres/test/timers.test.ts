import { createClient, createWorker } from 'statewall/postgres';
import { beforeEach, expect, test } from 'vitest';
import { orderMachine, orderTables } from '../../../test/fixtures/order.js';
import {
  connectionFor,
  freshDatabase,
  poolFor,
  serverTest,
  sharedDatabase,
  waitForBlocked,
} from '../../../test/support/database.js';
import { rowsRead } from '../../../test/support/rows-read.js';
import { setClockAhead } from '../../../test/support/time.js';
import { detached } from '../src/database/ambient-transaction.js';

let guard = (_step): unknown => true;
const states = { open: { after: { '1d': 'note', '14d': 'expire' } } };
const expire = {
  from: 'open',
  to: 'closed',
  actors: ['system'],
  when: { small: { message: 'It is large.', check: (eb) => eb('total', '<', 100) } },
};
const steps = {
  guards: { allowed: (step) => guard(step) },
  write: ({ db, row }) => db.insertInto('effects').values({ note: row.id }).execute(),
};
const order = orderMachine({ states, events: { expire: { ...expire, ...steps } } });

const database = sharedDatabase({ machines: [order], setup: orderTables });
beforeEach(async () => {
  guard = () => true;
  for (const table of ['orders', 'effects', 'statewall.history'])
    await database.query(`delete from ${table}`);
  await setClockAhead(database, '0s');
});

const workerWith = (options = {}) =>
  createWorker({ db: database.db, machines: [order], onError() {}, ...options });
const counts = (given) => ({ fired: 0, rejected: 0, postponed: 0, ...given });
const statuses = async () =>
  (await database.query('select status from orders order by id')).map(({ status }) => status);

/** Orders whose reminder has been sent, and whose `expire` is due. */
async function overdue(count) {
  await database.query('insert into orders (id) select generate_series(1, $1::integer)', [count]);
  await setClockAhead(database, '2d');
  await workerWith().fireTimers();
  await setClockAhead(database, '15d');
}

test('timers fire once, when due and in order, through the function', async () => {
  await database.client.create(order, { id: 1 });
  await setClockAhead(database, '23h');
  expect(await workerWith().fireTimers()).toEqual(counts({}));
  await setClockAhead(database, '15d');
  expect(await workerWith().fireTimers()).toEqual(counts({ fired: 2 }));
  expect((await database.client.history(order, 1)).slice(1)).toMatchObject([
    { event: 'note', via: 'timer', context: { after: '1d' } },
    { event: 'expire', via: 'timer', actor: { type: 'system', id: 'timer' }, to: 'closed' },
  ]);
  expect(await database.query('select note from effects')).toEqual([{ note: '1' }]);
  expect(await database.query('select from statewall.timers')).toEqual([]);
});

test('leaving the state cancels a timer, coming back starts it anew, and staying does neither', async () => {
  await overdue(4);
  await database.query("update orders set status = 'held' where id <= 2");
  await database.client.transition(order, 2, 'resume');
  await database.query('delete from orders where id = 3');
  await database.client.transition(order, 4, 'note');
  expect(await workerWith().fireTimers()).toEqual(counts({ fired: 1 }));
  expect(await statuses()).toEqual(['held', 'open', 'closed']);
});

test("a timer that the event's rules reject is logged once, and is over", async () => {
  await overdue(2);
  await database.query('update orders set total = 500 where id = 1');
  guard = () => 'Not yet.';
  expect(await workerWith().fireTimers()).toEqual(counts({ rejected: 2 }));
  await setClockAhead(database, '100d');
  expect(await workerWith().fireTimers()).toEqual(counts({}));
  expect(
    await database.query(
      "select via, failed from statewall.history where outcome = 'rejected' order by entity_id",
    ),
  ).toEqual([
    { via: 'timer', failed: ['small'] },
    { via: 'timer', failed: ['allowed'] },
  ]);
});

test('a lease or a throwing guard postpones its own timer, and no other', async () => {
  await overdue(3);
  await database.client.acquireLease(order, 1, { owner: 'billing', duration: '1h' });
  guard = ({ row }) => row.id !== 2 || Promise.reject(new Error('No answer.'));
  await database.query('update statewall.timers set failures = 30');
  const errors = [];
  const worker = workerWith({ onError: ({ message }) => errors.push(message) });
  expect(await worker.fireTimers()).toEqual(counts({ fired: 1, postponed: 2 }));
  expect(await worker.fireTimers()).toEqual(counts({}));
  expect(errors).toEqual(['The timer for expire of order 2 failed: No answer.']);
  expect((await worker.stuck()).timers).toMatchObject([
    { entityId: '1', failures: 31, lastError: expect.stringContaining('holds a lease') },
    { entityId: '2', failures: 31, lastError: 'No answer.' },
  ]);

  guard = () => true;
  expect(await worker.retry()).toBe(2);
  expect(await worker.fireTimers()).toEqual(counts({ fired: 1, postponed: 1 }));
  await setClockAhead(database, '16d');
  await worker.fireTimers();
  expect(await statuses()).toEqual(['closed', 'closed', 'closed']);
});

test('a worker with other code leaves the timers that it cannot fire', async () => {
  await overdue(1);
  const before = await database.query('select * from statewall.timers order by after');
  const ahead = orderMachine({ states, events: { expire: { ...expire, ...steps, when: {} } } });
  for (const machine of [
    orderMachine(),
    orderMachine({ states, events: { expire } }),
    ahead,
    orderMachine({ name: 'other' }),
  ])
    expect(await workerWith({ machines: [machine] }).fireTimers()).toEqual(counts({}));
  expect(await database.query('select * from statewall.timers order by after')).toEqual(before);
  expect(await workerWith().fireTimers()).toEqual(counts({ fired: 1 }));
});

test('a row that changed while the triggers were off loses its timer', async () => {
  await overdue(2);
  await database.query(`do $$ begin set local session_replication_role = replica;
    delete from orders where id = 1; update orders set status = 'held'; end $$`);
  expect(await workerWith().fireTimers()).toEqual(counts({}));
  expect(await database.query('delete from statewall.timers returning due_at')).toEqual(
    Array(4).fill({ due_at: null }),
  );
});

test('a composite key, in another schema', async () => {
  const machines = [orderMachine({ key: ['tenant', 'id'], states: { open: { after: { '1h': 'close' } } } })];
  const other = await freshDatabase({ machines, schema: 'Life cycle', setup: orderTables });
  await other.client.create(machines[0], { id: 1, tenant: 'o"dd' });
  await setClockAhead(other, '2h', '"Life cycle"');
  const worker = createWorker({ db: other.db, machines, schema: 'Life cycle', handler() {} });
  expect(await worker.fireTimers()).toEqual(counts({ fired: 1 }));
  expect(await worker.relay()).toEqual({ delivered: 3, failed: 0 });
});

serverTest('four workers fire each timer once', async () => {
  await database.query('insert into orders (id) select generate_series(1, 60)');
  await setClockAhead(database, '15d');
  const worker = workerWith({ db: poolFor(database) });
  await Promise.all([1, 2, 3, 4].map(() => worker.fireTimers()));
  await worker.fireTimers();
  expect(
    await database.query(`select events, count(*)::integer from (select array_agg(event order by seq) as events
      from statewall.history where via = 'timer' group by entity_id) fired group by events`),
  ).toEqual([{ events: ['note', 'expire'], count: 60 }]);
});

serverTest('a locked row holds up no other timer, and its writer can still cancel its own', async () => {
  await overdue(2);
  const tx = await connectionFor(database);
  await tx.query('begin; select from orders where id = 1 for update');
  expect(await workerWith().fireTimers()).toEqual(counts({ fired: 1 }));
  await database.client.transitionOrThrow(order, 1, 'hold', { tx });
  await tx.query('commit');
  expect(await workerWith().fireTimers()).toEqual(counts({}));
  expect(await statuses()).toEqual(['held', 'closed']);
});

serverTest('a call that meets a firing timer waits for it', async () => {
  await overdue(1);
  const client = createClient({ db: poolFor(database), machines: [order], lockTimeout: '1m', retries: 0 });
  let call: unknown;
  guard = async () => {
    call = detached(() => client.transition(order, 1, 'hold'));
    await waitForBlocked(database);
    return true;
  };
  expect(await workerWith({ retries: 0 }).fireTimers()).toEqual(counts({ fired: 1 }));
  expect(await call).toMatchObject({ code: 'illegal_transition', state: 'closed' });
});

serverTest('a claim reads as few timers from a large backlog as from a small one', async () => {
  await overdue(20);
  await database.query('vacuum full analyze statewall.timers');
  const tx = await connectionFor(database);
  const claim = `select statewall.claim_timer('{"order": ["expire"]}', '-infinity', 'infinity') -> 'timer' as timer`;
  for (let count = 0; count < 8; count++) await tx.query(claim); // Plans for a tiny table are cached now.
  await database.query(`insert into statewall.timers
    select 'order', n, '14d', 'open', 'expire', now() + '1 year' from generate_series(100, 20000) n`);
  await tx.query('begin');
  const before = await rowsRead(tx, 'timers');
  expect((await tx.query(claim)).rows).toMatchObject([{ timer: { event: 'expire' } }]);
  expect((await rowsRead(tx, 'timers')) - before).toBeLessThan(100);
  await tx.query('rollback; delete from statewall.timers');
});
