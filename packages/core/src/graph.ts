import type { EventOf, Machine, StateOf } from './machine.js';

export interface Edge<M extends Machine = Machine> {
  readonly event: EventOf<M>;
  readonly from: StateOf<M>;
  readonly to: StateOf<M>;
}

/**
 * Every edge that can be taken, in the order of declaration. Conditions are not evaluated: only the
 * database does that, in `client.inspect`. A branch behind an unconditional one is left out.
 */
export function edges<M extends Machine>(machine: M): Edge<M>[] {
  return machine.events.flatMap((event) =>
    [...new Set(event.branches.flatMap((branch) => branch.from))].flatMap((from) =>
      targetsOf(machine, from, event.name).map((to) => ({ event: event.name, from, to })),
    ),
  );
}

/** The events that leave a state. */
export function eventsFrom<M extends Machine>(machine: M, state: StateOf<M>): EventOf<M>[] {
  return machine.events
    .filter((event) => event.branches.some((branch) => branch.from.includes(state)))
    .map((event) => event.name);
}

/** Where an event may lead from a state: nowhere, one state, or several if it has branches. */
export function targetsOf<M extends Machine>(machine: M, state: StateOf<M>, event: EventOf<M>): StateOf<M>[] {
  const branches = machine.events.find(({ name }) => name === event)?.branches ?? [];
  return [...new Set(liveBranches(branches, state).map((branch) => branch.to))];
}

interface Conditional {
  readonly from: readonly string[];
  readonly when: readonly { readonly check: unknown }[];
}

/** The branches that can be taken from a state: those that no earlier branch always takes first. */
export function liveBranches<Branch extends Conditional>(
  branches: readonly Branch[],
  state: string,
): Branch[] {
  const leaving = branches.filter((branch) => branch.from.includes(state));
  const covers = (earlier: Branch, later: Branch) =>
    earlier.when.every(({ check }) => later.when.some((other) => other.check === check));
  return leaving.filter(
    (branch, index) => !leaving.slice(0, index).some((earlier) => covers(earlier, branch)),
  );
}

/** The states that a branch names, and from which it is never taken. */
export function deadFrom<Branch extends Conditional>(branches: readonly Branch[], branch: Branch): string[] {
  return branch.from.filter((state) => !liveBranches(branches, state).includes(branch));
}

/** The states that some path of events leads to, the starting ones included. */
export function reachableFrom<M extends Machine>(machine: M, states: readonly StateOf<M>[]): StateOf<M>[] {
  const all = edges(machine);
  const reached = new Set(states);
  for (const state of reached) {
    for (const edge of all) if (edge.from === state) reached.add(edge.to);
  }
  return [...reached];
}
