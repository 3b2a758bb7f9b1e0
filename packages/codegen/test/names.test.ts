import { sql } from 'kysely';
import { defineMachine } from 'statewall';
import { parseRefusal } from 'statewall/postgres';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { invoice } from '../../../test/fixtures/invoice.js';
import { sharedDatabase } from '../../../test/support/database.js';
import { generateMigration } from '../src/index.js';
import { identifier } from '../src/internal.js';
import { functionName, functionRoles } from '../src/names.js';
import { currentRuntime } from '../src/runtime/runtime.js';

const variables = `id event options result row state version given scope locked entity attempt old new found
  branches definition stored tg_op sw_state sw_row sw_key sw_found sw_to`.split(/\s+/);

const awkward = (name) => `${name} '"$body$ $$ \\ %s %I\n-- é日本`;
const long = (ending) => `${'é'.repeat(29)}${ending}`;

interface Names {
  machine: string;
  table: string;
  key: string;
  column: string;
  amount: string;
  /** Spells a state, event, rule, input, topic or message. */
  word: (plain: string) => string;
}

const plain = { key: 'k', column: 's', amount: 'n', word: (word) => word };
const cases: Names[] = [
  // Each name is once a table, a key, a state column and a column in a condition.
  ...variables.map((name, index) => ({
    ...plain,
    machine: name,
    table: name,
    key: name,
    column: variables.at(index - 1),
    amount: variables.at(index - 2),
  })),
  { ...plain, machine: 'reserved', table: 'Order', key: 'select', column: 'currentState', amount: 'user' },
  {
    machine: awkward('m'),
    table: awkward('t'),
    key: awkward('k'),
    column: awkward('s'),
    amount: awkward('n'),
    word: awkward,
  },
  {
    machine: long(' machine a'),
    table: long('a'),
    key: long('k'),
    column: long('s'),
    amount: long('n'),
    word: long,
  },
  { ...plain, machine: long(' machine b'), table: long('b') },
  {
    ...plain,
    machine: 'record',
    table: 'record_transition',
    word: (word) => ({ a: '0', b: 'constructor' })[word] ?? word,
  },
  { ...plain, machine: 'privileged', table: 'privileged' },
];

const machines = cases.map(({ machine, table, key, column, amount, word }) =>
  defineMachine({
    name: machine,
    table,
    key,
    column,
    initial: word('a'),
    expose: [amount],
    states: { [word('a')]: {}, [word('b')]: { requires: [amount], frozen: [amount], final: true } },
    events: {
      [word('add')]: {
        from: word('a'),
        to: word('a'),
        input: z.object({ [word('more')]: z.number().int() }),
        set: (eb, { input }) => ({ [amount]: eb(amount, '+', input[word('more')]) }),
      },
      [word('go')]: {
        from: word('a'),
        to: word('b'),
        when: {
          [word('rule')]: {
            message: word('Too few.'),
            check: (eb) => eb.and([eb(amount, '>', 0), sql`${sql.id(table, amount)} > 0`]),
          },
        },
        emit: word('topic'),
      },
    },
    unique: { [word('once')]: { columns: [amount], in: [word('b')] } },
    deletable: [word('a')],
  }),
);

describe.each([undefined, 'My "wall"'])('with the schema %s', (schema) => {
  const chosen = (_, index) => !schema || index >= variables.length;
  const home = identifier(schema ?? 'statewall');
  const database = sharedDatabase({
    schema,
    machines: machines.filter(chosen),
    setup: cases
      .filter(chosen)
      .map(({ table, key, column, amount }) => [table, key, column, amount].map(identifier))
      .map(
        ([table, key, column, amount]) =>
          `create table ${table} (${key} integer primary key, ${column} text, ${amount} integer);`,
      )
      .join(''),
  });

  test.each(
    cases.map((names, index) => [JSON.stringify(names.machine), names, machines[index]]).filter(chosen),
  )(
    'the machine %s works by call and by direct write',
    async (_, { table, key, column, amount, word }, machine) => {
      const { client, query } = database;
      const update = (id, state) =>
        query(`update ${identifier(table)} set ${identifier(column)} = $2 where ${identifier(key)} = $1`, [
          id,
          state,
        ]);
      for (const id of [1, 2, 3]) await client.create(machine, { [key]: id, [amount]: id - 1 });

      const failed = { failed: [word('rule')], message: expect.stringContaining(word('Too few.')) };
      expect(await client.transition(machine, 1, word('go'))).toMatchObject(failed);
      expect(await update(1, word('b')).catch(parseRefusal)).toMatchObject(failed);
      await client.transitionOrThrow(machine, 1, word('add'), { input: { [word('more')]: 1 } });
      expect(await client.transition(machine, 1, word('go'), { scope: { [amount]: 1 } })).toMatchObject({
        to: word('b'),
        row: { [key]: 1, [column]: word('b'), [amount]: 1 },
      });
      expect(await client.transition(machine, 2, word('go'))).toMatchObject({ failed: [word('once')] });
      await update(3, word('b'));

      expect((await client.inspect(machine, 2)).state).toBe(word('a'));
      expect((await client.history(machine, 3)).map(({ event }) => event)).toEqual([null, word('go')]);
      expect(await query(`select topic from ${home}.outbox where machine = $1`, [machine.name])).toEqual(
        Array(2).fill({ topic: word('topic') }),
      );
      expect(await query(`truncate ${identifier(table)}`).catch(parseRefusal)).toMatchObject({
        failed: ['deletable'],
      });
    },
  );
});

test("no machine's function can have the name of a shared one", () => {
  const shared = currentRuntime().objects.map(({ name }) => name.replace('function statewall.', ''));
  expect(shared).toContain('privileged_import');
  expect(shared.filter((name) => functionRoles.some((role) => name.endsWith(`_${role}`)))).toEqual([]);
});

test.each(['privileged', 'privileged_account'])(
  'the functions of %s are not taken for privileged ones',
  (name) => {
    expect(functionName(name, 'transition')).toMatch(new RegExp(`^machine_\\w{6}_${name}_transition$`));
  },
);

test('a table cannot have the name of a variable that an UPDATE reads', () => {
  expect(() => generateMigration({ machines: [{ ...invoice, table: 'sw_old' }] })).toThrow(
    'reserves the name',
  );
});

test('the same definition gives the same migration, and then none', () => {
  const config = { machines: [invoice, ...machines.slice(-6)] };
  const first = generateMigration(config);
  expect(generateMigration(config)).toEqual(first);
  expect(generateMigration(config, JSON.parse(JSON.stringify(first.snapshot)))).toBeUndefined();
});
