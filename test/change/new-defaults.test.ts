import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { evolving, order } from './support.js';

const paying = (fields, rules = {}) =>
  order({
    events: {
      pay: { from: 'open', to: 'paid', input: z.object({ amount: z.number(), ...fields }), ...rules },
    },
  });
const setsRef = { set: (_, { input }) => ({ ref: input.note }) };
const [agent, user] = [
  { type: 'agent', id: 'bot' },
  { type: 'user', id: 'u' },
];

async function deployed(machine) {
  const world = await evolving();
  const client = await world.apply(machine);
  await world.query("insert into orders (status) values ('open'), ('open')");
  const refs = async () => (await world.query('select ref from orders order by id')).map(({ ref }) => ref);
  return { ...world, client, refs };
}

test.for([
  ['a constant', z.string().default('none'), /^none$/],
  [
    'a transformed constant',
    z
      .string()
      .transform((text) => text.toUpperCase())
      .pipe(z.string())
      .prefault('a'),
    /^A$/,
  ],
  [
    'what a transform gives',
    z
      .string()
      .optional()
      .transform((text) => text ?? 'none'),
    /^none$/,
  ],
  ['a new uuid', z.string().default(() => randomUUID()), /^[\da-f-]{36}$/],
  ['the time', z.date().default(() => new Date()), /^[\d-]{10}T[\d:.]{12}Z$/],
])('old code and its retries go on when a new field defaults to %s', async ([, note, expected]) => {
  const [old, newer] = [paying({}), paying({ note }, setsRef)];
  const { client, apply, next, refs } = await deployed(old);
  const pay = (caller, machine, id) =>
    caller.transition(machine, id, 'pay', { input: { amount: 1 }, idempotencyKey: 'k' });
  await pay(client, old, 1);
  const newClient = await apply(newer);
  expect(next(newer)).toBeUndefined();

  expect(await pay(client, old, 2)).toMatchObject({ ok: true, replayed: false });
  for (const id of [1, 2])
    expect([await pay(client, old, id), await pay(newClient, newer, id)]).toMatchObject([
      { replayed: true },
      { replayed: true },
    ]);
  expect(await refs()).toEqual([null, expect.stringMatching(expected)]);
});

test('a waiting approval is applied with the new default, by old code and by new', async () => {
  const approval = { for: ['agent'], by: ['user'] };
  const seen = [];
  const old = paying({}, { approval });
  const newer = paying({ note: z.string().default('none') }, { approval, ...setsRef });
  const guarded = paying(
    { note: z.string().default('none') },
    { approval, ...setsRef, guards: { any: ({ input }) => seen.push(input.note) > 0 } },
  );
  const { client, apply, refs } = await deployed(old);
  const ask = async (id) =>
    (await client.transition(old, id, 'pay', { actor: agent, input: { amount: 1 } })).approvalId;
  const [first, second] = [await ask(1), await ask(2)];
  await apply(newer);
  expect(await client.approve(first, { actor: user })).toMatchObject({ ok: true });
  expect(await (await apply(guarded)).approve(second, { actor: user })).toMatchObject({ ok: true });
  expect([await refs(), seen]).toEqual([['none', 'none'], ['none']]);
});

test.for([
  z.number(),
  z.number().default(() => Math.random()),
  z.number().default(() => Date.now()),
  z.date().default(() => new Date(Date.now() + 30_000)),
  z.number().default(() => new Date().getFullYear()),
])('the migration warns of a new field that the database cannot fill in (%#)', async (note) => {
  const { next } = await deployed(paying({}));
  expect(next(paying({ note })).sql).toContain('Older code cannot call "pay". It does not send "note"');
});
