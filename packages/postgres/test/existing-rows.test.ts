import { defineMachine } from 'statewall';
import { generateMigration } from 'statewall/codegen';
import { baseline, migrate, status } from 'statewall/postgres';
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
    states: { open: { forbids: ['receipt'] }, paid: { requires: ['receipt'] } },
    events: { pay: { from: 'open', to: 'paid' } },
    unique: { one_per_cart: { columns: ['cart'], in: ['open'] } },
    ...changes,
  });
const observing = generateMigration({ machines: [orderWith({ mode: 'observe' })] });
const enforcing = generateMigration({ machines: [orderWith()] }, observing.snapshot);

const columns = '(id integer, status text, receipt text, cart integer, primary key (id))';
const table = `create table orders ${columns};`;
const partitioned = `create table orders ${columns} partition by hash (id);
  create table orders_0 partition of orders for values with (modulus 2, remainder 0);
  create table orders_1 partition of orders for values with (modulus 2, remainder 1);`;
const goodRows =
  "insert into orders values (1, 'open'), (2, 'open'), (3, 'paid'); update orders set receipt = 'r' where id = 3;";
const badRows = `
  insert into orders select n, 'paid' from generate_series(8, 14) n;
  insert into orders values (20, 'open', null, 5), (21, 'open', null, 5), (22, 'paid', 'r', 5);`;

const validity = async ({ query }) =>
  (
    await query(
      "select distinct convalidated from pg_constraint where starts_with(conname, 'statewall_order')",
    )
  ).map((row) => row.convalidated);

test('one error lists the rows of each rule, nothing is applied, and it goes through once they are corrected', async () => {
  const database = await freshDatabase({ setup: table + goodRows + badRows });
  const run = () => migrate({ db: database.db, migrations: [observing, enforcing] });
  await expect(run()).rejects.toMatchObject({
    code: 'SW002',
    message: `Rows of orders break rules of the machine "order":
  requires:receipt, 7 rows (8, 9, 10, 11, 12, ...): "receipt" must be set when it is "paid".
  one_per_cart, 2 rows (20, 21): another order with the same cart is "open" (one_per_cart).`,
  });
  expect(await database.query("select definition ->> 'mode' as mode from statewall.machines")).toEqual([
    { mode: 'observe' },
  ]);
  expect(await validity(database)).toEqual([]);

  await database.query('delete from orders where id between 8 and 20');
  expect(await run()).toEqual([enforcing.name]);
  expect(await validity(database)).toEqual([true]);
});

test('a changed rule is checked, and so are rows that move under one', async () => {
  const states = { open: {}, held: {}, paid: { requires: ['receipt'] } };
  const first = generateMigration({ machines: [orderWith({ states })] });
  const { db } = await freshDatabase({ setup: `${table} insert into orders values (1, 'held')` });
  const next = (changes) =>
    migrate({
      db,
      migrations: [first, generateMigration({ machines: [orderWith(changes)] }, first.snapshot)],
    });
  await expect(next({ states: { ...states, held: states.paid } })).rejects.toThrow(
    'requires:receipt, 1 row (1)',
  );
  await expect(next({ states: { open: {}, paid: states.paid }, moved: { held: 'paid' } })).rejects.toThrow(
    'requires:receipt, 1 row (1)',
  );
});

test('a missing column is still reported as such', async () => {
  const setup =
    "create table orders (id int primary key, status text); insert into orders values (1, 'paid')";
  await expect(freshDatabase({ setup, machines: [orderWith()] })).rejects.toThrow('has no column');
});

test.each([
  ['plain', table],
  ['partitioned', partitioned],
])('on a %s table a constraint holds at once, and is validated after the commit', async (_, tables) => {
  const database = await freshDatabase({ setup: tables + goodRows });
  const config = { machines: [orderWith({ unique: {} })] };
  const findings = async () =>
    (await status({ db: database.db, config })).findings.map(({ kind, problem }) => `${kind} ${problem}`);
  await database.query(generateMigration(config).sql);
  expect(await findings()).toEqual(['baseline pending', 'constraint pending', 'constraint pending']);
  expect(await validity(database)).toEqual([false]);
  await expect(database.query('update orders set receipt = null')).rejects.toMatchObject({ code: '23514' });
  await baseline({ db: database.db });
  expect(await validity(database)).toEqual([true]);
  expect(await findings()).toEqual([]);
});

serverTest('rows are checked before the table is locked', async () => {
  const database = await freshDatabase({ setup: table + badRows });
  await migrate({ db: database.db, migrations: [observing] });
  const writer = await connectionFor(database);
  await writer.query("begin; insert into orders values (1, 'open')");
  await expect(database.query(enforcing.sql)).rejects.toThrow('requires:receipt, 7 rows');
});

serverTest('a row that slips in between the check and the lock is named afterwards', async () => {
  const database = await freshDatabase({ setup: table + goodRows });
  await migrate({ db: database.db, migrations: [observing] });
  const writer = await connectionFor(database);
  await writer.query("begin; update orders set status = 'paid' where id = 2");
  const outcome = migrate({ db: database.db, migrations: [observing, enforcing] }).catch((error) => error);
  await waitForBlocked(database);
  await writer.query('commit');
  expect(await outcome).toMatchObject({
    message: expect.stringContaining('requires:receipt, 1 row (2)'),
    hint: expect.stringContaining('The migration is applied'),
  });
  await database.query("update orders set receipt = 'r' where id = 2");
  await baseline({ db: database.db });
  expect(await validity(database)).toEqual([true]);
});

serverTest('rows in no state are a warning; they can be edited, but not moved', async () => {
  const database = await freshDatabase({
    setup: `${table} insert into orders values (1, null), (2, 'lost')`,
  });
  const connection = await connectionFor(database);
  const notices = [];
  connection.on('notice', ({ message }) => notices.push(message));
  await connection.query(observing.sql);
  expect(notices).toEqual([]);
  await connection.query(enforcing.sql);
  expect(notices).toEqual([expect.stringMatching(/null_state, 1 row \(1\).*unknown_state, 1 row \(2\)/s)]);
  expect((await connection.query('update orders set cart = 1')).rowCount).toBe(2);
  await expect(connection.query("update orders set status = 'open' where id = 1")).rejects.toMatchObject({
    code: 'SW001',
  });
});

serverTest('rows that a forced policy hides from the owner are checked too', async () => {
  const database = await freshDatabase({
    setup: `${table + badRows}
      alter table orders owner to ${owner}, enable row level security, force row level security;`,
  });
  await database.query(`alter database ${new URL(database.url).pathname.slice(1)} owner to ${owner}`);
  const pool = poolFor(database, { options: `-c role=${owner}` });
  await pool.query(observing.sql);
  await expect(pool.query(enforcing.sql)).rejects.toThrow('requires:receipt, 7 rows');
  await database.query('delete from orders where id < 21');
  await pool.query(enforcing.sql);
  expect((await pool.query('select from orders')).rows).toEqual([]);
});
