import { randomUUID } from 'node:crypto';
import { defineMachine, type Machine } from 'statewall';
import { testDatabase } from 'statewall/testing';
import { callers, compare, type Way } from '../rounds.js';
import { actor } from '../shop.js';

const toggle = {
  initial: 'off',
  states: { off: {}, on: {} },
  events: {
    flip: {
      branches: [
        { from: 'off', to: 'on' },
        { from: 'on', to: 'off' },
      ],
    },
  },
} as const;

// Rows go back and forth, so that a run never uses them up.
const define = (name: string, more: object = {}) =>
  defineMachine({ ...toggle, name, table: name, ...more }) as Machine;
const loner = define('loners');
const turner = define('turners', { events: { flip: { ...toggle.events.flip, lockBy: 'parent_id' } } });
const follower = define('followers', {
  events: { open: { from: 'off', to: 'on' }, close: { from: 'on', to: 'off' } },
});
const voter = define('voters', {
  parent: { machine: follower, by: 'parent_id', rollUp: { open: { all: ['on'] }, close: { any: ['off'] } } },
  events: { flip: { ...toggle.events.flip, parentIn: ['on', 'off'] } },
});
const leader = define('leaders');
const member = define('members', { parent: { machine: leader, by: 'parent_id', cascade: { flip: 'flip' } } });
const machines = [loner, turner, follower, voter, leader, member];

const size = 10_000;
const range = (first: number, length: number) => Array.from({ length }, (_, index) => first + index);

export async function* families(url: string) {
  const { client, query, close } = await testDatabase({
    url,
    machines,
    setup: machines
      .map(
        ({
          table,
        }) => `create table ${table} (id integer primary key, parent_id integer, status text not null default 'off');
        create index on ${table} (parent_id, status);`,
      )
      .join(''),
  });
  const fill = (table: string, first: number, count: number, parent: string) =>
    query(
      `insert into ${table} (id, parent_id) select id, ${parent} from generate_series(${first}, ${first + count - 1}) id`,
    );
  for (const table of ['loners', 'turners']) await fill(table, 1, size, 'id');
  for (const table of ['followers', 'leaders']) await fill(table, 1, 2 * size + 1, 'null');
  // Voters: only children, then pairs of which one never votes, then one large family.
  await fill('voters', 1, size, 'id');
  await fill('voters', size + 1, 2 * size, `${size} + 1 + id % ${size}`);
  await fill('voters', 3 * size + 1, size, String(2 * size + 1));
  await fill('members', 1, size, '1');
  await fill('members', size + 1, size / 10, '2');
  await query('vacuum analyze');

  const flip = async (machine: Machine, id: number, caused?: number) => {
    const result = await client.transitionOrThrow(machine, id, 'flip', {
      actor,
      idempotencyKey: randomUUID(),
    });
    if (result.caused?.length !== caused)
      throw new Error(`It caused ${result.caused?.length}, not ${caused}.`);
    return caused || 1;
  };
  const inTurn = (
    machine: Machine,
    first: number,
    { caused = undefined as number | undefined, count = 8 } = {},
  ) => {
    let next = 0;
    return callers(count, () => flip(machine, first + (next++ % size), caused));
  };
  const bulk = (run: Way['run']): Way => ({ prepare: () => query('vacuum'), run });

  const calls = await compare({
    alone: inTurn(loner, 1),
    lockBy: inTurn(turner, 1),
    child: inTurn(voter, size + 1, { caused: 0 }),
    rollUp: inTurn(voter, 1, { caused: 1 }),
    fewSiblings: inTurn(voter, size + 1, { caused: 0, count: 1 }),
    manySiblings: inTurn(voter, 3 * size + 1, { caused: 0, count: 1 }),
  });
  yield calls.ratio('time of a call with `lockBy`, against a machine with none', 'alone', 'lockBy');
  yield calls.ratio("time of a child's call with `parentIn`, whose roll-up is not due", 'alone', 'child');
  yield calls.ratio('the same when it rolls its parent up', 'alone', 'rollUp');
  yield calls.ratio(
    "time of a child's call beside 10,000 siblings, against beside one",
    'fewSiblings',
    'manySiblings',
    { atMost: 2 },
  );

  const { ratio } = await compare({
    batch: bulk(async () => (await client.transitionMany(loner, range(1, size), 'flip', { actor })).length),
    large: bulk(() => flip(leader, 1, size)),
    small: bulk(() => flip(leader, 2, size / 10)),
  });
  yield ratio('time of a cascade over 10,000 children, against a batch of 10,000', 'batch', 'large');
  yield ratio('its time for each child, against a cascade over 1,000', 'small', 'large', { atMost: 1.2 });
  await close();
}
