import { sql } from 'kysely';
import { defineMachine } from 'statewall';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { sharedDatabase } from '../../../test/support/database.js';
import { describeMachine } from '../src/internal.js';

const uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
const instant = '2030-01-02T23:00:00+01:00';

/** A column's type, an input's schema and value, and the text of what is stored in Tokyo. */
const fits = [
  ['text', z.string(), "it's \\ 100%", "it's \\ 100%"],
  ['uuid', z.string(), uuid, uuid],
  ['tier', z.enum(['gold']), 'gold', 'gold'],
  ['integer', z.string(), '12', '12'],
  ['integer', z.number(), -12, '-12'],
  ['bigint', z.bigint(), 9007199254740993n, '9007199254740993'],
  ['numeric(6, 2)', z.number(), 0.1, '0.10'],
  ['positive', z.number().int(), 3, '3'],
  ['boolean', z.boolean(), false, 'false'],
  ['timestamptz', z.date(), new Date(instant), '2030-01-03 07:00:00+09'],
  ['timestamp', z.iso.datetime({ offset: true }), instant, '2030-01-03 07:00:00'],
  ['text', z.iso.datetime({ offset: true }), instant, instant],
  ['date', z.iso.date(), '2030-01-02', '2030-01-02'],
  ['text[]', z.array(z.string()), ['a,b', 'NULL'], '{"a,b","NULL"}'],
  ['tier[]', z.array(z.string()), ['gold'], '{gold}'],
  ['integer[]', z.array(z.number().int()), [], '{}'],
  ['text[]', z.string().transform((text) => text.split(' ')), 'a b', '{a,b}'],
  ['jsonb', z.object({ a: z.string() }), { a: 'b' }, '{"a": "b"}'],
  ['json', z.array(z.string()), ['a'], '["a"]'],
  ['jsonb', z.string(), '12', '"12"'],
  ['jsonb', z.json(), 'plain words', '"plain words"'],
  ['jsonb', z.number(), 1.5, '1.5'],
];

const misfits = [
  ['uuid', z.string(), 'nonsense', 'invalid_input'],
  ['tier', z.string(), 'tin', 'invalid_input'],
  ['integer', z.number(), 1.5, 'invalid_input'],
  ['integer', z.number(), 2 ** 31, 'invalid_input'],
  ['varchar(3)', z.string(), 'four', 'invalid_input'],
  ['positive', z.number(), -1, 'constraint_violated'],
];

const cases = [...fits, ...misfits];
const loop = (event) => ({ from: 'on', to: 'on', ...event });
const machineWith = (events) =>
  defineMachine({ name: 'item', table: 'items', initial: 'on', states: { on: {} }, events });

const machine = machineWith({
  ...Object.fromEntries(
    cases.map(([, value], index) => [
      `c${index}`,
      loop({ input: z.object({ value }), set: (_, { input }) => ({ [`c${index}`]: input.value }) }),
    ]),
  ),
  sign: loop({ set: (_, { actor }) => ({ by_uuid: actor.id, by_json: actor.id, by_kind: actor.type }) }),
  count: loop({ set: (_, { actor }) => ({ amount: actor.id }) }),
  amend: loop({
    input: z.object({ note: z.string().nullish(), more: z.number().int().optional() }),
    set: (eb, { input }) => ({ note: input.note, amount: eb('amount', '+', input.more) }),
  }),
  fix: loop({
    set: () => ({ note: null, amount: sql`amount * ${-1}`, by_json: { a: [1] }, by_kind: undefined }),
  }),
});

const database = sharedDatabase({
  machines: [machine],
  setup: `
    create type tier as enum ('gold', 'user');
    create domain positive as integer not null default 1 check (value > 0);
    create table items (id serial primary key, status text, note text default 'kept', amount integer default 1,
      by_uuid uuid, by_json jsonb, by_kind tier, ${cases.map(([type], index) => `c${index} ${type}`)});`,
});

async function afterEvent(event, options) {
  const { row } = await database.client.create(machine, {});
  return database.client.transition(machine, row.id, event, options);
}

const setOf = (machine, name) =>
  describeMachine(machine, 'statewall').events.find((event) => event.name === name).branches[0].set;

test.each(fits.map((fit, index) => [index, ...fit]))(
  'input %i fills a %s',
  async (index, _type, _schema, value, stored) => {
    const { row } = await database.client.create(machine, {});
    const text = await database.db.transaction().execute(async (tx) => {
      await sql`set local timezone = 'Asia/Tokyo'`.execute(tx);
      await database.client.transitionOrThrow(machine, row.id, `c${index}`, { input: { value }, tx });
      return (
        await sql`select ${sql.ref(`c${index}`)}::text as text from items where id = ${row.id}`.execute(tx)
      ).rows[0].text;
    });
    expect(text).toBe(stored);
  },
);

test.each(misfits.map((misfit, index) => [fits.length + index, ...misfit]))(
  'input %i does not fit a %s, and is rejected',
  async (index, _type, _schema, value, code) => {
    expect(await afterEvent(`c${index}`, { input: { value } })).toMatchObject({ ok: false, code });
  },
);

test('an actor fills columns of any type, or is rejected', async () => {
  const actor = (id) => ({ actor: { type: 'user', id } });
  expect((await afterEvent('sign', actor(uuid))).row).toMatchObject({
    by_uuid: uuid,
    by_json: uuid,
    by_kind: 'user',
  });
  expect((await afterEvent('sign')).row).toMatchObject({ by_uuid: null, by_json: null });
  expect((await afterEvent('count', actor('17'))).row.amount).toBe(17);
  expect((await afterEvent('sign', actor('u_17'))).code).toBe('invalid_input');
});

test('an absent input leaves its column alone, and null clears it', async () => {
  expect(setOf(machine, 'amend').map((assignment) => assignment.sql)).toEqual([
    `case when sw_input -> 'note' is null then "note" else statewall.read_as(case when false then "note" end, sw_input -> 'note') end`,
    `case when (sw_input -> 'more' is null) and ("amount" + (sw_input ->> 'more')::bigint) is null then "amount" else "amount" + (sw_input ->> 'more')::bigint end`,
  ]);
  const amended = async (input) => (await afterEvent('amend', { input })).row;
  expect(await amended({})).toMatchObject({ note: 'kept', amount: 1 });
  expect(await amended({ note: null, more: 2 })).toMatchObject({ note: null, amount: 3 });
  expect(await amended({ note: '' })).toMatchObject({ note: '' });
});

test('plain values are constants, and undefined is no assignment', async () => {
  expect(setOf(machine, 'fix')).toEqual([
    { column: 'note', sql: 'null' },
    { column: 'amount', sql: 'amount * (-1)' },
    { column: 'by_json', sql: `'{"a":[1]}'` },
  ]);
  expect((await afterEvent('fix')).row).toMatchObject({ note: null, amount: -1, by_json: { a: [1] } });
});

test.each([
  ['the state', () => ({ status: 'on' }), 'cannot write "status"'],
  ['the key', () => ({ id: 1 }), 'cannot write "id"'],
  ['a Date', () => ({ at: new Date() }), 'A Date would be fixed'],
  ['a promise', async () => ({ note: 'a' }), 'cannot be async'],
  ['nothing', () => {}, 'must return an object'],
  [
    'an actor inside an object',
    (_, { actor }) => ({ meta: { by: actor.id } }),
    'actor.id is a SQL expression',
  ],
])('a set that gives %s fails at generation', (_, set, message) => {
  expect(() => setOf(machineWith({ go: loop({ set }) }), 'go')).toThrow(message);
});
