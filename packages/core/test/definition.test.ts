import { DefinitionError, defineConfig, defineMachine, edges, eventsFrom, targetsOf } from 'statewall';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { warnings } from '#core';
import { invoice } from '../../../test/fixtures/invoice.js';

const door = {
  name: 'door',
  table: 'doors',
  initial: 'open',
  states: { open: {}, shut: {}, gone: { final: true } },
  events: { close: { from: 'open', to: 'shut' }, remove: { from: '*', to: 'gone' } },
};
const define = (changes) => defineMachine({ ...door, ...changes });
const withEvent = (event) => ({ events: { ...door.events, close: { ...door.events.close, ...event } } });
const withState = (state) => ({ states: { ...door.states, shut: state } });
const holds = { message: 'No.', check: (eb) => eb('a', '=', 1) };

function problemsOf(declare) {
  try {
    declare();
  } catch (error) {
    if (error instanceof DefinitionError) return error.problems;
    throw error;
  }
  return [];
}

describe('a definition that cannot work', () => {
  test.each([
    [withEvent({ to: 'shutt' }), 'events.close.to names the unknown state "shutt". Did you mean "shut"?'],
    [withEvent({ from: 'gone' }), 'events.close leaves "gone", which is final'],
    [withEvent({ form: 'open' }), 'events.close.form is not an option. Did you mean "from"?'],
    [withEvent({ to: undefined }), 'events.close needs either to or branches.'],
    [withEvent({ input: z.string() }), 'events.close.input must be a zod 4 object'],
    [withEvent({ when: { a: holds }, guards: { a: () => true } }), 'two rules named "a"'],
    [withEvent({ when: { a: holds.check } }), 'events.close.when.a must be an object, not a function.'],
    [withEvent({ actors: [] }), 'events.close.actors must not be empty.'],
    [withEvent({ tool: { name: 'close the door' } }), 'has the tool name "close the door"'],
    [withState({ value: 'open' }), 'States "open", "shut" both store "open"'],
    [withState({ value: 1 }), 'Some states store integers and some store text'],
    [withState({ requires: ['a'], forbids: ['a'] }), 'both requires and forbids "a"'],
    [withState({ after: { '1d': 'close' } }), 'fires "close", which does not leave "shut"'],
    [withState({ after: { soon: 'remove' } }), 'A key of states.shut.after must be a duration'],
    [{ initial: 'ajar' }, 'initial names the unknown state "ajar"'],
    [{ mode: 'enforced' }, 'mode must be one of "observe", "enforce", "strict", not "enforced".'],
    [{ name: 'a\0b' }, 'name must be non-empty, well-formed text'],
    [{ states: undefined }, 'states is missing.'],
  ])('%#: $1', (changes, problem) => {
    expect(problemsOf(() => define(changes)).join('\n')).toContain(problem);
  });

  test('lists every problem at once', () => {
    const changes = {
      ...withEvent({ from: 'gone', to: 'nowhere' }),
      ...withState({ value: 'open' }),
      tuoch: 'at',
    };
    expect(problemsOf(() => define(changes))).toHaveLength(4);
    expect(() => define(changes)).toThrow(/^The machine "door" cannot work:\n {2}- tuoch is not an option/);
    const badDelay = { ...changes, ...withState({ after: { '3 days': 'nothing' } }) };
    expect(() => define(badDelay)).toThrow(/3 days.*nowhere/s);
  });
});

test('unreachable states and shadowed branches are warnings', () => {
  const machine = define({
    events: {
      close: { from: 'open', branches: [{ to: 'shut' }, { to: 'gone', when: { holds } }] },
    },
  });
  expect(warnings(machine)).toEqual([
    'door: state "gone" is unreachable: no path leads to it from an initial state.',
    'door: branch 2 of "close" is shadowed from "open": an earlier branch is always taken first.',
  ]);
  expect(warnings(invoice)).toEqual([]);
});

test('the graph helpers say which events leave a state, and where they lead', () => {
  expect(eventsFrom(invoice, 'pending')).toEqual(['approve', 'review', 'expire']);
  expect(eventsFrom(invoice, 'paid')).toEqual([]);
  expect(targetsOf(invoice, 'pending', 'review')).toEqual(['rejected', 'pending']);
  expect(targetsOf(invoice, 'pending', 'pay')).toEqual([]);
  expect(edges(define({}))).toEqual([
    { event: 'close', from: 'open', to: 'shut' },
    { event: 'remove', from: 'open', to: 'gone' },
    { event: 'remove', from: 'shut', to: 'gone' },
  ]);
});

test.each([
  [{ machines: [door] }, 'machines[0] must be the result of defineMachine'],
  [{ machines: [define({}), define({ table: 'gates' })] }, 'Two machines are named "door"'],
  [{ machines: [define({}), define({ name: 'gate' })] }, 'both use public.doors.status'],
  [{ machines: [], grantto: 'app' }, 'grantto is not an option. Did you mean "grantTo"?'],
  [{ machines: [], schema: 'public' }, "schema must be a schema of Statewall's own"],
])('a config that cannot work, %#: $1', (config, problem) => {
  expect(problemsOf(() => defineConfig(config as never)).join('\n')).toContain(problem);
});
