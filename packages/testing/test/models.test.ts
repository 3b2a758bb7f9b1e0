import * as fc from 'fast-check';
import { type Model, models } from 'statewall/testing';
import { describe, expect, test } from 'vitest';
import { linearizable } from '../src/claims/models/linearizable.js';

/** `'a write x ok 1-2'`: caller, type, value, outcome, and when. `#1` at the end joins deliveries of one call. */
function operation(line: string, index: number) {
  const [caller, type, value, outcome, times, call = index] = line.split(' ');
  const [invoked, completed] = times.split('-').map((at) => ({ at: Number(at), clock: Number(at) }));
  return { call, caller, type, key: 'k', value, human: caller === 'human', outcome, invoked, completed };
}

function cases(model: Model, table: [name: string, history: string[], stored: string, rules: string[]][]) {
  test.each(table)('%s', (_name, lines, stored, rules) => {
    const [rows, initial = []] = stored
      .split(' from ')
      .map((values) => [...values].map((value) => ({ key: 'k', value })));
    const breaches = model.check({ key: 'k', history: lines.map(operation), initial, rows });
    expect(breaches.map(({ rule }) => rule)).toEqual(rules);
  });
}

describe('a ledger', () => {
  cases(models.ledger(''), [
    ['accepts a retry that took effect once', ['a apply - unknown 1-2', 'a apply - ok 3-4'], 'x', []],
    ['accepts an unknown call that happened', ['a apply - unknown 1-2', 'a apply - fail 3-4'], 'x', []],
    ['accepts an unknown call that did not', ['a apply - unknown 1-2'], '', []],
    ['accepts a refusal of what was there before', ['a apply - fail 1-2'], 'x from x', []],
    ['rejects two effects of one ok', ['a apply - unknown 1-2', 'a apply - ok 3-4'], 'xx', ['at_most_once']],
    ['rejects an ok with no effect', ['a apply - ok 1-2'], '', ['no_lost_acknowledgement']],
    ['rejects a refusal with an effect', ['a apply - fail 1-2'], 'x', ['no_phantom']],
    [
      'rejects an effect after a cancel',
      ['b cancel - ok 1-2', 'a apply - unknown 3-4'],
      'x',
      ['cancel_holds'],
    ],
  ]);
});

describe('a queue', () => {
  cases(models.queue(''), [
    ['accepts a message that was handled twice', ['a enqueue - ok 1-2'], 'xx', []],
    ['accepts the loss of one that was never acknowledged', ['a enqueue - unknown 1-2'], '', []],
    ['rejects a lost message', ['a enqueue - ok 1-2'], '', ['no_lost_acknowledgement']],
    ['rejects the loss of one that was waiting', ['a work - ok 1-2'], ' from x', ['no_lost_acknowledgement']],
    ['rejects a message that was refused', ['a enqueue - fail 1-2'], 'x', ['no_phantom']],
  ]);
});

describe('a log', () => {
  cases(models.log(''), [
    ['accepts either order of calls that overlap', ['a append x ok 1-4', 'b append y ok 2-3'], 'yx', []],
    ['accepts an unknown call that lands late', ['a append x unknown 1-2', 'a append y ok 3-4'], 'yx', []],
    ['rejects a swap', ['a append x ok 1-2', 'b append z ok 1-9', 'a append y ok 3-4'], 'yzx', ['in_order']],
    ['rejects a rewritten past', ['a append z ok 1-2'], 'yxz from xy', ['in_order']],
    ['rejects a repeat', ['a append x ok 1-2', 'a append x ok 3-4'], 'xx', ['at_most_once']],
    ['rejects a gap', ['a append x ok 1-2', 'a append y ok 3-4'], 'y', ['no_lost_acknowledgement']],
    ['rejects an entry from nowhere', ['a append x ok 1-2'], 'xq', ['no_phantom']],
  ]);
});

describe('a register', () => {
  const replay = ['a write x ok 1-2 #1', 'human write h ok 3-4', 'a write x ok 5-6 #1'];
  const retry = ['a write x unknown 1-2 #1', 'human write h ok 3-4', 'a write x ok 5-6 #1'];
  cases(models.register(''), [
    ['accepts an old read during a write', ['a write x ok 1-4', 'b read o ok 2-3'], 'x from o', []],
    [
      'accepts an unknown write that lands late',
      ['a write x unknown 1-2', 'b read o ok 3-4'],
      'x from o',
      [],
    ],
    ['accepts a replay that changes nothing', replay, 'h', []],
    ['accepts a write that is newer than the edit', ['human write h ok 1-2', 'a write x ok 3-4'], 'x', []],
    ['rejects a replay over an edit', replay, 'x', ['human_edit_wins']],
    ['rejects a retry over an edit', retry, 'x', ['human_edit_wins']],
    ['rejects a stale read', ['a write x ok 1-2', 'b read o ok 3-4'], 'x from o', ['linearizable']],
    [
      'rejects reads that go back',
      ['a write x ok 1-9', 'b read x ok 2-3', 'b read o ok 4-5'],
      'x from o',
      ['linearizable'],
    ],
    ['rejects a lost write', ['a write x ok 1-2'], 'o from o', ['linearizable']],
    ['rejects a refused write that stuck', ['a write x fail 1-2'], 'x from o', ['linearizable']],
  ]);

  test('gives up, and does not pass, a history that is too wide', () => {
    const history = Array.from({ length: 40 }, (_, index) => operation(`a write v${index} ok 1-2`, index));
    const evidence = { key: 'k', history, initial: [], rows: [{ value: 'none' }] };
    expect(() => models.register('').check(evidence)).toThrow('Too many calls');
  });
});

describe('a lock', () => {
  cases(models.lock(''), [
    [
      'accepts turns',
      ['a acquire - ok 1-2', 'a write x ok 3-4', 'a release - ok 5-8', 'b acquire - ok 6-7'],
      'x',
      [],
    ],
    [
      'accepts a release whose reply was lost',
      ['a acquire - ok 1-2', 'a release - unknown 3-4', 'b acquire - ok 5-6'],
      '',
      [],
    ],
    ['rejects two holders', ['a acquire - ok 1-3', 'b acquire - ok 2-9000'], '', ['one_holder']],
    [
      "rejects a stranger's release",
      ['a acquire - ok 1-2', 'b release - ok 3-4', 'b acquire - ok 5-6'],
      '',
      ['one_holder'],
    ],
    ['rejects a write with no lock', ['a write x ok 1-2'], 'x', ['only_the_holder_writes']],
    ['rejects a lost write', ['a acquire - ok 1-2', 'a write x ok 3-4'], '', ['no_lost_acknowledgement']],
  ]);
});

describe('a lease', () => {
  const takenOver = ['a acquire - ok 1-2', 'b acquire - ok 200-201'];
  cases(models.lock('', { lease: '100ms' }), [
    ['accepts a fenced write', [...takenOver, 'a write x fail 202-203', 'b write y ok 204-205'], 'y', []],
    ['rejects an early takeover', ['a acquire - ok 1-2', 'b acquire - ok 50-51'], '', ['one_holder']],
    [
      "rejects the old holder's write",
      [...takenOver, 'a write x unknown 202-203'],
      'x',
      ['only_the_holder_writes'],
    ],
    ['rejects it when the holder was told no', [...takenOver, 'a write x fail 202-203'], 'x', ['no_phantom']],
  ]);
});

test('the search agrees with trying every order', () => {
  const action = fc.record({
    from: fc.nat(6),
    length: fc.nat(4),
    ends: fc.boolean(),
    writes: fc.boolean(),
    value: fc.nat(2),
  });
  const anyOrder = (state, left) =>
    left.every(({ to }) => to === Infinity) ||
    left.some(
      (next) =>
        left.every(({ to }) => to >= next.from) &&
        next.apply(state) !== undefined &&
        anyOrder(
          next.apply(state),
          left.filter((other) => other !== next),
        ),
    );
  const verdicts = new Set();
  const agrees = fc.property(fc.array(action, { maxLength: 6 }), (given) => {
    const actions = given.map(({ from, length, ends, writes, value }) => ({
      from,
      to: ends ? from + length : Infinity,
      apply: (state) => (writes || state === value ? value : undefined),
    }));
    verdicts.add(anyOrder(0, actions));
    return linearizable(0, actions) === anyOrder(0, actions);
  });
  fc.assert(agrees, { seed: 1, numRuns: 500 });
  expect(verdicts.size).toBe(2);
});
