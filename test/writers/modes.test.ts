import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { freshDatabase, sharedDatabase } from '../support/database.js';
import { created, ordersByStatus, orderWith, placed, plainOrders, refusal, topics, trail } from './orders.js';

const deleted = 'draft> direct';

describe.each([
  ['a plain table', plainOrders],
  ['a partitioned table', ordersByStatus],
])('on %s', (_, setup) => {
  test('strict refuses a legal direct write, and allows the rest', async () => {
    const order = orderWith({ mode: 'strict' });
    const database = await freshDatabase({ machines: [order], setup });
    await database.query('insert into orders (id) values (1), (2)');
    expect(await refusal(database.query("update orders set status = 'placed' where id = 1"))).toMatchObject({
      code: 'forbidden',
      message:
        'Cannot change order 1 from "draft" to "placed": that takes a call of "place" through Statewall.',
    });
    expect((await refusal(database.query("update orders set status = 'shipped'"))).code).toBe(
      'illegal_transition',
    );
    await database.query("update orders set note = 'edited'");
    await database.query('delete from orders where id = 2');
    await database.client.transitionOrThrow(order, 1, 'place');
    expect(await trail(database, 1)).toEqual([created, 'draft>placed place call']);
    expect(await trail(database, 2)).toEqual([created, deleted]);
  });

  test('observe lets every write through, and marks the illegal ones', async () => {
    const order = orderWith({ mode: 'observe' });
    const database = await freshDatabase({ machines: [order], setup });
    for (const write of [
      "insert into orders (id, status) values (1, 'shipped')",
      'update orders set status = null',
      "update orders set status = 'draft', total = 0",
      "update orders set status = 'placed'",
      'update orders set total = 5',
      "update orders set status = 'shipped'",
      'delete from orders',
      'insert into orders (id) values (2)',
      "update orders set status = 'placed'",
      'update orders set id = 3',
      'truncate orders',
    ]) {
      await database.query(write);
    }
    expect(await trail(database, 1)).toEqual([
      '>shipped direct !illegal_transition',
      'shipped> direct !illegal_transition',
      '>draft direct !illegal_transition',
      'draft>placed direct !precondition_failed',
      'placed>placed direct !constraint_violated',
      'placed>shipped ship direct',
      'shipped> direct !constraint_violated',
    ]);
    expect(await topics(database, 1)).toEqual(['shipped']);
    expect(await trail(database, 2)).toEqual([created, placed, 'placed> direct !constraint_violated']);
    expect(await trail(database, 3)).toEqual([
      '>placed direct !constraint_violated',
      'placed> direct !constraint_violated',
    ]);
  });
});

test('observe survives a NULL key and a failing condition, and still rejects an illegal call', async () => {
  const order = orderWith({
    mode: 'observe',
    states: { draft: {}, placed: { requires: ['note'] }, shipped: {} },
    unique: { one: { columns: ['region'], in: ['placed'] } },
    events: {
      place: {
        from: 'draft',
        to: 'placed',
        when: {
          ratio: { message: 'Too low.', check: (eb) => eb(eb(eb.val(10), '/', eb.ref('total')), '>', 0) },
        },
      },
      ship: { from: 'placed', to: 'shipped' },
    },
  });
  const database = await freshDatabase({
    machines: [order],
    setup: `${plainOrders} alter table orders drop constraint orders_pkey, alter id drop not null;`,
  });
  await database.query('insert into orders (id, total) values (1, 0), (null, 1)');
  expect((await database.client.transition(order, 1, 'ship')).code).toBe('illegal_transition');
  await database.query("update orders set status = 'placed'");
  expect(await database.query("select from orders where status = 'placed' and note is null")).toHaveLength(2);
  expect(await trail(database, 1)).toEqual([created, 'draft>placed direct !precondition_failed']);
});

describe('a direct write under enforce', () => {
  const over = (limit) => ({
    [`over_${limit}`]: { message: `Not over ${limit}.`, check: (eb) => eb('total', '>', limit) },
  });
  const needingCaller = {
    guards: { guards: { fine: () => true } },
    write: { write: () => {} },
    actors: { actors: ['user'] },
    approval: { approval: { by: ['user'] } },
    input: {
      input: z.object({ n: z.number() }),
      when: { fits: { message: 'No.', check: (eb, { input }) => eb('total', '>', input.n) } },
    },
    actor: { when: { own: { message: 'No.', check: (eb, { actor }) => eb('note', '=', actor.id) } } },
  };
  const order = orderWith({
    states: Object.fromEntries(
      ['draft', 'shared', 'large', 'small', ...Object.keys(needingCaller)].map((name) => [name, {}]),
    ),
    events: {
      ...Object.fromEntries(
        Object.entries(needingCaller).map(([to, rules]) => [to, { from: 'draft', to, ...rules }]),
      ),
      one: { from: 'draft', to: 'shared', when: over(0), emit: ['both', 'one'] },
      two: { from: 'draft', to: 'shared', when: over(5), emit: ['two', 'both'] },
      sort: {
        branches: [
          { from: 'draft', to: 'large', when: over(5) },
          { from: 'draft', to: 'small' },
        ],
      },
    },
  });
  const database = sharedDatabase({ machines: [order], setup: plainOrders });
  let id = 0;
  const write = async (to, total = 10) => {
    await database.query('insert into orders (id, total) values ($1, $2)', [++id, total]);
    await database.query('update orders set status = $2 where id = $1', [id, to]);
    return [(await trail(database, id)).at(-1), ...(await topics(database, id)).slice(1)];
  };

  test.each(Object.keys(needingCaller))('cannot take an event with %s', async (to) => {
    expect((await refusal(write(to))).code).toBe('forbidden');
  });

  test('is credited to the one event that fits, or emits what several share', async () => {
    expect(await write('shared', 1)).toEqual(['draft>shared one direct', 'both', 'one']);
    expect(await write('shared', 10)).toEqual(['draft>shared direct', 'both']);
    expect((await refusal(write('shared', 0))).failed).toEqual(['over_0', 'over_5']);
    expect((await refusal(write('shared', null))).code).toBe('precondition_failed');
  });

  test('takes only the branch that a call would', async () => {
    expect(await write('small', 1)).toEqual(['draft>small sort direct']);
    expect(await write('large', 10)).toEqual(['draft>large sort direct']);
    expect((await refusal(write('small', 10))).message).toContain('an earlier branch');
  });
});
