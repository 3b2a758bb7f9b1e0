import { CamelCasePlugin } from 'kysely';
import { defineMachine, setup } from 'statewall';
import { seed } from 'statewall/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { freshDatabase, sharedDatabase } from '../support/database.js';
import { refusal, trail } from './orders.js';

const uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';

describe('types', () => {
  // The state's type and values, the key's columns, an id, its text in history, and an id that no row can have.
  const cases = [
    ['text', ['open', 'done'], 'id integer', 1, '1', 'one'],
    ['varchar(4)', ['open', 'done'], 'id bigint', 9007199254740993n, '9007199254740993', '9'.repeat(30)],
    ['char(6)', ['open', 'done'], 'id uuid', uuid.toUpperCase(), uuid, 'no uuid'],
    ['app."Phase"', ['OPEN', 'DONE'], 'id text', `it's "a", \\ 日本`, `it's "a", \\ 日本`, 'other'],
    ['smallint', [0, -1], 'id varchar(3)', 'abc', 'abc', 'abc  '],
    ['app.word', ['done', 'open'], 'id app.positive', 7, '7', -7],
    ['integer', [10, 20], 'id numeric(5, 0)', 1, '1', '1.4'],
    [
      'text',
      ['open', 'done'],
      'id text, tenant uuid',
      { id: 'a,"b', tenant: uuid },
      `["a,\\"b", "${uuid}"]`,
      { id: 'a', tenant: 'x' },
    ],
  ].map(([type, values, columns, id, text, impossible], index) => ({
    type,
    values,
    columns,
    id,
    text,
    impossible,
    table: `app.t${index}`,
    machine: defineMachine({
      name: `m${index}`,
      table: `app.t${index}`,
      key: typeof id === 'object' ? Object.keys(id) : 'id',
      initial: 'open',
      states: { open: { value: values[0] }, done: { value: values[1], requires: ['n'], final: true } },
      events: {
        finish: { from: 'open', to: 'done', when: { n: { message: 'No.', check: (eb) => eb('n', '>', 0) } } },
      },
      unique: { once: { columns: ['n'], in: ['done'] } },
    }),
  }));
  const database = sharedDatabase({
    machines: cases.map(({ machine }) => machine),
    setup: `create schema app;
      create type app."Phase" as enum ('OPEN', 'DONE');
      create domain app.word as text not null;
      create domain app.positive as integer not null check (value > 0);
      ${cases.map(({ table, columns, type, machine }) => `create table ${table} (${columns}, status ${type}, n integer default 1, primary key (${machine.key}));`).join('')}`,
  });

  test.each(cases)(
    'a state of $type with the key $columns',
    async ({ machine, table, values, id, text, impossible }) => {
      const { client, query } = database;
      const key = typeof id === 'object' ? id : { id };
      const store = (value) => query(`update ${table} set status = '${value}'`);
      expect(await client.create(machine, key)).toMatchObject({ ok: true, to: 'open' });
      expect((await client.transition(machine, impossible, 'finish')).code).toBe('not_found');
      expect(await client.inspect(machine, impossible)).toBeUndefined();
      expect(await client.history(machine, impossible)).toMatchObject([{ code: 'not_found' }]);

      expect(await client.transition(machine, id, 'finish')).toMatchObject({ from: 'open', to: 'done' });
      expect(await query(`select status::text from ${table}`)).toEqual([{ status: `${values[1]}` }]);
      expect(await refusal(store(values[0]))).toMatchObject({ id: text, from: 'done', to: 'open' });
      await query(`delete from ${table}`);
      await seed(client, machine, key);
      await store(values[1]);

      expect(await trail(database, text, machine.name)).toEqual([
        '>open call',
        'open>done finish call',
        'done> direct',
        '>open import',
        'open>done finish direct',
      ]);
      expect(await client.history(machine, id)).toHaveLength(5);
    },
  );
});

test('identity, generated and dropped columns', async () => {
  const definition = {
    name: 'line',
    table: 'lines',
    initial: 'open',
    expose: ['total'],
    states: { open: {}, done: { frozen: ['total'] } },
    events: {
      finish: {
        from: 'open',
        to: 'done',
        when: { worth: { message: 'No.', check: (eb) => eb('total', '>', 0) } },
        set: (eb) => ({ units: eb('units', '+', 1) }),
        emit: 'done',
      },
    },
  };
  const line = defineMachine(definition);
  const tables = `
    create table lines (gone text, id bigint generated always as identity primary key, status text,
      soon_gone text, units integer, total integer generated always as (units * 2) stored);
    alter table lines drop gone;`;
  const { client, query } = await freshDatabase({ machines: [line], setup: tables });
  const finishOne = async () => {
    const { row } = await client.create(line, { units: 1 });
    await client.transition(line, row.id, 'finish', { idempotencyKey: 'k' });
    await query("insert into lines (status, units) values ('open', 1)");
    await query("update lines set status = 'done' where status = 'open'");
    return (await client.transition(line, row.id, 'finish', { idempotencyKey: 'k' })).row;
  };
  expect(await finishOne()).toEqual({ id: '1', status: 'done', soon_gone: null, units: 2, total: 4 });
  await query("alter table lines drop soon_gone, add added text default 'new'");
  expect(await finishOne()).toEqual({ id: '3', status: 'done', units: 2, total: 4, added: 'new' });

  expect((await refusal(query('update lines set units = 9'))).failed).toEqual(['frozen:total']);
  expect(await seed(client, line, { id: 50, status: 'done', units: 3 })).toMatchObject({
    id: '50',
    total: 6,
  });

  const finish = { from: 'open', to: 'done', set: () => ({ total: 1 }) };
  const writesGenerated = defineMachine({ ...definition, events: { finish } });
  await expect(freshDatabase({ machines: [writesGenerated], setup: tables })).rejects.toThrow(
    'sets in "total"',
  );
});

describe.each(['', 'partition by list (payment)'])('two machines on one table %s', (partitioning) => {
  const machine = (name, events) =>
    defineMachine({
      name,
      table: 'orders',
      column: name,
      initial: 'open',
      states: { open: {}, done: { final: true } },
      events,
    });
  const payment = machine('payment', {
    pay: { from: 'open', to: 'done' },
    pay_and_ship: { from: 'open', to: 'done', set: () => ({ shipping: 'done' }) },
  });
  const shipping = machine('shipping', {
    ship: {
      from: 'open',
      to: 'done',
      when: { known: { message: 'No address.', check: (eb) => eb('address', 'is not', null) } },
    },
  });
  const database = sharedDatabase({
    machines: [payment, shipping],
    setup: `
      create table orders (id integer, payment text default 'open', shipping text default 'open', address text) ${partitioning};
      ${partitioning && "create table unpaid partition of orders for values in ('open'); create table paid partition of orders default;"}`,
  });
  const trails = async (id) => [await trail(database, id, 'payment'), await trail(database, id, 'shipping')];

  test('keep their own histories', async () => {
    await database.client.create(payment, { id: 1, address: 'here' }, { idempotencyKey: 'c' });
    await database.client.transitionOrThrow(payment, 1, 'pay', { idempotencyKey: 'k' });
    await database.client.transitionOrThrow(shipping, 1, 'ship', { idempotencyKey: 'k' });
    expect(await trails(1)).toEqual([
      ['>open call', 'open>done pay call'],
      ['>open call', 'open>done ship call'],
    ]);
  });

  test("judge what the other's event sets as a direct write", async () => {
    await database.query("insert into orders (id, address) values (2, 'here'), (3, null)");
    await database.client.transitionOrThrow(payment, 2, 'pay_and_ship');
    expect((await trails(2)).map((lines) => lines[1])).toEqual([
      'open>done pay_and_ship call',
      'open>done ship direct',
    ]);
    expect((await database.client.transition(payment, 3, 'pay_and_ship')).code).toBe('constraint_violated');
    expect(await trails(3)).toEqual([['>open direct'], ['>open direct']]);
  });

  test('both take an import in a later state', async () => {
    await seed(database.client, payment, { id: 4, payment: 'done', shipping: 'done' });
    expect(await trails(4)).toEqual([['>done import'], ['>done import']]);
  });
});

test('CamelCasePlugin maps every column, and no state, event or input', async () => {
  const lineItem = setup({ plugins: [new CamelCasePlugin()] }).defineMachine({
    name: 'lineItem',
    table: 'myShop.lineItems',
    key: ['tenantId', 'itemId'],
    column: 'reviewState',
    touch: 'updatedAt',
    initial: 'notSeen',
    states: { notSeen: {}, signedOff: { requires: ['signedBy'], frozen: ['unitPrice'] } },
    events: {
      signOff: {
        from: 'notSeen',
        to: 'signedOff',
        input: z.object({ maxPrice: z.number() }),
        when: {
          cheapEnough: { message: 'No.', check: (eb, { input }) => eb('unitPrice', '<', input.maxPrice) },
        },
        set: (_, { actor }) => ({ signedBy: actor.id }),
      },
    },
    unique: { oneEach: { columns: ['signedBy'], in: ['signedOff'] } },
  });
  const { client, db } = await freshDatabase({
    machines: [lineItem],
    setup: `create schema my_shop;
      create table my_shop.line_items (tenant_id integer, item_id integer, review_state text, unit_price integer,
        signed_by text, updated_at timestamptz, primary key (tenant_id, item_id))`,
  });
  const id = { tenantId: 1, itemId: 2 };
  const signOff = (maxPrice) =>
    client.transition(lineItem, id, 'signOff', {
      input: { maxPrice },
      actor: { type: 'user', id: 'u' },
      scope: { tenantId: 1 },
    });
  await client.create(lineItem, { ...id, unitPrice: 5 });
  expect(await signOff(1)).toMatchObject({ failed: ['cheapEnough'], allowed: [] });
  expect((await signOff(9)).row).toEqual({
    ...id,
    reviewState: 'signedOff',
    unitPrice: 5,
    signedBy: 'u',
    updatedAt: expect.any(Date),
  });
  expect((await client.history(lineItem, id)).at(-1)).toMatchObject({
    event: 'signOff',
    input: { maxPrice: 9 },
  });
  const reprice = db.updateTable('myShop.lineItems').set({ unitPrice: 1 }).execute();
  expect((await refusal(reprice)).failed).toEqual(['frozen:unit_price']);
  const imported = { tenantId: 1, itemId: 3, reviewState: 'signedOff', signedBy: 'v' };
  expect(await seed(client, lineItem, imported)).toMatchObject(imported);
});
