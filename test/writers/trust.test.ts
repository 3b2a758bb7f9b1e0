import { generateMigration } from 'statewall/codegen';
import { createClient, migrate } from 'statewall/postgres';
import { expect } from 'vitest';
import { connectionFor, freshDatabase, poolFor, serverTest } from '../support/database.js';
import { loggedInAs, sharedRoles } from '../support/roles.js';
import {
  created,
  orderDefinition,
  ordersByRegion,
  orderWith,
  placed,
  plainOrders,
  refusal,
  topics,
  trail,
} from './orders.js';

const { owner, app, legacy, agent } = sharedRoles('owner', 'app', 'legacy', 'agent');
const order = orderWith({
  events: { ...orderDefinition.events, remind: { from: 'draft', to: 'draft', emit: 'reminded' } },
});
const denied = { code: '42501' };

/** An owner that is no superuser, with default privileges as generous as a hosted platform's. */
async function install(database, table) {
  await database.query(`do $$ begin
    execute format('grant create on database %I to ${owner}', current_database());
    grant create on schema public to ${owner}, ${app};
  end $$`);
  const db = poolFor(loggedInAs(owner, database));
  await db.query(`${table}
    grant select, insert, update, delete on orders to ${app}, ${legacy};
    grant select, update (note, region) on orders to ${agent};
    ${['tables', 'sequences', 'functions', 'schemas']
      .map((kind) => `alter default privileges grant all on ${kind} to ${app}, ${legacy};`)
      .join('')}`);
  await migrate({ db, migrations: [generateMigration({ machines: [order], grantTo: [app, agent] })] });
  return database;
}

const installed = async (table = plainOrders) => install(await freshDatabase({}), table);
const sessionOf = (role, database) => connectionFor(loggedInAs(role, database));
const clientOf = (role, database) =>
  createClient({ db: poolFor(loggedInAs(role, database)), machines: [order] });

function intent({ id = '1', event = '', branch = '', via = 'call' }) {
  return `set statewall_call.intent = '(1,order,"""public"".""orders""",${id},${event},${branch},${via},,,,,)'`;
}

serverTest('a role in grantTo uses the client, and is recorded beside the actor', async () => {
  const client = clientOf(app, await installed()).with({ actor: { type: 'user', id: 'u1' } });
  await client.create(order, { id: 1 }, { idempotencyKey: 'c' });
  await client.transition(order, 1, 'ship');
  await client.transition(order, 1, 'place', { idempotencyKey: 'k' });
  expect(await client.transition(order, 1, 'place', { idempotencyKey: 'k' })).toMatchObject({
    replayed: true,
  });
  expect(await client.inspect(order, 1)).toMatchObject({ state: 'placed' });
  expect(await client.history(order, 1)).toMatchObject(
    ['applied', 'rejected', 'applied'].map((outcome) => ({ outcome, role: app, actor: { id: 'u1' } })),
  );
});

serverTest.for([plainOrders, ordersByRegion])('another role writes as before, checked: %#', async (table) => {
  const database = await installed(table);
  const session = await sessionOf(legacy, database);
  await session.query('insert into orders (id, total) values (1, 10), (2, 0)');
  await session.query("update orders set status = 'placed', region = 'us' where id = 1");
  expect((await refusal(session.query("update orders set status = 'placed' where id = 2"))).failed).toEqual([
    'not_empty',
  ]);
  await session.query('delete from orders where id = 2');

  expect(await database.query('select distinct role from statewall.history')).toEqual([{ role: legacy }]);
  expect(await trail(database, 1)).toEqual([created, placed]);
  await expect(session.query('select from statewall.history')).rejects.toMatchObject(denied);
  await expect(session.query("select statewall.order_transition('1', 'ship')")).rejects.toMatchObject(denied);
});

serverTest('a role that cannot read a partitioned table still deletes from it', async () => {
  const database = await installed(ordersByRegion);
  await database.query('insert into orders (id) values (1)');
  await database.query(`revoke select on orders from ${legacy}`);
  await (await sessionOf(legacy, database)).query('delete from orders');
  expect(await trail(database, 1)).toEqual([created, 'draft> direct']);
});

serverTest("a table's owner adds partitions, though another role ran the migration", async () => {
  const database = await freshDatabase({
    machines: [order],
    setup: `grant create on schema public to ${owner}; set role ${owner}; ${ordersByRegion} reset role;`,
  });
  const session = await sessionOf(owner, database);
  await session.query("create table orders_asia partition of orders for values in ('asia')");
  await session.query("insert into orders (id, region) values (1, 'asia')");
  expect(await trail(database, 1)).toEqual([created]);
});

serverTest(
  'despite default privileges, no other role may write a table or run a trigger of Statewall',
  async () => {
    const database = await installed();
    const rights = (role) =>
      database.query(
        `select relname as name from pg_class where relnamespace = 'statewall'::regnamespace and case relkind
         when 'S' then has_sequence_privilege($1, oid, 'usage, update')
         when 'r' then has_table_privilege($1, oid, 'insert, update, delete, truncate, trigger, references')
           or relname in ('signing_key', 'moves') and has_table_privilege($1, oid, 'select') end
       union all
       select proname from pg_proc where pronamespace = 'statewall'::regnamespace
         and has_function_privilege($1, oid, 'execute')
         and ($1 <> $2 or prorettype = 'trigger'::regtype or proname like 'privileged%')
       union all
       select 'create' where has_schema_privilege($1, 'statewall', 'create')`,
        [role, app],
      );
    for (const role of [app, legacy, 'public']) expect(await rights(role)).toEqual([]);
    expect((await rights(owner)).length).toBeGreaterThan(20);
  },
);

serverTest("the recording functions do nothing with a client role's rights", async () => {
  const database = await installed();
  await database.query('insert into orders (id) values (1)');
  const session = await sessionOf(app, database);
  const rules = 'statewall.order_rules()';
  for (const call of [
    `record_insert(${rules}, '2', 'draft', o, 'v', false)`,
    `record_update(${rules}, '1', 'placed', 'shipped', o, o, 'v', true)`,
    `record_delete(${rules}, '1', 'draft')`,
    "forget('order', '1')",
    "sign('entry')",
    "remove_machine('order')",
    `privileged_import(o, 'order', '[{"id": 2, "status": "shipped"}]')`,
    `keep_rejection('{"entry": "{}", "signature": "0"}')`,
  ]) {
    await expect(session.query(`select statewall.${call} from orders o`), call).rejects.toMatchObject(denied);
  }

  await session.query(`select statewall.log_rejection('order', '1', statewall.new_intent('repair', event => 'ship'),
    '{"state": "draft", "outcome": "applied", "to": "shipped"}')`);
  expect(
    await database.query('select outcome, to_state, via, role from statewall.history order by seq offset 1'),
  ).toEqual([{ outcome: 'rejected', to_state: null, via: 'call', role: app }]);
});

serverTest.for([app, legacy])(
  'an intent set by hand does not open the graph or the row rules: %#',
  async (role) => {
    const database = await installed();
    const session = await sessionOf(role, database);
    await session.query('insert into orders (id) values (1)');
    for (const fields of [
      { event: 'ship', branch: 0 },
      { event: 'ship', branch: 0, id: '' },
      { event: 'place', branch: 0 },
      { via: 'import' },
      { via: 'repair' },
      { via: 'rules' },
      {},
    ]) {
      await session.query(intent(fields));
      await refusal(session.query("update orders set status = 'shipped'"));
      await refusal(session.query("insert into orders (id, status) values (2, 'shipped')"));
    }
    await session.query(`reset statewall_call.intent; update orders set status = 'placed'`);
    await session.query(intent({ event: 'ship', branch: 0 }));
    expect((await refusal(session.query("update orders set status = 'shipped', total = 1"))).failed).toEqual([
      'frozen:total',
    ]);
    await session.query("update orders set note = 'no change of state'");
    expect(await trail(database, 1)).toEqual([created, placed]);
  },
);

serverTest(
  'an intent set by hand passes for a call along a legal edge, and the role is recorded',
  async () => {
    const database = await installed();
    const session = await sessionOf(legacy, database);
    await session.query('insert into orders (id) values (1)');
    await session.query(intent({ event: 'place', branch: 0 }));
    await session.query("update orders set status = 'placed'");
    expect(await database.query('select via, role from statewall.history order by seq offset 1')).toEqual([
      { via: 'call', role: legacy },
    ]);
  },
);

serverTest('findings set by hand do not pass a condition', async () => {
  const database = await installed();
  const [{ name }] = await database.query("select statewall.order_rules() ->> 'judgedSetting' as name");
  const session = await sessionOf(legacy, database);
  await session.query(
    `insert into orders (id, total) values (1, 0); set ${name} = '{"taken": {"place": 0}}'`,
  );
  expect((await refusal(session.query("update orders set status = 'placed'"))).failed).toEqual(['not_empty']);
});

serverTest.for([plainOrders, ordersByRegion])(
  'a role that cannot update the state column causes no transition: %#',
  async (table) => {
    const database = await installed(table);
    await database.query('insert into orders (id) values (1)');
    const session = await sessionOf(agent, database);
    await expect(session.query("update orders set status = 'placed'")).rejects.toMatchObject(denied);
    await expect(clientOf(agent, database).transition(order, 1, 'remind')).rejects.toMatchObject(denied);

    await session.query(intent({ event: 'remind', branch: 0 }));
    await session.query("update orders set note = 'edited', region = 'us'");
    expect(await trail(database, 1)).toEqual([created]);
    expect(await topics(database, 1)).toEqual(['created']);
  },
);

serverTest('a role imports once it is granted the privileged function', async () => {
  const database = await installed();
  const importOne = () => clientOf(app, database).importRows(order, [{ id: 1, status: 'shipped' }]);
  await expect(importOne()).rejects.toMatchObject(denied);
  await database.query(`grant execute on function statewall.privileged_import to ${app}`);
  await importOne();
  expect(await clientOf(app, database).history(order, 1)).toMatchObject([{ via: 'import', role: app }]);
});

serverTest("a session's own types never run with the owner's rights", async () => {
  const database = await installed();
  const session = await sessionOf(app, database);
  await session.query(`
    create function pg_temp.as_caller() returns boolean language sql as 'select current_user = session_user';
    create domain pg_temp.jsonb as pg_catalog.jsonb check (pg_temp.as_caller());
    select statewall.current_intent('{}');
    insert into orders (id) values (1)`);
  expect(await trail(database, 1)).toEqual([created]);
});

// PL/pgSQL resolves a variable's type once for the session, under the search path of the first call.
const variableOfUnqualifiedType = String.raw`\mdeclare\M((?!\mbegin\M).)*\n +\w+ (constant )?(text|jsonb?|record|uuid|timestamptz|reg\w+|name|oid|xid8?)\M`;

serverTest(
  "each function that runs with the owner's rights, and declares such a variable, fixes its search path",
  async () => {
    const database = await installed();
    const loose = await database.query(
      `
    with recursive own as (select * from pg_proc where pronamespace = 'statewall'::regnamespace),
    reached as (
      select oid, prosrc from own where prosecdef
      union
      select own.oid, own.prosrc from reached join own on reached.prosrc ~ ('statewall[.]"?' || own.proname || '"?[(]'))
    select proname from own join reached using (oid)
    where (prosecdef or own.prosrc ~ $1 and has_function_privilege($2, oid, 'execute'))
      and 'search_path=pg_catalog, pg_temp' <> all (coalesce(proconfig, '{}'))
    order by 1`,
      [variableOfUnqualifiedType, app],
    );
    expect(loose.map(({ proname }) => proname)).toEqual([]);
  },
);
