export const pick = (items, number) => items[number % items.length];

/** The plan after some edits, which one migration will carry. */
export function edited(plan, changes) {
  const apply = (last, change) => ({ ...last, ...edits[change.edit](last, change) });
  return tidy(changes.reduce(apply, plan));
}

const edits = {
  set: (_, { option, value }) => ({ [option]: value }),
  putEvent: ({ events }, { event }) => ({ events: put(events, event) }),
  dropEvent: ({ events }, { event }) => ({ events: events.filter((old) => old !== pick(events, event)) }),
  reverseBranches: ({ events }, { event }) => ({
    events: events.map((old) =>
      old === pick(events, event) ? { ...old, branches: old.branches.toReversed() } : old,
    ),
  }),

  putState(plan, { name, rules }) {
    const value = plan.states.find((state) => state.name === name)?.value ?? freeValue(plan, name);
    return { states: put(plan.states, { name, value, ...rules }) };
  },

  swapValues({ states }, change) {
    const [one, other] = [pick(states, change.state), pick(states, change.other)];
    return { states: put(put(states, { ...one, value: other.value }), { ...other, value: one.value }) };
  },

  renameState(plan, { state, name, keepValue }) {
    const old = pick(plan.states, state);
    const isTaken = plan.states.some((other) => other.name === name);
    const to = isTaken ? `${old.name} ${plan.states.length}` : name;
    if (plan.states.some((other) => other.name === to)) return {};
    const renamed = { ...old, name: to, value: keepValue ? old.value : freeValue(plan, to) };
    return {
      ...redirected(plan, old.name, to),
      states: plan.states.map((other) => (other === old ? renamed : other)),
    };
  },

  dropState(plan, { state, heir }) {
    const old = pick(plan.states, state);
    const states = plan.states.filter((other) => other !== old);
    if (states.length < 2) return {};
    return { ...(heir !== null && redirected(plan, old.name, pick(states, heir).name)), states };
  },
};

function put(items, item) {
  const isThere = items.some(({ name }) => name === item.name);
  return isThere ? items.map((old) => (old.name === item.name ? item : old)) : [...items, item];
}

// It may be a value that an earlier plan gave to another state.
function freeValue({ storage, states }, name) {
  let value = { names: name, text: `${name.toUpperCase()}!`, integers: -1 }[storage];
  while (states.some((state) => state.value === value)) value += 1;
  return value;
}

/** Every mention of a state goes to another, and so do its rows. */
function redirected(plan, from, to) {
  const one = (name) => (name === from ? to : name);
  return {
    initial: plan.initial.map(one),
    deletable: plan.deletable?.map(one),
    uniqueIn: plan.uniqueIn.map(one),
    moved: Object.fromEntries(
      [...Object.entries(plan.moved), [from, to]].map(([old, heir]) => [old, one(heir)]),
    ),
    events: plan.events.map((event) => ({
      ...event,
      ignoreIn: event.ignoreIn.map(one),
      branches: event.branches.map((branch) => ({
        ...branch,
        from: branch.from.map(one),
        to: one(branch.to),
      })),
    })),
  };
}

/** Drops whatever would make a random plan no valid definition. */
function tidy(plan) {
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
    moved: Object.fromEntries(
      Object.entries(plan.moved).filter(([from, to]) => !names.includes(from) && names.includes(to)),
    ),
    uniqueIn: known(plan.uniqueIn),
    states: plan.states.map((state) => ({
      ...state,
      forbids: state.forbids.filter((column) => !state.requires.includes(column)),
    })),
    events: plan.events.map(tidyEvent).filter(({ branches }) => branches.length > 0),
  };
}
