import { randomUUID } from 'node:crypto';
import { defineMachine } from 'statewall';
import { generateMigration } from 'statewall/codegen';
import { baseline, createClient, migrate } from 'statewall/postgres';
import { expect, test } from 'vitest';
import {
  connectionFor,
  freshDatabase,
  poolFor,
  serverTest,
  waitForBlocked,
} from '../../../test/support/database.js';
import { sharedRoles } from '../../../test/support/roles.js';

const { owner } = sharedRoles('owner');

const orderWith = (changes = {}) =>
  defineMachine({
    name: 'order',
    table: 'orders',
    initial: 'open',
    states: { open: { after: { '1d': 'close' } }, held: { after: { '1d': 'close' } }, closed: {} },
    events: {
      close: { from: ['open', 'held'], to: 'closed', emit: 'closed' },
      hold: { from: 'open', to: 'held' },
      remind: { from: 'open', to: 'open' },
    },
    ...changes,
  });
const order = orderWith();
const first = generateMigration({ machines: [order] });

// A page holds about seven of these rows, so a few hundred take several batches.
const orders = (count) => `
  create table orders (id integer primary key, status text, filler text default repeat('x', 1000));
  insert into orders select n, 'open' from generate_series(1, ${count}) n;`;

/** The triggers are in, as after another migration tool, and the baseline is not. */
async function installed(setup) {
  const database = await freshDatabase({ setup });
  await database.query(first.sql);
  return database;
}

const story = async ({ query }, id) =>
  (
    await query(
      `select kind || ' ' || coalesce(to_state, '-') as step from statewall.history
       where entity_id = $1 and outcome = 'applied' order by seq`,
      [String(id)],
    )
  ).map(({ step }) => step);
const baselines = async ({ query }) =>
  (await query("select count(*)::int from statewall.history where kind = 'baseline'"))[0].count;
const isComplete = async ({ query }) =>
  (await query("select statewall.baseline_complete('order') as is"))[0].is;
const stopAfterOneBatch = ({ db }) =>
  expect(
    baseline({
      db,
      onBaseline() {
        throw new Error('stopped');
      },
    }),
  ).rejects.toThrow('stopped');

test('migrate gives every row a baseline, whatever its state, and starts timers from it', async () => {
  const database = await freshDatabase({
    machines: [order],
    setup: `${orders(1)} insert into orders values (2, 'closed'), (3, null), (4, 'lost');`,
  });
  expect(await database.client.history(order, 1)).toMatchObject([
    { kind: 'baseline', via: 'baseline', outcome: 'applied', from: null, to: 'open', bypass: false },
  ]);
  expect(await Promise.all([2, 3, 4].map((id) => story(database, id)))).toEqual([
    ['baseline closed'],
    ['baseline -'],
    ['baseline lost'],
  ]);
  expect(
    await database.query(`select entity_id, event, extract(epoch from due_at - at)::int as seconds
      from statewall.timers join (select entity_id, at from statewall.history) h using (entity_id)`),
  ).toEqual([{ entity_id: '1', event: 'close', seconds: 86_400 }]);
  expect(await database.query('select from statewall.outbox')).toEqual([]);
  expect(await isComplete(database)).toBe(true);
});

test('a row that was written before its batch starts from the state that it had at the install', async () => {
  const database = await installed(orders(6));
  const client = createClient({ db: database.db, machines: [order] });
  await client.transitionOrThrow(order, 1, 'close');
  await database.query('delete from orders where id in (2, 3)');
  await database.query("insert into orders values (3, 'open'), (7, 'open'), (8, 'open')");
  await database.query('delete from orders where id = 8');
  await client.transitionOrThrow(order, 4, 'remind');
  expect(await client.transition(order, 5, 'hold', { expectedVersion: 'stale' })).toMatchObject({
    ok: false,
  });
  expect(await isComplete(database)).toBe(false);

  expect(await baseline({ db: database.db })).toEqual([{ machine: 'order', entries: 6, complete: true }]);
  expect(await Promise.all([1, 2, 3, 4, 5, 7, 8].map((id) => story(database, id)))).toEqual([
    ['baseline open', 'transition closed'],
    ['baseline open', 'deletion -'],
    ['baseline open', 'deletion -', 'creation open'],
    ['baseline open', 'transition open'],
    ['baseline open'],
    ['creation open'],
    ['creation open', 'deletion -'],
  ]);
  expect(
    await database.query("select string_agg(entity_id, '' order by entity_id) as ids from statewall.timers"),
  ).toEqual([{ ids: '34567' }]);
  const times = (await client.history(order, 1)).map(({ at }) => at.getTime());
  expect(times).toEqual(times.toSorted());
});

test('migrate resumes a baseline that was stopped, and finds rows that have moved to pages it has read', async () => {
  const database = await installed(orders(600));
  await stopAfterOneBatch(database);
  const written = await baselines(database);
  expect(written).toBeGreaterThan(0);
  expect(written).toBeLessThan(600);
  expect(await isComplete(database)).toBe(false);

  await database.query("update orders set filler = ''");
  await database.query('vacuum full orders');
  expect(await migrate({ db: database.db, migrations: [first] })).toEqual([]);
  expect(await baselines(database)).toBe(600);
  expect(await baseline({ db: database.db })).toEqual([]);
});

test('an empty table needs no second step', async () => {
  expect(await isComplete(await installed(orders(0)))).toBe(true);
});

test('it says so when the migrations are not applied', async () => {
  await expect(baseline({ db: (await freshDatabase({})).db })).rejects.toThrow('Apply its migrations first');
});

const uuid = randomUUID();
test.each([
  ['a uuid', 'id uuid primary key', `('${uuid}', 'open')`, 'id', uuid],
  [
    'text with a collation',
    'id text collate "POSIX" primary key',
    `('it''s 100%', 'open')`,
    'id',
    "it's 100%",
  ],
  ['a bigint', 'id bigint primary key', "(9007199254740993, 'open')", 'id', '9007199254740993'],
  ['two columns', 'a text, b int, primary key (a, b)', `('x"', 2, 'open')`, ['a', 'b'], { a: 'x"', b: 2 }],
  ['no index, twins and NULLs', 'id int', "(1, 'open'), (1, 'open'), (null, 'open')", 'id', 1],
])('a key with %s', async (_, columns, rows, key, id) => {
  const machine = orderWith({ key });
  const { client } = await freshDatabase({
    schema: 'Life cycle',
    machines: [machine],
    setup: `create table orders (${columns}, status text); insert into orders values ${rows}`,
  });
  expect(await client.history(machine, id)).toMatchObject([{ kind: 'baseline', to: 'open' }]);
});

test('a partitioned table, with a row that changes partition halfway', async () => {
  const database = await installed(`
    create table orders (id integer, status text, filler text default repeat('x', 1000)) partition by list (status);
    create table open_orders partition of orders for values in ('open');
    create table other_orders partition of orders default;
    insert into orders select n, case when n % 2 = 0 then 'open' else 'held' end from generate_series(1, 600) n;`);
  await stopAfterOneBatch(database);
  await database.query("update orders set status = 'closed' where id = 600");
  await baseline({ db: database.db });
  expect(await baselines(database)).toBe(600);
  expect(await story(database, 600)).toEqual(['baseline open', 'transition closed']);
});

test('a changed machine keeps its baseline; one that is removed and added again gets a new one', async () => {
  const database = await freshDatabase({ setup: orders(2) });
  const migrations = [];
  const migrateTo = (...machines) => {
    migrations.push(generateMigration({ machines }, migrations.at(-1)?.snapshot));
    return migrate({ db: database.db, migrations });
  };
  await migrateTo(order);
  await migrateTo(orderWith({ mode: 'strict' }));
  await migrateTo();
  await database.query("update orders set status = 'closed' where id = 1");
  await migrateTo(order);
  expect(await story(database, 1)).toEqual(['baseline open', 'baseline closed']);
  expect(await database.query('select entity_id from statewall.timers')).toEqual([{ entity_id: '2' }]);
});

test('a state that is renamed before the baseline is written keeps its old name in it', async () => {
  const database = await installed(orders(1));
  const renamed = orderWith({ initial: 'new', states: { new: {} }, events: {}, moved: { open: 'new' } });
  await migrate({
    db: database.db,
    migrations: [first, generateMigration({ machines: [renamed] }, first.snapshot)],
  });
  expect(await story(database, 1)).toEqual(['baseline open', 'transition new']);
});

serverTest('a runner that is killed in a batch loses only that batch', async () => {
  const database = await installed(orders(200));
  await stopAfterOneBatch(database);
  const written = await baselines(database);
  const runner = await connectionFor(database);
  await runner.query("begin; select statewall.continue_baseline('order')");
  await database.query('select pg_terminate_backend($1)', [runner.processID]);
  expect(await baselines(database)).toBe(written);
  expect(await baseline({ db: database.db })).toEqual([{ machine: 'order', entries: 200, complete: true }]);
  expect(await baselines(database)).toBe(200);
});

serverTest('two runners share the work', async () => {
  const database = await installed(orders(2000));
  const db = poolFor(database, { options: '-c default_transaction_isolation=serializable' });
  await Promise.all([baseline({ db }), baseline({ db })]);
  expect(await baselines(database)).toBe(2000);
  expect(await database.query('select entries::int from statewall.baselines')).toEqual([{ entries: 2000 }]);
});

serverTest('it waits for no open write, and an open batch holds up no writer', async () => {
  const database = await installed(orders(3));
  const [writer, runner] = [await connectionFor(database), await connectionFor(database)];
  await writer.query("set lock_timeout = '1s'; begin; update orders set status = 'closed' where id = 1");
  await runner.query("set lock_timeout = '1s'; begin; select statewall.continue_baseline('order')");
  await writer.query(
    "update orders set status = 'closed' where id = 2; delete from orders where id = 3; commit",
  );
  await runner.query('commit');
  await baseline({ db: database.db });
  expect(await Promise.all([1, 2, 3].map((id) => story(database, id)))).toEqual([
    ['baseline open', 'transition closed'],
    ['baseline open', 'transition closed'],
    ['baseline open', 'deletion -'],
  ]);
  expect(await database.query('select entity_id from statewall.timers')).toEqual([]);
});

serverTest('a writer whose timer meets one of an open batch succeeds, and its timer counts', async () => {
  const database = await installed(orders(1));
  const runner = await connectionFor(database);
  await runner.query("begin; select statewall.continue_baseline('order')");
  const write = database.query("update orders set status = 'held'");
  await waitForBlocked(database);
  await runner.query('commit');
  await write;
  expect(await database.query('select state from statewall.timers')).toEqual([{ state: 'held' }]);
});

serverTest('a batch that meets the open timer of a writer gives way and tries again', async () => {
  const database = await installed(orders(2));
  const writer = await connectionFor(database);
  await writer.query("begin; update orders set status = 'held' where id = 2");
  const run = baseline({ db: database.db });
  await waitForBlocked(database);
  await writer.query("update orders set status = 'held' where id = 1; commit");
  await run;
  expect(await baselines(database)).toBe(2);
  expect(await database.query('select state from statewall.timers')).toEqual([
    { state: 'held' },
    { state: 'held' },
  ]);
});

serverTest('rows hidden from the owner stop it, with a fix that works', async () => {
  const database = await freshDatabase({
    setup: `${orders(4)}
      alter table orders owner to ${owner}, enable row level security, force row level security;
      create policy tenant on orders using (id = 1);`,
  });
  await database.query(`grant create on database ${new URL(database.url).pathname.slice(1)} to ${owner}`);
  const db = poolFor(database, { options: `-c role=${owner}` });

  const error = await migrate({ db, migrations: [first] }).catch((error) => error);
  expect(error.message).toContain('row-level security hides rows of orders');
  expect(await isComplete(database)).toBe(false);
  await db.query(error.hint.match(/create policy.*/)[0]);
  await migrate({ db, migrations: [first] });
  expect(await baselines(database)).toBe(4);
});
