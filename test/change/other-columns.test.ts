import { expect, test } from 'vitest';
import { evolving, order } from './support.js';

const refused = { code: 'SW001' };

test.for([
  'alter table orders drop ref',
  'alter table orders rename ref to reference',
  'alter table orders alter ref type integer using 7',
  'alter table orders alter ref type varchar(1) using left(ref, 1)',
  "alter table orders add code required default 'x'",
  'alter table orders drop ref, add ref uuid',
])('stored results are replayed after: %s', async (change) => {
  const world = await evolving(`create domain required as text not null;
    create table orders (id serial primary key, status text not null, total integer, ref text)`);
  const machine = order();
  const client = await world.apply(machine);
  const create = () => client.create(machine, { total: 1, ref: 'abc' }, { idempotencyKey: 'new' });
  const pay = () => client.transition(machine, 1, 'pay', { idempotencyKey: 'k' });
  await create();
  await pay();
  await world.query('update orders set total = 2');
  await world.query(change);
  expect(await create()).toMatchObject({ replayed: true, row: { id: 1, status: 'open', total: 1 } });
  expect(await pay()).toMatchObject({ replayed: true, row: { id: 1, status: 'paid', total: 1 } });
});

test('dropping a frozen column leaves the graph and the other frozen columns guarded', async () => {
  const world = await evolving();
  const frozen = { frozen: ['total', 'ref'] };
  await world.apply(order({ states: { paid: frozen, done: frozen } }));
  await world.query("insert into orders (status) values ('open')");
  await world.query('alter table orders drop ref cascade');
  await expect(world.query("update orders set status = 'done'")).rejects.toMatchObject(refused);
  await world.query("update orders set status = 'paid'");
  await expect(world.query('update orders set total = 1')).rejects.toMatchObject(refused);
  expect(await world.path(1)).toEqual(['direct:  > open', 'direct: open > paid']);
  expect(await world.findings()).toContainEqual(
    expect.objectContaining({ kind: 'trigger', problem: 'missing' }),
  );
});

test('a generated column is frozen, judged, emitted and replayed, also where it is virtual', async () => {
  const world = await evolving(
    'create table orders (id serial primary key, status text not null, net integer)',
  );
  const [{ version }] = await world.query("select current_setting('server_version_num')::integer as version");
  await world.query(
    `alter table orders add total integer generated always as (net * 10) ${version < 180000 ? 'stored' : 'virtual'}`,
  );
  const small = { small: { message: 'It is too large.', check: (eb) => eb('total', '<', 50) } };
  const machine = order({
    expose: ['total'],
    states: { paid: { frozen: ['total'] } },
    events: { pay: { from: 'open', to: 'paid', when: small, emit: 'paid' } },
  });
  const client = await world.apply(machine);
  await world.query("insert into orders (status, net) values ('open', 1), ('open', 2), ('open', 9)");
  const pay = () => client.transition(machine, 1, 'pay', { idempotencyKey: 'k' });
  expect([await pay(), await pay()]).toMatchObject([
    { row: { total: 10 } },
    { replayed: true, row: { total: 10 } },
  ]);
  await expect(world.query('update orders set net = 100 where id = 1')).rejects.toMatchObject(refused);
  await world.query("update orders set status = 'paid' where id = 2");
  await expect(world.query("update orders set status = 'paid' where id = 3")).rejects.toMatchObject(refused);
  const totals = await world.query(
    "select payload #> '{data,total}' as total from statewall.outbox order by seq",
  );
  expect(totals).toEqual([{ total: 10 }, { total: 20 }]);
});
