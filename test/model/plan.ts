import { defineMachine } from 'statewall';

// A plan is a definition as plain data. The model reads the plan, and the database gets the machine.

export const tableFor = ({ storage }) => `create table things (
  id integer primary key, status ${storage === 'integers' ? 'integer' : 'text'}, amount integer, note text)`;

const checks = {
  large: (eb) => eb('amount', '>', 1),
  noted: (eb) => eb('note', 'is not', null),
  by_owner: (eb, { actor }) => eb(actor.id, '=', 'owner'),
};

const assignments = {
  raise: (eb) => ({ amount: eb('amount', '+', 1) }),
  sign: () => ({ note: 'signed' }),
  clear: () => ({ note: null }),
};

const byName = (items, convert) =>
  Object.fromEntries(items.map(({ name, ...item }) => [name, convert(item)]));
const conditions = (names) =>
  Object.fromEntries(names.map((name) => [name, { message: `Not ${name}.`, check: checks[name] }]));

export function machineOf(plan) {
  return defineMachine({
    name: 'thing',
    table: 'things',
    mode: plan.mode,
    initial: plan.initial,
    create: { emit: plan.emitOnCreate },
    deletable: plan.deletable,
    unique: plan.uniqueIn.length > 0 ? { one_per_amount: { columns: ['amount'], in: plan.uniqueIn } } : {},
    moved: plan.moved,
    states: byName(plan.states, (state) => state),
    events: byName(plan.events, (event) => ({
      ...event,
      when: conditions(event.when),
      branches: event.branches.map((branch) => ({
        ...branch,
        when: conditions(branch.when),
        set: assignments[branch.set],
      })),
    })),
  });
}
