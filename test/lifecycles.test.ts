import { readdirSync, readFileSync } from 'node:fs';
import { defineMachine, fromXState, toXState } from 'statewall';
import { parseRefusal } from 'statewall/postgres';
import { describe, expect, test } from 'vitest';
import { transition } from 'xstate';
import { sharedDatabase } from './support/database.js';

// Every expected answer comes from the JSON, through `winner`. None comes from Statewall's own graph.

const folder = new URL('./fixtures/lifecycles/', import.meta.url);
const lifecycles = readdirSync(folder)
  .filter((file) => file.endsWith('.json'))
  .map((file) => JSON.parse(readFileSync(new URL(file, folder), 'utf8')));

const distinct = (items) => [...new Set(items)];
const subsets = (items) => items.reduce((sets, item) => sets.flatMap((set) => [set, [...set, item]]), [[]]);

test('all eight lifecycles are there, each with its source', () => {
  expect(lifecycles.filter(({ source }) => source)).toHaveLength(8);
});

describe.each(lifecycles)('$name', ({ name, initial, states, stored, transitions }) => {
  const events = distinct(transitions.map(({ event }) => event));
  const guards = distinct(transitions.flatMap(({ when }) => when ?? []));
  const columnOf = (guard) => `guard_${guards.indexOf(guard)}`;
  const storedAs = (state) => stored?.[state] ?? state;
  const leaving = (state, event) => transitions.filter((t) => t.event === event && t.from.includes(state));
  const winner = (state, event, failing) => leaving(state, event).find(({ when }) => !failing.includes(when));
  const waysToFail = (entries) => subsets(distinct(entries.flatMap(({ when }) => when ?? [])));

  const conditions = Object.fromEntries(
    guards.map((guard) => [
      columnOf(guard),
      { message: guard, check: (eb) => eb(columnOf(guard), '=', true) },
    ]),
  );
  const branchOf = ({ from, to, when }) => ({
    from,
    to,
    when: when && { [columnOf(when)]: conditions[columnOf(when)] },
  });
  const stateOptions = Object.fromEntries(states.map((state) => [state, { value: storedAs(state) }]));
  const machine = defineMachine({
    name,
    table: 'things',
    initial,
    states: stateOptions,
    events: Object.fromEntries(
      events.map((event) => [
        event,
        { branches: transitions.filter((t) => t.event === event).map(branchOf) },
      ]),
    ),
  });
  const database = sharedDatabase({
    machines: [machine],
    setup: `create table things (
      id serial primary key, status ${stored ? 'integer' : 'text'} not null
      ${guards.map((guard) => `, ${columnOf(guard)} boolean not null`).join('')})`,
  });

  const calls = states.flatMap((from) =>
    events.flatMap((event) => waysToFail(leaving(from, event)).map((failing) => ({ from, event, failing }))),
  );

  /** Runs each case on a row of its own, and gives what was answered and what the tables then hold. */
  async function run(cases, act) {
    const rows = await database.client.importRows(
      machine,
      cases.map(({ from, failing }) => ({
        status: from,
        ...Object.fromEntries(guards.map((guard) => [columnOf(guard), !failing.includes(guard)])),
      })),
    );
    const answers = [];
    for (const [index, { id }] of rows.entries()) answers.push(await act(id, cases[index]));
    const held = await database.query(
      `select status, (
         select coalesce(json_agg(json_build_array(event, from_state, to_state, via)), '[]')
         from statewall.history
         where machine = $2 and entity_id = id::text and kind = 'transition' and outcome = 'applied') as history
       from things where id >= $1 order by id`,
      [rows[0].id, name],
    );
    return cases.map((given, index) => ({ ...given, answer: answers[index], ...held[index] }));
  }

  test('every pair of states, by raw SQL', async () => {
    const cases = states.flatMap((from) =>
      states.flatMap((to) => {
        const rivals = events
          .map((event) => leaving(from, event))
          .filter((all) => all.some((t) => t.to === to));
        return waysToFail(rivals.flat()).map((failing) => ({ from, to, failing }));
      }),
    );
    const actual = await run(cases, (id, { to }) =>
      database.query('update things set status = $1 where id = $2', [storedAs(to), id]).then(
        () => 'ok',
        (error) => parseRefusal(error)?.code ?? error,
      ),
    );

    expect(actual).toEqual(
      cases.map((given) => {
        const { from, to, failing } = given;
        const unmoved = { ...given, status: storedAs(from), history: [] };
        if (from === to) return { ...unmoved, answer: 'ok' };
        const fitting = events.filter((event) => winner(from, event, failing)?.to === to);
        if (fitting.length === 0) {
          const isEdge = transitions.some((t) => t.from.includes(from) && t.to === to);
          return { ...unmoved, answer: isEdge ? 'precondition_failed' : 'illegal_transition' };
        }
        const credited = fitting.length === 1 ? fitting[0] : null;
        return { ...given, answer: 'ok', status: storedAs(to), history: [[credited, from, to, 'direct']] };
      }),
    );
  });

  test('every state and event, through the client', async () => {
    const actual = await run(calls, async (id, { event }) => {
      const result = await database.client.transition(machine, id, event);
      return result.ok ? { to: result.to } : { code: result.code, allowed: result.allowed };
    });

    expect(actual).toEqual(
      calls.map((given) => {
        const { from, event, failing } = given;
        const to = winner(from, event, failing)?.to;
        if (to)
          return { ...given, answer: { to }, status: storedAs(to), history: [[event, from, to, 'call']] };
        const code = leaving(from, event).length > 0 ? 'precondition_failed' : 'illegal_transition';
        const allowed = events.filter((other) => winner(from, other, failing));
        return { ...given, answer: { code, allowed }, status: storedAs(from), history: [] };
      }),
    );
  });

  test('a raw insert, in every state', async () => {
    const columns = guards.map((guard) => `, ${columnOf(guard)}`).join('');
    const insert = `insert into things (status${columns}) values ($1${', true'.repeat(guards.length)})`;
    for (const state of states) {
      const answer = await database.query(insert, [storedAs(state)]).then(
        () => 'ok',
        (error) => parseRefusal(error)?.code ?? error,
      );
      expect(answer, state).toBe(initial.includes(state) ? 'ok' : 'illegal_transition');
    }
  });

  test('every state and event in XState, also after a round trip', () => {
    const back = fromXState(toXState(machine), { table: 'things', guards: conditions, states: stateOptions });
    expect(back.initial).toEqual(initial);

    for (const chart of [toXState(machine), toXState(back)]) {
      const actual = calls.map(({ from, event, failing }) => {
        const snapshot = chart.resolveState({ value: from });
        const sent = { type: event, failed: failing.map(columnOf) };
        return snapshot.can(sent) ? transition(chart, snapshot, sent)[0].value : undefined;
      });
      expect(actual).toEqual(calls.map(({ from, event, failing }) => winner(from, event, failing)?.to));
    }
  });
});
