import { createClient } from 'statewall/postgres';
import { expect } from 'vitest';
import { connectionFor, freshDatabase, poolFor, serverTest } from '../support/database.js';
import { loggedInAs, sharedRoles } from '../support/roles.js';
import { orderDefinition, orderWith, plainOrders, refusal } from './orders.js';

const { app } = sharedRoles('app');

const order = orderWith({
  events: {
    ...orderDefinition.events,
    ship: {
      from: 'placed',
      to: 'shipped',
      when: {
        has_carrier: {
          message: 'No carrier.',
          check: (eb) => eb.exists(eb.selectFrom('carriers').selectAll()),
        },
      },
    },
  },
});

// As in many applications, the policy's function depends on the session's search path.
const setup = `${plainOrders}
  create table carriers (region text);
  create table regions as values ('eu'), ('us');
  create function my_region() returns text language plpgsql stable as $$
    begin return (select column1 from regions where column1 = current_setting('app.region', true)); end $$;
  alter table orders enable row level security;
  alter table carriers enable row level security;
  create policy own on orders using (region = my_region());
  create policy own on carriers using (region = my_region());
  grant all on orders, carriers, regions to ${app};
  create schema mine authorization ${app};`;

async function tenants() {
  const database = await freshDatabase({ machines: [order], grantTo: app, setup });
  const tenant = async (region) => {
    const session = await connectionFor(loggedInAs(app, database));
    await session.query(`set app.region = '${region}'`);
    const client = createClient({ db: poolFor(loggedInAs(app, database)), machines: [order] });
    return {
      client: client.with({ settings: { 'app.region': region } }),
      query: async (text) => (await session.query(text)).rows,
    };
  };
  return { database, eu: await tenant('eu'), us: await tenant('us') };
}

serverTest("another tenant's row is not found, and has no history", async () => {
  const { eu, us } = await tenants();
  await eu.client.create(order, { id: 1 }, { idempotencyKey: 'c' });
  await eu.client.transitionOrThrow(order, 1, 'place', { idempotencyKey: 'k' });

  expect(await us.client.transition(order, 1, 'place', { idempotencyKey: 'k' })).toMatchObject({
    code: 'not_found',
    state: null,
  });
  expect(await us.client.history(order, 1)).toEqual([]);
  expect(await eu.client.history(order, 1)).toHaveLength(2);

  const perEntity = await us.query(`
    select attrelid::regclass as name from pg_attribute join pg_class c on c.oid = attrelid
    where attname = 'entity_id' and relkind in ('r', 'v') and has_table_privilege(attrelid, 'select')`);
  expect(perEntity).toContainEqual({ name: 'statewall.idempotency_keys' });
  for (const { name } of perEntity) expect(await us.query(`select * from ${name}`), name).toEqual([]);
});

serverTest('conditions see what the writer sees', async () => {
  const { database, eu } = await tenants();
  await eu.query('insert into orders (id) values (1), (2)');
  await eu.query("update orders set status = 'placed'");
  await database.query("insert into carriers values ('us')");
  const shipDirectly = () => eu.query("update orders set status = 'shipped' where id = 2");
  expect(await eu.client.transition(order, 1, 'ship')).toMatchObject({ failed: ['has_carrier'] });
  expect((await refusal(shipDirectly())).failed).toEqual(['has_carrier']);

  await database.query("insert into carriers values ('eu')");
  expect(await eu.client.transition(order, 1, 'ship')).toMatchObject({ ok: true });
  await shipDirectly();
});

serverTest('a quarantine holds for a tenant', async () => {
  const { database, eu } = await tenants();
  await eu.query('insert into orders (id) values (1)');
  await database.query(
    "insert into statewall.quarantine (machine, entity_id, reason) values ('order', '1', 'x')",
  );
  expect(await eu.client.transition(order, 1, 'place')).toMatchObject({ code: 'quarantined' });
  expect((await refusal(eu.query("update orders set status = 'placed'"))).code).toBe('quarantined');
});

serverTest("taking over a deleted id shows nothing of another tenant's life under it", async () => {
  const { eu, us } = await tenants();
  await eu.client.create(order, { id: 1, note: 'secret' }, { idempotencyKey: 'c' });
  await eu.query('delete from orders');
  await us.client.create(order, { id: 1, region: 'us' });

  expect(await us.client.history(order, 1)).toMatchObject([{ kind: 'creation' }]);
  expect(await us.query('select * from statewall.idempotency_keys')).toEqual([]);
});

serverTest.for([
  "create function mine.row_security_active(regclass) returns boolean language sql as 'select false'",
  "create function mine.row_security_active(oid) returns boolean language sql as 'select false'",
  `create function mine.same(integer, integer) returns boolean language sql as 'select true';
   create operator mine.= (function = mine.same, leftarg = integer, rightarg = integer)`,
])("a session's search path does not widen the history that it reads: %#", async (lookalike) => {
  const { eu, us } = await tenants();
  await eu.query('insert into orders (id) values (1)');
  await us.query("insert into orders (id, region) values (2, 'us')");
  await us.query(`${lookalike}; set search_path = mine, pg_catalog, public`);
  expect(await us.query('select entity_id from statewall.history')).toEqual([{ entity_id: '2' }]);
});

serverTest('a role that cannot read the table reads no history', async () => {
  const { database, eu } = await tenants();
  await eu.query('insert into orders (id) values (1)');
  await database.query('alter table orders disable row level security');
  expect(await eu.query('select from statewall.history')).toHaveLength(1);
  await database.query(`revoke select on orders from ${app}`);
  expect(await eu.query('select from statewall.history')).toEqual([]);
});
