import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { serverTest, sharedDatabase } from '../support/database.js';
import { postgresProgram } from '../support/private-server.js';
import {
  created,
  order,
  ordersByStatus,
  placed,
  plainOrders,
  refusal,
  shipped,
  topics,
  trail,
} from './orders.js';

const otherWriters = `
  create view simple_view as select * from orders;
  create view computed_view as select id, upper(status) as status from orders;
  create function write_through() returns trigger language plpgsql as $$
    begin update orders set status = lower(new.status) where id = new.id; return new; end $$;
  create trigger write_through instead of update on computed_view for each row execute function write_through();

  create table commands (id integer, status text);
  create trigger write_through after insert on commands for each row execute function write_through();

  create table ruled (id integer, status text);
  create rule redirect as on insert to ruled do instead update orders set status = new.status where id = new.id;

  create function set_status(integer, text) returns void language sql security definer as $$
    update orders set status = $2 where id = $1 $$;

  create function obey_note() returns trigger language plpgsql as $$
    begin new.status := substr(new.note, 8); return new; end $$;
  create trigger zz_obey_note before update of note on orders for each row
    when (new.note like 'become %') execute function obey_note();`;

const updates = {
  UPDATE: (id, to) => `update orders set status = '${to}' where id = ${id}`,
  'UPDATE FROM': (id, to) =>
    `update orders o set status = v.status from (values (${id}, '${to}')) v (id, status) where o.id = v.id`,
  MERGE: (id, to) =>
    `merge into orders o using (select ${id} as id) s on o.id = s.id when matched then update set status = '${to}'`,
  'a writable CTE': (id, to) => `with done as (update orders set status = '${to}' where id = ${id}) select`,
  'a view': (id, to) => `update simple_view set status = '${to}' where id = ${id}`,
  'an INSTEAD OF trigger': (id, to) => `update computed_view set status = upper('${to}') where id = ${id}`,
  "another table's trigger": (id, to) => `insert into commands values (${id}, '${to}')`,
  'a rule': (id, to) => `insert into ruled values (${id}, '${to}')`,
  'a SECURITY DEFINER function': (id, to) => `select set_status(${id}, '${to}')`,
  'a later BEFORE trigger': (id, to) => `update orders set note = 'become ${to}' where id = ${id}`,
};

const upsert = (id, to) =>
  `insert into orders (id, status) values (${id}, '${to}') on conflict (id) do update set status = excluded.status`;

const inserts = {
  INSERT: (id, state) => `insert into orders (id, status) values (${id}, '${state}')`,
  'INSERT SELECT': (id, state) => `insert into orders (id, status) select ${id}, '${state}'`,
  MERGE: (id, state) =>
    `merge into orders o using (select ${id} as id) s on o.id = s.id
     when not matched then insert (id, status) values (s.id, '${state}')`,
  'a writable CTE': (id, state) =>
    `with done as (insert into orders (id, status) values (${id}, '${state}')) select`,
  'a view': (id, state) => `insert into simple_view (id, status) values (${id}, '${state}')`,
};

const deletes = {
  DELETE: (id) => `delete from orders where id = ${id}`,
  MERGE: (id) => `merge into orders o using (select ${id} as id) s on o.id = s.id when matched then delete`,
  'a writable CTE': (id) => `with done as (delete from orders where id = ${id}) select`,
  'a view': (id) => `delete from simple_view where id = ${id}`,
};

describe.each([
  ['a plain table', plainOrders, { upsert }],
  ['a table partitioned by state', ordersByStatus, {}],
])('%s', (_name, table, needingUniqueKey) => {
  const database = sharedDatabase({ machines: [order], setup: table + otherWriters });
  const run = (statement) => database.query(statement);
  const statesOf = async (...ids) =>
    (await run(`select status from orders where id in (${ids}) order by id`)).map(({ status }) => status);
  let lastId = 0;
  const draft = async (total = 10) => {
    await run(`insert into orders (id, total) values (${++lastId}, ${total})`);
    return lastId;
  };

  test.each(Object.entries({ ...updates, ...needingUniqueKey }))(
    'a change by %s is judged',
    async (_, write) => {
      const [id, empty] = [await draft(), await draft(0)];
      expect(await refusal(run(write(id, 'shipped')))).toMatchObject({
        code: 'illegal_transition',
        id: `${id}`,
      });
      expect(await refusal(run(write(empty, 'placed')))).toMatchObject({ failed: ['not_empty'] });
      await run(write(id, 'placed'));
      await run(write(id, 'shipped'));
      expect(await refusal(run(write(id, 'draft')))).toMatchObject({ from: 'shipped', to: 'draft' });

      expect(await statesOf(id, empty)).toEqual(['shipped', 'draft']);
      expect(await trail(database, id)).toEqual([created, placed, shipped]);
      expect(await topics(database, id)).toEqual(['created', 'placed', 'shipped']);
    },
  );

  test.each(Object.entries({ ...inserts, ...needingUniqueKey }))(
    'an insert by %s is judged',
    async (_, write) => {
      const id = ++lastId;
      expect((await refusal(run(write(id, 'placed')))).message).toBe(
        `Cannot insert order ${id} as "placed": a new row starts as "draft".`,
      );
      await run(write(id, 'draft'));
      expect(await database.client.history(order, id)).toMatchObject([{ via: 'direct', bypass: false }]);
      expect(await topics(database, id)).toEqual(['created']);
    },
  );

  test.each(Object.entries(deletes))('a deletion by %s is judged', async (_, write) => {
    const [id, kept] = [await draft(), await draft()];
    await run(updates.UPDATE(kept, 'placed'));
    expect(await refusal(run(write(kept)))).toMatchObject({ failed: ['deletable'], to: null });
    await run(write(id));
    expect(await statesOf(id, kept)).toEqual(['placed']);
    expect(await trail(database, id)).toEqual([created, 'draft> direct']);
  });

  serverTest('COPY is judged row by row', async () => {
    const copy = (input) =>
      execFileSync(postgresProgram('psql'), [database.url, '-Xc', 'copy orders (id, status) from stdin'], {
        input,
        stdio: 'pipe',
      });
    const [first, second] = [++lastId, ++lastId];
    expect(() => copy(`${first}\tdraft\n${second}\tshipped\n`)).toThrow(`Cannot insert order ${second}`);
    copy(`${first}\tdraft\n${second}\tdraft\n`);
    expect([await trail(database, first), await trail(database, second)]).toEqual([[created], [created]]);
  });

  test('one illegal row undoes a whole UPDATE, and each legal row is judged on its own', async () => {
    const ids = [await draft(), await draft(0), await draft()];
    const placeAll = () => run(`update orders set status = 'placed' where id in (${ids})`);
    expect((await refusal(placeAll())).id).toBe(`${ids[1]}`);
    expect(await topics(database, ids[0])).toEqual(['created']);

    await run(`update orders set total = 1 where id = ${ids[1]}`);
    await placeAll();
    for (const id of ids) expect(await trail(database, id)).toEqual([created, placed]);
  });

  test.each(['null', "'lost'", "''", "'Draft'", "'draft '"])('%s is no state', async (value) => {
    const id = await draft();
    const code = 'illegal_transition';
    expect(await refusal(run(`update orders set status = ${value} where id = ${id}`))).toMatchObject({
      code,
    });
    expect(await refusal(run(`insert into orders (id, status) values (0, ${value})`))).toMatchObject({
      code,
    });
  });

  test('a write that leaves the state alone is no entry', async () => {
    const id = await draft();
    await run(`update orders set status = status, id = id, total = 3, note = 'x' where id = ${id}`);
    expect(await trail(database, id)).toEqual([created]);
  });

  test.each(['id = -id', 'id = -id, status = $$placed$$'])('the key cannot change: %s', async (change) => {
    const id = await draft();
    expect(await refusal(run(`update orders set ${change} where id = ${id}`))).toMatchObject({
      id: `${id}`,
      failed: ['key'],
    });
  });

  test('a deleted id starts a new life, and history shows both', async () => {
    const id = await draft();
    await run(`delete from orders where id = ${id}`);
    expect((await refusal(run(inserts.INSERT(id, 'placed')))).code).toBe('illegal_transition');
    await run(inserts.INSERT(id, 'draft'));
    expect(await database.client.transition(order, id, 'place')).toMatchObject({ ok: true });
    expect(await trail(database, id)).toEqual([created, 'draft> direct', created, 'draft>placed place call']);
  });

  test('a call covers its own write only', async () => {
    const [id, other] = [await draft(), await draft()];
    const both = (statement) =>
      run(`do $$ begin perform statewall.order_transition('${id}', 'place'); ${statement}; end $$`);
    expect((await refusal(both(updates.UPDATE(other, 'shipped')))).id).toBe(`${other}`);
    await both(updates.UPDATE(id, 'shipped'));
    expect(await trail(database, id)).toEqual([created, 'draft>placed place call', shipped]);
  });
});
