import { type Edge, edges, eventsFrom, targetsOf } from './graph.js';
import type { Machine, Parent } from './machine.js';

export type Child = Machine & { readonly parent: Parent };

/** The parent first, and the root last. */
export function ancestorsOf({ parent }: Machine): Machine[] {
  return parent ? [parent.machine, ...ancestorsOf(parent.machine)] : [];
}

export function rootOf(machine: Machine): Machine {
  return machine.parent ? rootOf(machine.parent.machine) : machine;
}

/** A parent does not know its children, so they are found among `machines`. */
export function childrenOf(machine: Machine, machines: readonly Machine[]): Child[] {
  return machines.filter((other): other is Child => other.parent?.machine.name === machine.name);
}

/** A state of a child that the rules never leave it in while its parent is in `under`. */
export interface ImpossiblePair {
  readonly state: string;
  readonly under: string;
  /** The child's event that a cascade would have had it take, if only one would. */
  readonly missed?: string;
}

/** It judges only the parent's states that a cascade or an `all` leads to, and takes each condition as able to hold. */
export function impossiblePairs(child: Child): ImpossiblePair[] {
  const { machine: parent, cascade, rollUp } = child.parent;
  const possible = possiblePairs(child);
  const binding = [...cascade, ...rollUp.filter(({ of }) => of === 'all')].map(({ event }) => event);
  const arrivals = edges(parent).filter(({ from, to, event }) => from !== to && binding.includes(event));
  return [...new Set(arrivals.map(({ to }) => to))].flatMap((under) =>
    child.states
      .filter(({ name }) => !possible.has(pair(under, name)))
      .map(({ name: state }) => {
        const taken = arrivals
          .filter(({ to }) => to === under)
          .map(({ event }) => cascadeOf(child, event, state));
        const [missed, other] = new Set(taken.filter((event) => event !== undefined));
        return { state, under, ...(missed && !other && { missed }) };
      }),
  );
}

const pair = (parent: string, child: string) => JSON.stringify([parent, child]);

/** Every pair of states that one child and its parent can be in. */
function possiblePairs(child: Child): Set<string> {
  const parent = child.parent.machine;
  const open = parent.states.filter(({ final }) => !final).map(({ name }) => name);
  // Where `create` says so, a row in any state may be moved in.
  const joining = child.create?.parentIn ? child.states.map(({ name }) => name) : child.initial;
  const pairs = new Set(
    (child.create?.parentIn ?? open).flatMap((under) => joining.map((state) => pair(under, state))),
  );
  const [own, parents] = [edges(child), edges(parent)];
  const parentIn = new Map(child.events.map((event) => [event.name, event.parentIn]));
  for (const reached of pairs) {
    const [under, state]: [string, string] = JSON.parse(reached);
    for (const { from, to, event } of own) {
      if (from === state && (parentIn.get(event)?.includes(under) ?? true)) pairs.add(pair(under, to));
    }
    for (const edge of parents.filter(({ from }) => from === under)) {
      for (const next of statesAfter(child, edge, state)) pairs.add(pair(edge.to, next));
    }
  }
  return pairs;
}

function statesAfter(child: Child, { event }: Edge, state: string): string[] {
  const rule = child.parent.rollUp.find((rule) => rule.event === event);
  if (rule?.of === 'all' && !rule.in.includes(state)) return [];
  const takes = cascadeOf(child, event, state);
  return takes ? targetsOf<Machine>(child, state, takes) : [state];
}

/** The event that a child in this state takes with one of its parent's. */
function cascadeOf(child: Child, event: string, state: string): string | undefined {
  const takes = child.parent.cascade.find((rule) => rule.event === event)?.takes;
  const isIgnored = child.events.find(({ name }) => name === takes)?.ignoreIn.includes(state);
  return isIgnored ? undefined : eventsFrom<Machine>(child, state).find((name) => name === takes);
}
