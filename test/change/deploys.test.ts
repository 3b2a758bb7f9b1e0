import { createClient } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { connectionFor, serverTest, waitForBlocked } from '../support/database.js';
import { evolving, order } from './support.js';

const finish = (rules) => order({ events: { finish: { from: 'paid', to: 'done', ...rules } } });
const small = { small: { message: 'It is too large.', check: (eb) => eb('total', '<', 5) } };

async function deployed(...machines) {
  const world = await evolving();
  for (const machine of machines) await world.apply(machine);
  await world.query("insert into orders (status) values ('open'), ('open')");
  const call = (machine, id, event) =>
    createClient({ db: world.db, machines: [machine] }).transition(machine, id, event);
  return { ...world, call };
}

test('new code works before its migration for each event that did not change', async () => {
  const { call, stored } = await deployed(order());
  const newer = order({
    events: { finish: { from: 'paid', to: 'done', when: small }, drop: { from: 'open', to: 'done' } },
  });
  expect(await call(newer, 1, 'pay')).toMatchObject({ ok: true });
  const mismatch = { code: 'definition_mismatch', message: expect.stringContaining('apply the migration') };
  expect(await call(newer, 1, 'finish')).toMatchObject(mismatch);
  expect(await call(newer, 2, 'drop')).toMatchObject(mismatch);
  expect(await stored()).toEqual(['paid', 'open']);
});

test('old code goes on working, under the newer SQL rules', async () => {
  const { call, query } = await deployed(order(), finish({ when: small }));
  expect(await call(order(), 1, 'pay')).toMatchObject({ ok: true });
  expect(await call(order(), 1, 'finish')).toMatchObject({ code: 'precondition_failed', failed: ['small'] });
  await query('update orders set total = 1');
  expect(await call(order(), 1, 'finish')).toMatchObject({ ok: true });
});

test('old code cannot skip a new guard', async () => {
  const { call, stored } = await deployed(order(), finish({ guards: { cleared: () => true } }));
  await call(order(), 1, 'pay');
  expect(await call(order(), 1, 'finish')).toMatchObject({
    code: 'definition_mismatch',
    message: expect.stringContaining('guard cleared'),
  });
  expect(await stored()).toEqual(['paid', 'open']);
});

test('a caller may run a guard that the database does not ask for, but cannot call a removed event', async () => {
  const { call, apply } = await deployed(order({ events: { drop: { from: 'open', to: 'done' } } }));
  await apply(order());
  const guarded = finish({ guards: { cleared: () => true } });
  await call(guarded, 1, 'pay');
  expect(await call(guarded, 1, 'finish')).toMatchObject({ ok: true });
  expect(await call(order({ events: { drop: { from: 'open', to: 'done' } } }), 2, 'drop')).toMatchObject({
    code: 'definition_mismatch',
  });
});

test('after a down, the code of that migration is ahead of the database again', async () => {
  const newer = finish({ when: small });
  const { call, query, applied } = await deployed(order(), newer);
  await query(applied[1].down);
  await call(newer, 1, 'pay');
  expect(await call(newer, 1, 'finish')).toMatchObject({ code: 'definition_mismatch' });
  expect(await call(order(), 1, 'finish')).toMatchObject({ ok: true });
});

serverTest('writes that wait for a migration meet its rules', async () => {
  const world = await deployed(order());
  await world.query("update orders set status = 'paid'");
  const migrator = await connectionFor(world);
  await migrator.query('begin');
  await migrator.query(world.next(finish({ when: small })).sql);
  const raw = world.query("update orders set status = 'done' where id = 1").catch((error) => error);
  const called = world.call(order(), 2, 'finish');
  await waitForBlocked(world, 2);
  await migrator.query('commit');
  expect(await raw).toMatchObject({ code: 'SW001' });
  expect(await called).toMatchObject({ code: 'precondition_failed' });
  expect(await world.stored()).toEqual(['paid', 'paid']);
});

serverTest('a row that commits while the migration waits is moved too', async () => {
  const world = await deployed(order());
  const writer = await connectionFor(world);
  await writer.query("begin; update orders set status = 'paid' where id = 1");
  const migrated = world.apply(order({ second: 'settled', moved: { paid: 'settled' } }));
  await waitForBlocked(world);
  await writer.query('commit');
  await migrated;
  expect(await world.stored()).toEqual(['settled', 'open']);
});

serverTest('a migration gives up on a busy table, says who holds it, and changes nothing', async () => {
  const world = await deployed(order());
  const [reader, migrator] = [await connectionFor(world), await connectionFor(world)];
  await reader.query('begin; select from orders');
  await migrator.query("set lock_timeout = '50ms'");
  await expect(migrator.query(world.next(finish({ when: small })).sql)).rejects.toMatchObject({
    code: '55P03',
    message: expect.stringMatching(/orders is busy.*50ms/),
    detail: expect.stringContaining(String(reader.processID)),
  });
  expect(await world.findings()).toEqual([]);
});

serverTest('without a lock timeout a migration has one of its own, and leaves none behind', async () => {
  const world = await deployed(order());
  const migrator = await connectionFor(world);
  await migrator.query(`
    create function note() returns trigger language plpgsql as
      $$ begin new.ref := current_setting('lock_timeout'); return new; end $$;
    create trigger note before update on orders for each row execute function note(); begin`);
  await migrator.query(world.next(order({ first: 'new', moved: { open: 'new' } })).sql);
  const { rows } = await migrator.query(
    "select distinct ref, current_setting('lock_timeout') as now from orders",
  );
  expect(rows).toEqual([{ ref: '5s', now: '0' }]);
});
