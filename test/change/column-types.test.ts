import { createClient } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { poolFor, serverTest } from '../support/database.js';
import { evolving, freshRole, order, ordersTable } from './support.js';

const ruled = (values = []) =>
  order({
    states: {
      open: { value: values[0] },
      paid: { value: values[1], requires: ['total'], frozen: ['total'] },
      done: { value: values[2] },
    },
    events: {
      pay: {
        from: 'open',
        to: 'paid',
        when: { owed: { message: 'It is free.', check: (eb) => eb('total', '>', 0) } },
      },
    },
    unique: { one: { columns: ['ref'], in: ['paid'] } },
  });

const alter = (change) => `select statewall.alter_table('orders', $$ alter table orders alter ${change} $$)`;

// What Prisma writes when an enum loses a label, with the one statement wrapped.
const prismaEnumChange = `
  BEGIN;
  CREATE TYPE "Status_new" AS ENUM ('open', 'paid', 'done');
  ALTER TABLE "orders" ALTER COLUMN "status" DROP DEFAULT;
  SELECT statewall.alter_table('"orders"', $$
    ALTER TABLE "orders" ALTER COLUMN "status" TYPE "Status_new" USING ("status"::text::"Status_new");
  $$);
  ALTER TYPE "Status" RENAME TO "Status_old";
  ALTER TYPE "Status_new" RENAME TO "Status";
  DROP TYPE "Status_old";
  ALTER TABLE "orders" ALTER COLUMN "status" SET DEFAULT 'open';
  COMMIT;`;

serverTest.for([
  ["Prisma's enum change", prismaEnumChange],
  ['an enum to text', alter('status type text')],
  ['a wider key', `${alter('id type bigint')}; alter sequence orders_id_seq as bigint restart 5000000000`],
  ['a frozen column that a condition reads', alter('total type numeric')],
])('a session that was connected keeps working after %s', async ([, change]) => {
  const role = await freshRole();
  const world = await evolving(
    `create type "Status" as enum ('open', 'paid', 'done', 'unused'); ${ordersTable('"Status"')}
     grant all on orders, orders_id_seq to ${role}`,
    { grantTo: role },
  );
  const machine = ruled();
  await world.apply(machine);
  const session = poolFor(world, { max: 1, idleTimeoutMillis: 0, options: `-c role=${role}` });
  const client = createClient({ db: session, machines: [machine] });
  const useEveryPath = async () => {
    const { id } = (await client.create(machine, {}, { idempotencyKey: crypto.randomUUID() })).row;
    expect(await client.inspect(machine, id)).toMatchObject({ state: 'open' });
    await client.transitionOrThrow(machine, id, 'pay', { idempotencyKey: 'pay' });
    await expect(session.query(`update orders set total = 2 where id = ${id}`)).rejects.toThrow('frozen');
    await session.query("insert into orders (status) values ('open')");
    await session.query("update orders set status = 'paid' where status = 'open'");
    await expect(session.query("update orders set status = 'open'")).rejects.toThrow('Cannot change');
    await session.query(`delete from orders where id = ${id}`);
    expect(await client.history(machine, id)).toHaveLength(3);
  };
  await useEveryPath();
  await poolFor(world).query(change);
  await useEveryPath();
  expect(await world.findings()).toEqual([]);
});

test('text becomes integers: first the values, then the type', async () => {
  const world = await evolving();
  await world.apply(ruled());
  await world.query("insert into orders (status) values ('open')");
  await expect(world.query('alter table orders alter status type varchar(9)')).rejects.toThrow('trigger');
  const machine = ruled([1, 2, 3]);
  const client = await world.apply(machine);
  await world.query(alter('status type integer using status::integer'));
  expect(await client.transition(machine, 1, 'pay')).toMatchObject({ ok: true, row: { status: 2 } });
  expect(await world.findings()).toEqual([]);
});

test('it is no way round the rules, and a failure leaves them in place', async () => {
  const world = await evolving();
  await world.apply(ruled());
  await world.query("insert into orders (status) values ('open')");
  await expect(world.query(alter("status type text using 'done'"))).rejects.toThrow('change ids or states');
  await expect(world.query(alter('id type bigint using id + 1'))).rejects.toThrow('change ids or states');
  await expect(world.query(alter('status type integer using 1'))).rejects.toThrow('cannot store');
  expect(await world.stored()).toEqual(['open']);
  expect(await world.findings()).toEqual([]);
});
