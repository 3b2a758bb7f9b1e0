import { expect, test } from 'vitest';
import { sharedDatabase } from '../support/database.js';
import { created, order, placed, plainOrders, refusal, shipped, topics, trail } from './orders.js';

const database = sharedDatabase({
  machines: [order],
  setup: `${plainOrders}
    create table customers (id integer primary key);
    alter table orders add customer_id integer references customers on delete cascade;

    create function meddle() returns trigger language plpgsql as $$
    begin
      case new.note
        when 'keep' then new.status := coalesce(old.status, 'placed');
        when 'overshoot' then new.status := 'shipped';
        when 'skip' then return null;
        when 'rekey' then new.id := -new.id;
        else null;
      end case;
      return new;
    end $$;
    create trigger meddle before insert or update on orders for each row execute function meddle();

    create function follow() returns trigger language plpgsql as $$
    begin
      update orders set status = 'shipped' where id = substr(new.note, 6)::integer;
      return null;
    end $$;
    create trigger follow after update on orders for each row
      when (new.status = 'placed' and new.note like 'ship %') execute function follow();`,
});

async function draftWith(id, note) {
  await database.query('insert into orders (id) values ($1)', [id]);
  await database.query(`do $$ begin
    alter table orders disable trigger meddle;
    update orders set note = '${note}' where id = ${id};
    alter table orders enable trigger meddle;
  end $$`);
}

test.each([
  [1, 'keep', 'illegal_transition'],
  [2, 'overshoot', 'illegal_transition'],
  [3, 'skip', 'constraint_violated'],
  [4, 'rekey', 'constraint_violated'],
])('a call that a BEFORE trigger spoils is rejected: %s %s', async (id, note, code) => {
  await draftWith(id, note);
  expect(await database.client.transition(order, id, 'place')).toMatchObject({ ok: false, code });
  expect(await trail(database, id)).toEqual([created]);
});

test.each([
  ['keep', 'illegal_transition'],
  ['skip', 'constraint_violated'],
])('so is a creation: %s', async (note, code) => {
  expect(await database.client.create(order, { id: 5, note })).toMatchObject({ ok: false, code });
  expect(await trail(database, 5)).toEqual([]);
});

test("an AFTER trigger's change is a direct write, recorded after the one that caused it", async () => {
  await draftWith(10, 'ship 10');
  await draftWith(11, 'ship 11');
  await database.client.transitionOrThrow(order, 10, 'place');
  await database.query("update orders set status = 'placed' where id = 11");

  expect(await trail(database, 10)).toEqual([created, 'draft>placed place call', shipped]);
  expect(await trail(database, 11)).toEqual([created, placed, shipped]);
  expect(await topics(database, 10)).toEqual(['created', 'placed', 'shipped']);
});

test("an AFTER trigger's illegal change undoes the call that caused it", async () => {
  await draftWith(12, 'ship 13');
  await draftWith(13, '');
  expect(await database.client.transition(order, 12, 'place')).toMatchObject({ code: 'constraint_violated' });
  expect(await trail(database, 12)).toEqual([created]);
});

test("a foreign key's cascade obeys deletable", async () => {
  await database.query('insert into customers values (1), (2)');
  await database.query('insert into orders (id, customer_id) values (21, 1), (22, 2)');
  await database.query("update orders set status = 'placed' where id = 22");

  await database.query('delete from customers where id = 1');
  expect(await trail(database, 21)).toEqual([created, 'draft> direct']);
  expect((await refusal(database.query('delete from customers where id = 2'))).id).toBe('22');
  expect((await refusal(database.query('truncate customers cascade'))).failed).toEqual(['deletable']);
});

test('an upsert that does nothing records nothing', async () => {
  await draftWith(30, '');
  await database.query("insert into orders (id, status) values (30, 'shipped') on conflict do nothing");
  expect(await trail(database, 30)).toEqual([created]);
});
