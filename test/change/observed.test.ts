import { defineMachine } from 'statewall';
import { generateMigration } from 'statewall/codegen';
import { migrate } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { freshDatabase } from '../support/database.js';
import { findings } from '../support/tamper.js';

const define = (states: string, edges: string[] = [], more = {}) =>
  defineMachine({
    name: 'task',
    table: 'tasks',
    mode: 'observe',
    initial: states[0],
    states: Object.fromEntries([...states].map((state) => [state, {}])),
    events: Object.fromEntries(edges.map(([from, to]) => [`${from}_${to}`, { from, to }])),
    ...more,
  });

/** A live table with a row for each of `values`, observed with the states a, b and x and no edge. */
async function adopted(...values: (string | null)[]) {
  const { db, client, query } = await freshDatabase({
    setup: 'create table tasks (id serial primary key, status text)',
  });
  await query('insert into tasks (status) select unnest($1::text[])', [values]);
  const migrations = [];
  let machine: ReturnType<typeof define>;
  const install = async (next) => {
    machine = next;
    migrations.push(generateMigration({ machines: [machine] }, migrations.at(-1)?.snapshot));
    await migrate({ db, migrations });
  };
  await install(define('abx'));
  const report =
    "select concat(from_state, '>', to_state) as edge from statewall.observed_writes('task', null) order by 1";
  return {
    client,
    query,
    install,
    undo: () => query(migrations.pop().down),
    write: (id: number, status: string) => query('update tasks set status = $2 where id = $1', [id, status]),
    scan: async () => findings(await client.scan(machine)),
    report: async () => (await query(report)).map(({ edge }) => edge),
    replay: async () => (await client.replay(machine)).refused.map(({ entry }) => entry.id),
  };
}

test('an observed write stays accepted when its edge is renamed, and then removed', async () => {
  const { install, write, query, scan, report } = await adopted('a', 'a');
  await write(1, 'b');
  await write(2, 'x');
  await query("insert into tasks values (3, 'b')");
  await install(define('abx', ['ab'], { initial: ['a', 'b'] }));
  await install(define('acx', ['ac'], { initial: ['a', 'c'], moved: { b: 'c' } }));
  expect([await scan(), await report()]).toEqual([['2 illegal_history'], ['a>x']]);

  await install(define('acx'));
  expect([await scan(), await report()]).toEqual([['2 illegal_history'], ['>c', 'a>c', 'a>x']]);
});

test('its edge can be declared after renames, also of a state that no row was in', async () => {
  const { install, write, scan, report, replay } = await adopted('a');
  await write(1, 'b');
  await write(1, 'x');
  await install(define('acx', [], { moved: { b: 'c' } }));
  await install(define('adx', [], { moved: { c: 'd' } }));
  expect([await scan(), await report()]).toEqual([['1 illegal_history'], ['a>d', 'd>x']]);

  await install(define('adx', ['ad', 'dx'], { mode: 'enforce' }));
  expect([await scan(), await report(), await replay()]).toEqual([[], [], []]);
});

test('a new state that takes an old name does not answer for the old one', async () => {
  const { install, write, scan, report } = await adopted('a');
  await write(1, 'b');
  await install(define('acx', [], { moved: { b: 'c' } }));
  await install(define('abcx', ['ab']));
  expect([await scan(), await report()]).toEqual([['1 illegal_history'], ['a>c']]);
});

test('a write between two states is no finding once they are merged', async () => {
  const { install, write, scan, report } = await adopted('x');
  await write(1, 'b');
  await install(define('ab', [], { moved: { x: 'b' } }));
  expect([await scan(), await report()]).toEqual([[], []]);
});

test('after a merge is undone, a write to either state is reported as it was made', async () => {
  const { install, undo, write, report } = await adopted('a');
  await install(define('ab', [], { moved: { x: 'b' } }));
  await undo();
  await write(1, 'x');
  expect(await report()).toEqual(['a>x']);
});

test('correcting a value that is no state is no finding, but having written it is', async () => {
  const { write, scan, report } = await adopted('B', null, 'a');
  await write(3, 'B');
  for (const id of [1, 2, 3]) await write(id, 'b');
  expect([await scan(), await report()]).toEqual([['3 illegal_history'], ['a>B']]);
});

test.each([
  ['its name', 'h'],
  ['another value', '9'],
])('a state that was missed, and stores %s, takes in the rows that hold it', async (_, value) => {
  const { install, write, query, client, scan, report, replay } = await adopted(value, 'a', 'a');
  await write(2, value);
  await write(3, value);
  await write(3, 'a');
  const states = { a: {}, b: {}, x: {}, h: { value, after: { '1h': 'h_a' } } };
  const complete = define('abxh', ['ah', 'ha'], { states });
  expect((await client.replay(complete)).refused).toEqual([]);
  await install(complete);
  expect(await query('select entity_id, state from statewall.timers order by 1')).toEqual([
    { entity_id: '1', state: 'h' },
    { entity_id: '2', state: 'h' },
  ]);
  await write(1, 'a');
  expect([await scan(), await report(), await replay()]).toEqual([[], [], []]);
});

test('a write out of a state that was missed must still be declared', async () => {
  const { install, write, scan, report } = await adopted('9');
  await write(1, 'b');
  await install(define('abxh', [], { states: { a: {}, b: {}, x: {}, h: { value: '9' } } }));
  expect([await scan(), await report()]).toEqual([['1 illegal_history'], ['h>b']]);
});

test('a value that is no state has an unbroken history, also when a state takes it as its name', async () => {
  const { install, write, query, scan } = await adopted('B', 'c');
  await install(define('acx', [], { states: { a: {}, c: { value: 'b' }, x: {} }, moved: { b: 'c' } }));
  for (const id of [1, 2]) await write(id, 'a');
  expect(await scan()).toEqual([]);
  expect(
    await query(
      'select array_agg(to_state order by seq) as path from statewall.history group by entity_id order by entity_id',
    ),
  ).toEqual([{ path: ['B', 'a'] }, { path: ['c', 'unknown value c', 'a'] }]);
});

test('an old writer that stores the value of a renamed state is found, while `moved` still names it', async () => {
  const { install, write, scan, report, replay } = await adopted('a');
  await install(define('acx', ['ac'], { moved: { b: 'c' } }));
  await write(1, 'b');
  expect([await scan(), await report(), await replay()]).toEqual([
    ['1 illegal_history', '1 unknown_state'],
    ['a>b'],
    ['1'],
  ]);
});
