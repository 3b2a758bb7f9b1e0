import { generateMigration } from 'statewall/codegen';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { describeChanges } from '#codegen';
import { invoice } from '../fixtures/invoice.js';
import { order } from './support.js';

const under = (limit) => ({ small: { message: 'Too large.', check: (eb) => eb('total', '<', limit) } });
const pay = (rules) => ({ events: { pay: { from: 'open', to: 'paid', ...rules } } });
const paid = (rules) => ({ states: { paid: rules } });
const approval = (rules) => pay({ approval: { by: ['user'], ...rules } });
const input = (schema) => pay({ input: z.object({ note: schema }) });
const unique = (columns, states) => ({ unique: { one: { columns, in: states } } });
const invariant = (limit, states) => ({ invariants: { small: { ...under(limit).small, in: states } } });
const branches = (...list) => pay({ to: undefined, branches: list });

function changes(before, after) {
  const configOf = ({ grantTo, ...definition }) => ({ machines: [order(definition)], grantTo });
  const snapshot = JSON.parse(JSON.stringify(generateMigration(configOf(before)).snapshot));
  return describeChanges(configOf(after), snapshot);
}

const loosening = (before, after) =>
  changes(before, after)
    .filter(({ loosens }) => loosens)
    .map(({ text }) => text);

test.for([
  [
    'has a new edge from "open" to "done"',
    {},
    { events: { finish: { from: ['paid', 'open'], to: 'done' } } },
  ],
  ['"skip" is new', {}, { events: { skip: { from: 'open', to: 'done' } } }],
  ['drops the condition "small"', pay({ when: under(5) }), {}],
  ['agent tool "pay_order"', {}, pay({ tool: true })],
  ['no longer needs approval', approval({}), {}],
  ['needs approval only for "agent"', approval({}), approval({ for: ['agent'] })],
  ['no longer needs approval for "user"', approval({ for: ['agent', 'user'] }), approval({ for: ['agent'] })],
  ['approved by "agent"', approval({}), approval({ by: ['user', 'agent'] })],
  ['needs approval only when "total" < 5', approval({}), approval({ when: under(5).small.check })],
  ['open for 336h', approval({}), approval({ expiresIn: '2w' })],
  ['called by anyone', pay({ actors: ['user'] }), {}],
  ['also be called by "agent"', pay({ actors: ['user'] }), pay({ actors: ['user', 'agent'] })],
  ['no longer runs the guard "cleared"', pay({ guards: { cleared: () => true } }), {}],
  ['no longer runs its write', pay({ write: () => {} }), {}],
  ['without a change in "paid"', {}, pay({ ignoreIn: ['paid'] })],
  ['no longer requires the input "note"', input(z.string()), input(z.string().optional())],
  ['accepts null', input(z.string()), input(z.string().nullable())],
  ['no longer takes the input', input(z.string()), {}],
  ['out of history', pay({ input: z.object({ note: z.string() }), redact: ['note'] }), input(z.string())],
  ['mode is observe', {}, { mode: 'observe' }],
  ['mode is enforce', { mode: 'strict' }, {}],
  ['may now start as "paid"', {}, { initial: ['open', 'paid'] }],
  ['expose "total"', {}, { expose: ['total'] }],
  ['deleted as "paid", "done"', { deletable: ['open'] }, {}],
  ['no longer final', { states: { done: { final: true } } }, {}],
  ['no longer requires "ref"', paid({ requires: ['ref'] }), {}],
  ['no longer forbids "ref"', paid({ forbids: ['ref'] }), {}],
  ['no longer freezes "ref"', paid({ frozen: ['ref'] }), {}],
  ['unique rule "one" is dropped', unique(['ref'], ['paid']), {}],
  ['is on "ref", "total"', unique(['ref'], ['paid']), unique(['ref', 'total'], ['paid'])],
  ['no longer holds in "done"', unique(['ref'], ['paid', 'done']), unique(['ref'], ['paid'])],
  ['invariant "small" is dropped', invariant(5), {}],
  ['no longer holds in "open", "done"', invariant(5), invariant(5, ['paid'])],
  ['grantTo now includes "agent"', { grantTo: 'app' }, { grantTo: ['app', 'agent'] }],
])('looser one way, and not the other: %s', ([words, tight, loose]) => {
  expect(loosening(tight, loose)).toEqual([expect.stringContaining(words)]);
  expect(changes(loose, tight)).toMatchObject([{ loosens: false }]);
});

const [smallIsDone, paidAnyway] = [{ to: 'done', when: under(5) }, { to: 'paid' }];
const smallIsPaid = { to: 'paid', when: under(9) };

test.for([
  ['a changed condition', pay({ when: under(5) }), pay({ when: under(50) })],
  ['a changed invariant', invariant(5), invariant(50)],
  ['another value in set', pay({ set: () => ({ total: 1 }) }), pay({ set: () => ({ total: 2 }) })],
  ['a column in set', {}, pay({ set: () => ({ total: 1 }) })],
  ['an input type', input(z.int()), input(z.number())],
  ['a timer', {}, paid({ after: { '1d': 'finish' } })],
  ['the table', {}, { table: 'sales' }],
  ['the column', {}, { column: 'phase' }],
  ['the name', {}, { name: 'sale' }],
  ['the order of branches', branches(smallIsDone, smallIsPaid), branches(smallIsPaid, smallIsDone)],
  ['a branch before another', branches(smallIsDone, paidAnyway), branches(paidAnyway)],
  [
    'a condition whose failure leads to a later branch',
    branches(smallIsDone, paidAnyway),
    branches({ to: 'done', when: { ...under(5), tiny: under(1).small } }, paidAnyway),
  ],
])('looser either way, to be safe: %s', ([, one, other]) => {
  expect(loosening(one, other)).not.toEqual([]);
  expect(loosening(other, one)).not.toEqual([]);
});

test('a rename is one change, and hides no other', () => {
  const before = { ...paid({ frozen: ['ref'] }), deletable: ['paid'] };
  const after = { second: 'settled', moved: { paid: 'settled' }, deletable: ['settled'] };
  expect(changes(before, { ...after, states: { settled: { value: 'paid', frozen: ['ref'] } } })).toEqual([
    { machine: 'order', text: 'State "paid" is renamed to "settled".', loosens: false },
  ]);
  expect(loosening(before, after)).toEqual(['State "settled" no longer freezes "ref".']);
});

test('rows that join another state are marked, and so is a condition left on an old value', () => {
  expect(loosening({ states: { held: {} } }, { moved: { held: 'paid' } })).toEqual([
    'State "held" is removed, and its rows become "paid" without any event.',
  ]);
  const stale = pay({ when: { new: { message: 'Paid.', check: (eb) => eb('status', '<>', 'paid') } } });
  expect(loosening(stale, { ...stale, ...paid({ value: 'PAID' }) })).toEqual([
    expect.stringContaining('still mentions'),
  ]);
});

test('the order of a list is no change', () => {
  expect(changes({ expose: ['ref', 'total'] }, { expose: ['total', 'ref'] })).toEqual([]);
});

test('a snapshot whose keys a formatter has sorted is no change', () => {
  const config = { machines: [invoice] };
  const sorted = (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)))
      : value;
  const snapshot = JSON.parse(JSON.stringify(generateMigration(config).snapshot), sorted);
  expect(describeChanges(config, snapshot)).toEqual([]);
  expect(generateMigration(config, snapshot)).toBeUndefined();
});
