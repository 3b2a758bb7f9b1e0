import { defineMachine } from 'statewall';
import { legalPaths } from 'statewall/testing';
import { expect, test } from 'vitest';

const pathsOf = (initial, states, events) =>
  legalPaths(
    defineMachine({
      name: 'thing',
      table: 'things',
      initial,
      states: Object.fromEntries(states.map((state) => [state, {}])),
      events,
    }),
  );
const namesOf = (...given) => pathsOf(...given).map(({ name }) => name);

test('each edge ends one path, which takes the shortest way there', () => {
  const paths = pathsOf('a', ['a', 'b', 'c'], {
    step: { from: 'a', to: 'b' },
    finish: { from: ['a', 'b'], to: 'c' },
    repeat: { from: 'c', to: 'c' },
  });

  expect(paths.map(({ name }) => name)).toEqual([
    'a -step-> b',
    'a -finish-> c',
    'a -step-> b -finish-> c',
    'a -finish-> c -repeat-> c',
  ]);
  expect(paths[2]).toMatchObject({
    initial: 'a',
    end: 'c',
    steps: [
      { event: 'step', from: 'a', to: 'b' },
      { event: 'finish', from: 'b', to: 'c' },
    ],
  });
});

test('a path starts in the nearest initial state, and an unreachable edge has none', () => {
  expect(
    namesOf(['a', 'b'], ['a', 'b', 'c', 'lost'], {
      step: { from: 'a', to: 'b' },
      finish: { from: ['b', 'lost'], to: 'c' },
    }),
  ).toEqual(['a -step-> b', 'b -finish-> c']);
});

test('states behind each live branch are found', () => {
  const when = { big: { message: 'It is small.', check: (eb) => eb('amount', '>', 1) } };
  expect(
    namesOf('a', ['a', 'b', 'c', 'shadowed'], {
      sort: { from: 'a', branches: [{ to: 'b', when }, { to: 'c' }, { to: 'shadowed' }] },
      back: { from: ['b', 'c', 'shadowed'], to: 'a' },
    }),
  ).toEqual(['a -sort-> b', 'a -sort-> c', 'a -sort-> b -back-> a', 'a -sort-> c -back-> a']);
});

test('no path takes an event in a state that ignores it', () => {
  expect(namesOf('a', ['a', 'b', 'c'], { go: { from: '*', to: 'b', ignoreIn: ['b'] } })).toEqual([
    'a -go-> b',
  ]);
});

test('names may be any text', () => {
  expect(
    namesOf('#a.b', ['#a.b', '__proto__', 'start'], {
      '*': { from: '#a.b', to: '__proto__' },
      'xstate.init': { from: '__proto__', to: 'start' },
    }),
  ).toEqual(['#a.b -*-> __proto__', '#a.b -*-> __proto__ -xstate.init-> start']);
});
