import { generateMigration } from 'statewall/codegen';
import { createClient, migrate } from 'statewall/postgres';
import { expect } from 'vitest';
import { invoice, invoiceTables } from './fixtures/invoice.js';
import { freshDatabase, poolFor, serverTest } from './support/database.js';
import { behindPgBouncer, pgbouncer } from './support/pgbouncer.js';

const actor = { type: 'user', id: 'u_1' };
const migrations = [generateMigration({ machines: [invoice] })];

async function pooled(skip, backends) {
  skip(!pgbouncer && process.env.CI !== 'true', 'needs PgBouncer: sudo apt-get install pgbouncer');
  const direct = await freshDatabase({
    setup: `${invoiceTables}
      alter table payments add tenant text default current_setting('app.tenant', true);
      insert into invoices (amount, purchase_order_id) select 10, n from generate_series(1, 20) n;`,
  });
  const db = poolFor(await behindPgBouncer(direct, { backends }), { max: 8 });
  const applied = await Promise.all([migrate({ db, migrations }), migrate({ db, migrations })]);
  return { query: direct.query, db, applied, client: createClient({ db, machines: [invoice] }) };
}

serverTest('two migrators apply a migration once, with its baseline, and leave no lock', async ({ skip }) => {
  const { query, applied } = await pooled(skip, 3);
  expect(applied.flat()).toEqual([migrations[0].name]);
  expect(await query("select from statewall.history where kind = 'baseline'")).toHaveLength(20);
  expect(
    await query(`select from pg_locks l join pg_database d on d.oid = l.database
      where locktype = 'advisory' and datname = current_database()`),
  ).toEqual([]);
});

serverTest('racing calls with guards each keep their own actor and settings', async ({ skip }) => {
  const { query, client } = await pooled(skip, 3);
  const ids = Array.from({ length: 20 }, (_, index) => index + 1);
  await query("update invoices set vendor = 'blocked' where id = 20");
  const outcomes = await Promise.all(
    ids.map(async (id) => {
      const own = client.with({ actor: { type: 'user', id: `u_${id}` }, settings: { 'app.tenant': id } });
      await own.transitionOrThrow(invoice, id, 'approve');
      const pay = () => own.transition(invoice, id, 'pay', { idempotencyKey: 'once' });
      return (await Promise.all([pay(), pay()])).map((result) => result.code ?? result.replayed).sort();
    }),
  );
  expect(outcomes).toEqual([
    ...Array(19).fill([false, true]),
    ['precondition_failed', 'precondition_failed'],
  ]);
  expect(
    await query(
      'select tenant, approved_by from payments join invoices i on i.id = invoice_id order by i.id',
    ),
  ).toEqual(ids.slice(0, 19).map((id) => ({ tenant: `${id}`, approved_by: `u_${id}` })));
});

serverTest('the next user of a backend inherits nothing', async ({ skip }) => {
  const { db, client } = await pooled(skip, 1);
  const settings = async () => (await db.query('select name, setting from pg_settings order by name')).rows;
  const before = await settings();
  const own = client.with({ actor, settings: { 'app.tenant': 7, work_mem: '9MB' } });
  await own.transitionOrThrow(invoice, 1, 'approve');
  await own.transitionOrThrow(invoice, 1, 'pay');
  expect(await settings()).toEqual(before);
  expect((await db.query("select current_setting('app.tenant') as tenant")).rows).toEqual([{ tenant: '' }]);

  await expect(db.query("update invoices set status = 'pending' where id = 1")).rejects.toMatchObject({
    code: 'SW001',
  });
  await db.query("update invoices set status = 'EXPIRED' where id = 2");
  expect((await client.history(invoice, 2)).at(-1)).toMatchObject({ via: 'direct', actor: null });
});

serverTest('a rejection outlives its rollback, with one backend for all', async ({ skip }) => {
  const { db, client } = await pooled(skip, 1);
  const tx = await db.connect();
  await tx.query('begin');
  expect(await client.transition(invoice, 1, 'pay', { tx, actor })).toMatchObject({
    code: 'illegal_transition',
  });
  await tx.query('rollback');
  tx.release();
  await client.flush();
  expect((await client.history(invoice, 1)).map(({ outcome }) => outcome)).toEqual(['applied', 'rejected']);
});
