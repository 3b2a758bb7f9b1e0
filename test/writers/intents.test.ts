import { defineMachine } from 'statewall';
import { expect, test } from 'vitest';
import { freshDatabase } from '../support/database.js';

const door = (emit: string[]) =>
  defineMachine({
    name: 'door',
    table: 'doors',
    initial: 'shut',
    states: { shut: {}, open: {}, locked: {}, broken: {}, gone: {} },
    events: {
      open: { from: 'shut', to: 'open', emit },
      close: { from: 'open', to: 'shut', emit },
      slam: { from: 'open', to: 'shut', emit },
      lock: { from: 'shut', to: 'locked', emit, actors: ['user'] },
      remove: { from: 'open', to: 'gone', emit },
      kick: {
        from: 'shut',
        to: 'broken',
        emit,
        when: { thin: { message: 'It is thick.', check: (eb) => eb('id', '=', 1) } },
      },
    },
  });

const actor = { type: 'user', id: 'u_1' };
const write = (id: number, state: string) => `update doors set status = '${state}' where id = ${id}`;
const intending = (id: number, event: string, via: string, statement: string) => `do $$ begin
  perform set_config('statewall_call.intent', '(1,door,"""public"".""doors""",${id},${event},0,${via},,,,,)', true);
  ${statement}; end $$`;

const stories = {
  'calls and direct writes': ({ client, query }, machine) => [
    () => client.transition(machine, 1, 'open', { actor, idempotencyKey: 'k', context: { run: 1 } }),
    () => client.transition(machine, 1, 'open', { actor, idempotencyKey: 'k' }),
    () => query(write(1, 'shut')),
    () => query(write(1, 'locked')),
    () => query(write(1, 'broken')),
    () => query(write(2, 'broken')),
    () => query(write(2, 'open')),
    () => client.quarantine(machine, 2, { actor, reason: 'It creaks.' }),
    () => query(write(2, 'gone')),
  ],
  'intents that do not cover the write': ({ query }) => [
    () => query(intending(2, 'lock', 'call', write(1, 'locked'))),
    () => query(intending(1, 'open', 'call', write(1, 'locked'))),
    () => query(intending(1, 'lock', 'made_up', write(1, 'locked'))),
  ],
  'a trigger that writes ahead of its statement': ({ query }) => [
    () =>
      query(`create function follow() returns trigger language plpgsql as $$
        begin ${write(2, 'gone')}; return null; end $$`),
    () =>
      query(
        'create trigger follow after update on doors for each row when (new.id = 1) execute function follow()',
      ),
    () => query("update doors set status = 'open'"),
  ],
};

async function play(story, emit: string[]) {
  const machine = door(emit);
  const database = await freshDatabase({
    machines: [machine],
    setup: "create table doors (id integer primary key, status text not null default 'shut')",
  });
  await database.query('insert into doors (id) values (1), (2)');
  const errors = [];
  for (const step of story(database, machine)) await step().catch(({ message }) => errors.push(message));
  return {
    errors,
    history:
      await database.query(`select entity_id, kind, outcome, event, from_state, to_state, via, actor, context, role
      from statewall.history order by entity_id, seq`),
    keys: await database.query(
      "select subject, key, request, result - 'version' from statewall.idempotency_keys",
    ),
    tallies: await database.query('select counter, sum(amount) from statewall.tallies group by 1 order by 1'),
  };
}

test.for([
  ['calls and direct writes', 3, 7],
  ['intents that do not cover the write', 3, 2],
  ['a trigger that writes ahead of its statement', 0, 5],
])('edges with and without messages record %s alike', async ([name, refusals, entries]) => {
  const silent = await play(stories[name], []);
  expect(silent).toEqual(await play(stories[name], ['door.moved']));
  expect([silent.errors.length, silent.history.length]).toEqual([refusals, entries]);
});
