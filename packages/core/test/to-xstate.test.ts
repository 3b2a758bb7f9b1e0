import { defineMachine, edges, fromXState, toXState } from 'statewall';
import { expect, test } from 'vitest';
import { createActor, SimulatedClock, transition } from 'xstate';

const condition = (column) => ({ message: `No ${column}.`, check: (eb) => eb(column, '=', true) });
const conditions = { small: condition('small'), known: condition('known'), cleared: condition('cleared') };
const { small, known } = conditions;

const invoice = defineMachine({
  name: 'invoice',
  table: 'invoices',
  initial: ['pending', 'approved'],
  states: {
    pending: { description: 'It waits.', after: { '14d': 'expire' } },
    held: {},
    approved: {},
    paid: { final: true },
    expired: { final: true },
  },
  events: {
    review: { from: 'pending', branches: [{ to: 'approved', when: { small, known } }, { to: 'held' }] },
    remind: { from: 'pending', to: 'pending' },
    pay: { from: 'approved', to: 'paid', ignoreIn: ['paid'], guards: { cleared: () => true } },
    expire: { from: '*', to: 'expired', ignoreIn: ['held'] },
  },
});

const next = (chart, value, event) => transition(chart, chart.resolveState({ value }), event)[0];

function start(chart) {
  const clock = new SimulatedClock();
  return { actor: createActor(chart, { clock }).start(), wait: (days) => clock.increment(days * 86_400_000) };
}

test('the first branch is taken whose guards the event does not list as failed', () => {
  const chart = toXState(invoice);
  expect(next(chart, 'pending', { type: 'review' }).value).toBe('approved');
  expect(next(chart, 'pending', { type: 'review', failed: ['known'] }).value).toBe('held');
  expect(next(chart, 'approved', { type: 'pay', failed: ['cleared'] }).value).toBe('approved');
  expect(next(chart, 'approved', { type: 'pay' })).toMatchObject({ value: 'paid', status: 'done' });
});

test('a provided guard is told which event and branch it stands in', () => {
  const asked = [];
  const refuse = (_, place) => asked.push(place) < 0;
  const chart = toXState(invoice).provide({ guards: { small: refuse } });
  expect(next(chart, 'pending', { type: 'review' }).value).toBe('held');
  expect(asked).toEqual([{ event: 'review', branch: 0 }]);
});

test('ignoreIn comes before the edge', () => {
  expect(next(toXState(invoice), 'held', { type: 'expire' }).value).toBe('held');
});

test('an actor starts in the first initial state, or in the one given', () => {
  expect(start(toXState(invoice)).actor.getSnapshot().value).toBe('pending');
  expect(start(toXState(invoice, { initial: 'held' })).actor.getSnapshot().value).toBe('held');
  expect(() => toXState(invoice, { initial: 'hold' })).toThrow('no state "hold". Did you mean "held"?');
});

test('a timer runs on through a self-transition, and ends with its state', () => {
  const reminded = start(toXState(invoice));
  reminded.wait(13);
  reminded.actor.send({ type: 'remind' });
  expect(reminded.actor.getSnapshot().value).toBe('pending');
  reminded.wait(1);
  expect(reminded.actor.getSnapshot().value).toBe('expired');

  const reviewed = start(toXState(invoice));
  reviewed.actor.send({ type: 'review' });
  reviewed.wait(20);
  expect(reviewed.actor.getSnapshot().value).toBe('approved');
});

test('a timer that the database would reject does not fire', () => {
  const { actor, wait } = start(
    toXState(
      defineMachine({
        name: 'thing',
        table: 'things',
        initial: 'a',
        states: { a: { after: { '1d': 'go' } }, b: {} },
        events: { go: { from: 'a', to: 'b', actors: ['user'] } },
      }),
    ),
  );
  wait(2);
  expect(actor.getSnapshot().value).toBe('a');
});

test('a round trip keeps states, timers, branches and ignoreIn', () => {
  const back = fromXState(toXState(invoice), { table: 'invoices', guards: conditions });
  const event = (wanted) => back.events.find(({ name }) => name === wanted);

  expect(back).toMatchObject({ name: 'invoice', initial: invoice.initial, states: invoice.states });
  expect(back.events.map(({ name }) => name).sort()).toEqual(['expire', 'pay', 'remind', 'review']);
  expect(event('review')).toEqual(invoice.events[0]);
  expect(event('pay').ignoreIn).toEqual(['paid']);
  expect(event('expire')).toMatchObject({
    ignoreIn: ['held'],
    branches: [{ from: ['pending', 'approved'] }],
  });
});

test('names may be any text: only those that XState reserves get brackets', () => {
  const plain = ['a', 'a.b', '.a', 'a.', 'a\\b', 'a*', 'é ü', '[a]', '0'];
  const states = new Map([
    ...[...plain, 'constructor', 'xstate.init', 'a.*'].map((name) => [name, name]),
    ...['#', '#a.b', '__proto__', '[#]'].map((name) => [name, `[${name}]`]),
  ]);
  const events = new Map([
    ...[...plain, '#a'].map((name) => [name, name]),
    ...['*', 'a.*', 'xstate.init', 'xstate.stop', '__proto__', 'toString', '[*]'].map((n) => [n, `[${n}]`]),
  ]);
  const names = [...states.keys()];
  const targets = new Map([...events.keys()].map((event, index) => [event, names[index % names.length]]));
  const machine = defineMachine({
    name: '#odd.one',
    table: 'things',
    initial: '__proto__',
    states: Object.fromEntries(names.map((name) => [name, {}])),
    events: Object.fromEntries([...targets].map(([event, to]) => [event, { from: '*', to }])),
  });
  const chart = toXState(machine);

  expect(start(chart).actor.getSnapshot().value).toBe('[__proto__]');
  expect(Object.keys(JSON.parse(JSON.stringify(chart)).states)).toHaveLength(states.size);
  for (const value of states.values()) {
    for (const [event, type] of events) {
      expect(next(chart, value, { type }).value).toBe(states.get(targets.get(event)));
    }
    expect(next(chart, value, { type: 'a.unknown' }).value).toBe(value);
  }
  const sorted = (given) => edges(given).map(JSON.stringify).sort();
  expect(sorted(fromXState(chart, { table: 'things' }))).toEqual(sorted(machine));
});
