import * as fc from 'fast-check';
import { edited } from './edits.js';

// Names come from small pools, so that random parts meet. `tidy` drops those that a plan does not have.
const stateNames = ['new', 'on hold', "won't", '__proto__', 'é.%s'];
const eventNames = ['go', 'go back', '*', "it's $$", 'constructor'];

const weighted = (...choices) => fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const seldom = (arbitrary, usual) => weighted([3, fc.constant(usual)], [1, arbitrary]);
const some = (items, maxLength = items.length) => fc.subarray(items, { minLength: 1, maxLength });

const stateName = fc.constantFrom(...stateNames);
const topics = fc.subarray(['mail', 'ledger', 'search']);
const when = some(['large', 'noted', 'by_owner'], 2);
const columns = seldom(some(['amount', 'note'], 1), []);

const rules = fc.record({
  final: seldom(fc.boolean(), false),
  requires: columns,
  forbids: seldom(columns, []),
  frozen: fc.subarray(['amount', 'note']),
});

const branch = fc.record({
  from: some(stateNames),
  to: stateName,
  when: fc.oneof(fc.constant([]), when),
  set: fc.constantFrom(undefined, 'raise', 'sign', 'clear'),
  emit: topics,
});

const event = fc.record({
  name: fc.constantFrom(...eventNames),
  branches: fc.array(branch, { minLength: 1, maxLength: 3 }),
  when: seldom(some(['large', 'noted'], 1), []),
  emit: topics,
  actors: seldom(some(['user', 'agent']), undefined),
  ignoreIn: seldom(some(stateNames, 2), []),
});

const options = {
  mode: fc.constantFrom('enforce', 'enforce', 'observe', 'strict'),
  initial: some(stateNames, 3),
  emitOnCreate: topics,
  deletable: fc.option(fc.subarray(stateNames), { nil: undefined, freq: 2 }),
  uniqueIn: fc.oneof(fc.constant([]), some(stateNames)),
};

export const plans = fc
  .record({
    ...options,
    storage: fc.constantFrom('names', 'text', 'integers'),
    names: fc.shuffledSubarray(stateNames, { minLength: 3 }),
    rules: fc.tuple(...stateNames.map(() => rules)),
    events: fc.uniqueArray(event, { minLength: 3, selector: ({ name }) => name }),
  })
  .map(({ names, rules, events, ...plan }) =>
    edited({ ...plan, states: [], events: [], moved: {} }, [
      ...names.map((name, index) => ({ edit: 'putState', name, rules: rules[index] })),
      ...events.map((event) => ({ edit: 'putEvent', event })),
    ]),
  );

// A step names a state or an event by a number, which `pick` reads against the plan of the moment.
const index = fc.noBias(fc.nat(59));

const edit = fc.oneof(
  ...Object.entries(options).map(([option, value]) =>
    fc.record({ edit: fc.constant('set'), option: fc.constant(option), value }),
  ),
  fc.record({ edit: fc.constant('putState'), name: stateName, rules }),
  fc.record({ edit: fc.constant('putEvent'), event }),
  fc.record({ edit: fc.constant('dropEvent'), event: index }),
  fc.record({ edit: fc.constant('reverseBranches'), event: index }),
  fc.record({ edit: fc.constant('swapValues'), state: index, other: index }),
  {
    weight: 2,
    arbitrary: fc.record({
      edit: fc.constant('renameState'),
      state: index,
      name: stateName,
      keepValue: fc.boolean(),
    }),
  },
  {
    weight: 2,
    arbitrary: fc.record({
      edit: fc.constant('dropState'),
      state: index,
      heir: fc.option(index, { freq: 3 }),
    }),
  },
);

const id = fc.noBias(fc.integer({ min: 1, max: 4 }));
const newId = fc.noBias(fc.integer({ min: 3, max: 9 }));
const amount = fc.constantFrom(null, 1, 2, 3);
const note = fc.constantFrom(null, 'a', 'b');
const rawStatus = weighted([10, index], [1, fc.constantFrom(null, '99')]);
const actor = fc.constantFrom(undefined, { type: 'user', id: 'owner' }, { type: 'agent', id: 'bot' });
const step = (kind, fields) => fc.record({ kind: fc.constant(kind), ...fields });

const firstRows = [1, 2, 3].map((id) => step('import', { id: fc.constant(id), status: index, amount, note }));

const laterSteps = fc.array(
  weighted(
    [10, step('call', { id, event: index, actor })],
    [8, step('update', { id, status: rawStatus })],
    [2, step('update', { id, status: rawStatus, amount })],
    [2, step('update', { id, amount, note })],
    [2, step('insert', { id: newId, status: rawStatus, amount, note })],
    [2, step('create', { id: newId, status: fc.option(index, { nil: undefined, freq: 2 }), amount, note })],
    [3, step('import', { id, status: index, amount, note })],
    [1, step('delete', { id })],
    [2, step('migrate', { changes: fc.array(edit, { minLength: 1, maxLength: 3 }) })],
  ),
  { maxLength: 120, size: 'max' },
);

export const steps = fc.tuple(...firstRows, laterSteps).map((parts) => parts.flat());
