import { quoted } from '../wording.js';
import { type Condition, conditionsOf, type GuardMap } from './guards.js';
import { statewallName, xstateName } from './names.js';
import {
  candidates,
  descendants,
  flatName,
  initialLeaf,
  isEnd,
  isLeaf,
  isWildcard,
  matches,
  type Node,
  placeOf,
  type Transition,
} from './statechart.js';
import { timerProblems, timersOf } from './timers.js';

interface FlatState {
  readonly description: string | undefined;
  readonly final: boolean;
  readonly after: Record<string, string>;
}

interface FlatEvent {
  description?: string;
  readonly branches: { from: string[]; to: string; when: Record<string, Condition> }[];
  readonly ignoreIn: string[];
}

interface Flattening {
  readonly guards: GuardMap;
  readonly problems: Set<string>;
  readonly events: Map<string, FlatEvent>;
}

/** One state for each leaf of a statechart. `extraEvents` are names that only a wildcard may handle. */
export function flatten(
  root: Node,
  guards: GuardMap,
  extraEvents: readonly string[],
  problems: Set<string>,
): { states: Map<string, FlatState>; events: Map<string, FlatEvent> } {
  const flattening: Flattening = { guards, problems, events: new Map() };
  const leaves = descendants(root).filter(isLeaf);
  const timers = new Map(leaves.map((leaf) => [leaf, timersOf(leaf, problems)]));
  const timerEvents = new Set([...timers.values()].flat().map(({ duration }) => `after_${duration}`));
  const extra = extraEvents.filter((name) => !timerEvents.has(name));
  const types = eventTypes(root, extra, problems);
  const states = new Map<string, FlatState>();

  for (const leaf of leaves) {
    for (const type of types)
      addEvent(flattening, statewallName('event', type), leaf, candidates(leaf, type));
    const after: Record<string, string> = {};
    for (const { duration, eventType, fires } of timers.get(leaf) ?? []) {
      const tried = candidates(leaf, eventType);
      const own = `after_${duration}`;
      if (fires !== undefined && sameWays(tried, candidates(leaf, xstateName('event', fires)))) {
        after[duration] = fires;
      } else if (types.includes(own)) {
        problems.add(`The event "${own}" has the name that a timer of ${duration} gets. Rename it.`);
      } else if (addEvent(flattening, own, leaf, tried)) {
        after[duration] = own;
      }
    }
    const name = flatName(leaf);
    if (states.has(name)) problems.add(`Two states flatten to ${quoted([name])}. Rename one.`);
    states.set(name, { description: leaf.description, final: isEnd(leaf), after });
  }
  return { states, events: new Map([...flattening.events].filter(([, event]) => event.branches.length > 0)) };
}

// A machine has a closed list of events, so a wildcard stands for those that are named somewhere.
function eventTypes(root: Node, extra: readonly string[], problems: Set<string>): string[] {
  const handlers = descendants(root).flatMap((node) =>
    Object.keys(node.config.on ?? {})
      .filter((descriptor) => !descriptor.startsWith('xstate.'))
      .map((descriptor) => ({ node, descriptor })),
  );
  const named = handlers.map(({ descriptor }) => descriptor).filter((type) => !isWildcard(type));
  const types = [...new Set([...named, ...extra.map((name) => xstateName('event', name))])];
  for (const { node, descriptor } of handlers) {
    if (isWildcard(descriptor) && !types.some((type) => matches(descriptor, type))) {
      problems.add(
        `${placeOf(node)} has the wildcard ${quoted([descriptor])}, which matches no named event. Name its events under events.`,
      );
    }
  }
  return types;
}

/** Adds what an event does in one state, and says whether it does anything. */
function addEvent(flattening: Flattening, name: string, leaf: Node, tried: Transition[]): boolean {
  const { guards, problems, events } = flattening;
  const event = events.get(name) ?? { branches: [], ignoreIn: [] };
  events.set(name, event);
  if (tried.some((transition) => isForbidden(transition) && transition.meta?.statewall)) {
    event.ignoreIn.push(flatName(leaf));
  }
  const last = isEnd(leaf) ? -1 : tried.findLastIndex((transition) => !isForbidden(transition));
  for (const transition of tried.slice(0, last + 1)) {
    if (isForbidden(transition)) {
      problems.add(
        `${placeOf(transition.source)} forbids ${quoted([name])} under a guard. Put the opposite guard on the transitions that it holds back.`,
      );
      continue;
    }
    const to = initialLeaf(transition.target?.[0] ?? leaf);
    for (const problem of timerProblems(transition, leaf, to)) problems.add(problem);
    event.description ??= transition.description;
    const when = conditionsOf(transition, guards, problems);
    event.branches.push({ from: [flatName(leaf)], to: flatName(to), when });
  }
  return last >= 0;
}

// With actions, a targetless transition is something that happens: a self-transition.
function isForbidden({ target, actions }: Transition): boolean {
  return !target?.length && actions.length === 0;
}

function sameWays(some: Transition[], others: Transition[]): boolean {
  const ways = (transitions: Transition[]) =>
    JSON.stringify(
      transitions.map(({ target, guard }) => [target?.[0]?.id, guard]),
      (_, value) => (typeof value === 'function' ? [value.name, value.guards] : value),
    );
  return ways(some) === ways(others);
}

/** Joins branches that differ only in where they start, and keeps the order that each state had. */
export function joined(branches: FlatEvent['branches']): FlatEvent['branches'] {
  const result: FlatEvent['branches'] = [];
  for (const { from, to, when } of branches) {
    const previous = result.findLastIndex((other) => other.from.some((state) => from.includes(state)));
    const twin = result
      .slice(previous + 1)
      .find((other) => other.to === to && sameConditions(other.when, when));
    if (twin) twin.from.push(...from);
    else result.push({ from: [...from], to, when });
  }
  return result;
}

function sameConditions(some: Record<string, Condition>, others: Record<string, Condition>): boolean {
  const names = Object.keys(some);
  return names.length === Object.keys(others).length && names.every((name) => some[name] === others[name]);
}
