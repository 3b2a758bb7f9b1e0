import { join } from 'node:path';
import { defineMachine } from 'statewall';
import { generateMigration } from 'statewall/codegen';
import { createClient, migrate } from 'statewall/postgres';
import { expect } from 'vitest';
import { invoice, invoiceTables } from './fixtures/invoice.js';
import { run, userProject } from './support/cli.js';
import { freshDatabase, poolFor, serverTest } from './support/database.js';
import { postgresProgram } from './support/private-server.js';
import { loggedInAs, sharedRoles } from './support/roles.js';

const { owner, app } = sharedRoles('owner', 'app');
const actor = { type: 'user', id: 'u_1' };

const parcelWith = (changes = {}) =>
  defineMachine({
    name: 'parcel',
    table: 'post.parcels',
    initial: 'packed',
    states: { packed: {}, sent: { requires: ['carrier'] }, lost: {} },
    events: { send: { from: 'packed', to: 'sent', set: () => ({ carrier: 'rail' }) } },
    deletable: ['packed'],
    ...changes,
  });
const parcel = parcelWith();
const machines = [invoice, parcel];
const first = generateMigration({ machines, grantTo: app });

const tables = `${invoiceTables}
  create schema post;
  create type post.stage as enum ('packed', 'sent', 'lost');
  create table post.parcels (id integer, status post.stage default 'packed', carrier text) partition by list (status);
  create table post.waiting partition of post.parcels for values in ('packed');
  create table post.gone partition of post.parcels default;
  alter table invoices enable row level security;
  create policy own on invoices using (customer_id = 1);
  grant usage on schema post to ${app};
  grant all on all tables in schema public, post to ${app};
  grant all on all sequences in schema public to ${app};
  insert into invoices (amount, purchase_order_id, customer_id) values (10, 1, 1), (10, 2, 1), (10, 3, 2), (5000, 4, 1);
  insert into post.parcels (id) values (1), (2), (3);`;

/** A database that belongs to a role with no special rights. */
async function ownedDatabase() {
  const database = await freshDatabase({});
  await database.query(`alter database ${new URL(database.url).pathname.slice(1)} owner to ${owner}`);
  const asApp = poolFor(loggedInAs(app, database));
  const asOwner = poolFor(loggedInAs(owner, database));
  return { ...database, asOwner, asApp, client: createClient({ db: asApp, machines }) };
}

async function contents({ query }) {
  const tables = await query("select tablename from pg_tables where schemaname = 'statewall' order by 1");
  return Promise.all(
    tables.map(({ tablename }) =>
      query(`select '${tablename}' as table, t::text from statewall.${tablename} t order by 2`),
    ),
  );
}

serverTest.for([
  { format: 'plain', restore: (file) => ['psql', '-X', '-v', 'ON_ERROR_STOP=1', '-f', file] },
  { format: 'custom', restore: (file) => ['pg_restore', '--exit-on-error', '--jobs=2', file] },
])('a dump in $format format restores everything', async ({ format, restore }) => {
  const source = await ownedDatabase();
  await source.asOwner.query(tables);
  await migrate({ db: source.asOwner, migrations: [first] });
  await source.client.transitionOrThrow(invoice, 1, 'approve', { actor, idempotencyKey: 'k' });
  await source.client.transitionOrThrow(parcel, 1, 'send');
  const asAgent = { actor: { type: 'agent', id: 'bot' } };
  expect(await source.client.transition(invoice, 4, 'approve', asAgent)).toMatchObject({
    code: 'approval_required',
  });

  const copy = await ownedDatabase();
  const { folder } = userProject();
  const file = join(folder, 'dump');
  for (const [database, program, ...args] of [
    [source, 'pg_dump', `--format=${format}`, `--file=${file}`],
    [copy, ...restore(file)],
  ]) {
    const done = await run(
      postgresProgram(program),
      [`--dbname=${loggedInAs(owner, database).url}`, ...args],
      folder,
    );
    expect(done).toMatchObject({ code: 0, stderr: '' });
  }
  expect(await contents(copy)).toEqual(await contents(source));
  expect(await copy.query('select * from statewall.drift()')).toEqual([]);

  const { client, asApp, asOwner } = copy;
  const { version } = await source.client.inspect(invoice, 2);
  expect(await client.preview(invoice, 2, 'expire', { expectedVersion: version })).toMatchObject({
    code: 'version_conflict',
  });
  expect(await client.transition(invoice, 1, 'approve', { actor, idempotencyKey: 'k' })).toMatchObject({
    replayed: true,
  });
  await client.transitionOrThrow(invoice, 1, 'pay');
  await client.transitionOrThrow(parcel, 2, 'send');
  const story = async (machine, id) => (await client.history(machine, id)).map(({ to }) => to);
  expect(await story(invoice, 1)).toEqual(['pending', 'approved', 'paid']);
  expect(await story(parcel, 2)).toEqual(['packed', 'sent']);
  expect(await story(invoice, 3)).toEqual([]);

  for (const [statement, code] of [
    ["update invoices set status = 'pending' where id = 1", 'SW001'],
    ['update invoices set amount = 1 where id = 1', 'SW001'],
    ['update invoices set paid_at = null where id = 1', '23514'],
    ['insert into invoices (amount, purchase_order_id) values (1, 2)', '23505'],
    ["update post.parcels set status = 'lost' where id = 3", 'SW001'],
    ['truncate post.gone', 'SW001'],
    ['delete from statewall.history', '42501'],
    ["select statewall.privileged_import(null::invoices, 'invoice', '[]')", '42501'],
  ]) {
    await expect(asApp.query(statement), statement).rejects.toMatchObject({ code });
  }

  const next = generateMigration(
    { machines: [invoice, parcelWith({ mode: 'strict' })], grantTo: app },
    first.snapshot,
  );
  expect(await migrate({ db: asOwner, migrations: [first, next] })).toEqual([next.name]);
});
