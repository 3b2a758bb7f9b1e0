import { edges, type Machine } from 'statewall';
import { type Child, childrenOf, type RollUp } from '#core';

/** A transition that a link between a child and its parent may cause: `machine` takes `event`. */
export type Effect = { readonly child: Child; readonly machine: Machine; readonly event: string } & (
  | { readonly cascadeOf: string }
  | { readonly rollUp: RollUp }
);

export function effectsOfLink(child: Child): Effect[] {
  const { machine: parent, cascade, rollUp } = child.parent;
  return [
    ...cascade.map(({ event, takes }) => ({ child, machine: child, event: takes, cascadeOf: event })),
    ...rollUp.map((rule) => ({ child, machine: parent, event: rule.event, rollUp: rule })),
  ];
}

/** The links that a machine has: to its parent, and to its children among `machines`. */
export function linksOf(machine: Machine, machines: readonly Machine[]): Child[] {
  return [...(machine.parent ? [machine as Child] : []), ...childrenOf(machine, machines)];
}

export function edgesOf(machine: Machine, event: string) {
  return edges(machine).filter((edge) => edge.event === event);
}

/** All that an event may set off, through every level, the nearest first. */
export function effectsOf(machine: Machine, event: string, machines: readonly Machine[]): Effect[] {
  const found = nextEffects({ machine, event }, machines);
  const keyOf = ({ child, event, ...how }: Effect) =>
    JSON.stringify([child.name, event, 'cascadeOf' in how && how.cascadeOf]);
  // The list grows while it is read.
  for (const effect of found) {
    const known = found.map(keyOf);
    found.push(...nextEffects(effect, machines).filter((next) => !known.includes(keyOf(next))));
  }
  return found;
}

function nextEffects(step: Effect | Pick<Effect, 'machine' | 'event'>, machines: readonly Machine[]) {
  const { machine, event } = step;
  const targets = targetsOf(machine, event);
  const parentStates =
    'cascadeOf' in step
      ? targetsOf(step.child.parent.machine, step.cascadeOf)
      : machine.events.find(({ name }) => name === event)?.parentIn;
  const leaves = (effect: Effect, states: readonly string[] | undefined) =>
    edgesOf(effect.machine, effect.event).some(({ from }) => states?.includes(from) ?? true);

  return linksOf(machine, machines)
    .flatMap(effectsOfLink)
    .filter((effect) => {
      const isOwnLink = effect.child.name === machine.name;
      if ('cascadeOf' in effect) return !isOwnLink && effect.cascadeOf === event;
      // A parent that has rolled up takes the next roll-up that is due.
      if (!isOwnLink) return 'rollUp' in step && leaves(effect, targets);
      return effect.rollUp.in.some((state) => targets.includes(state)) && leaves(effect, parentStates);
    });
}

const targetsOf = (machine: Machine, event: string) => edgesOf(machine, event).map(({ to }) => to);
