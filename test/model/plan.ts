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

/** Drops whatever would make a random plan no valid definition. */
export function tidy(plan) {
  const names = plan.states.map(({ name }) => name);
  const known = (states) => [...new Set(states)].filter((state) => names.includes(state));
  const canLeave = (name) => !plan.states.find((state) => state.name === name).final;
  const tidyEvent = (event) => ({
    ...event,
    ignoreIn: known(event.ignoreIn),
    branches: event.branches
      .map((branch) => ({
        ...branch,
        from: known(branch.from).filter(canLeave),
        when: branch.when.filter((name) => !event.when.includes(name)),
      }))
      .filter(({ from, to }) => from.length > 0 && names.includes(to)),
  });
  return {
    ...plan,
    initial: known(plan.initial).length > 0 ? known(plan.initial) : [names[0]],
    deletable: plan.deletable && known(plan.deletable),
    uniqueIn: known(plan.uniqueIn),
    states: plan.states.map((state) => ({
      ...state,
      forbids: state.forbids.filter((column) => !state.requires.includes(column)),
    })),
    events: plan.events.map(tidyEvent).filter(({ branches }) => branches.length > 0),
  };
}
