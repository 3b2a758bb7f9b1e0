import type { Machine, MachineEvent } from 'statewall';
import { anyOf, childrenOf } from '#core';
import { type Effect, edgesOf, effectsOf, effectsOfLink, linksOf } from './effects.js';

/** What an event asks of the parent and of the children. */
export function describeNeeds(machine: Machine, event: MachineEvent, machines: readonly Machine[]): string[] {
  const ofChildren = childrenOf(machine, machines).flatMap(({ name, parent }) =>
    parent.rollUp
      .filter((rule) => rule.event === event.name && rule.of === 'all')
      .map((rule) => `It needs one ${name} at least, and each must be ${anyOf(rule.in)}.`),
  );
  const ofParent = event.parentIn && `Its ${machine.parent?.machine.name} must be ${anyOf(event.parentIn)}.`;
  return ofParent ? [ofParent, ...ofChildren] : ofChildren;
}

/** What else an event changes. */
export function describeEffects(machine: Machine, event: string, machines: readonly Machine[]): string[] {
  const effects = effectsOf(machine, event, machines);
  if (effects.length === 0) return [];
  return [
    'It can change more, and the result lists that as "caused":',
    ...effects.map((effect) => `- ${describeEffect(effect)}`),
  ];
}

/** Each link to the parent and to a child, as a list in Markdown. */
export function describeLinks(machine: Machine, machines: readonly Machine[]): string[] {
  return linksOf(machine, machines).flatMap((child) => {
    const parentIn = child.create?.parentIn;
    const joining = parentIn ? `, which must be ${anyOf(parentIn)} when it is added` : '';
    return [
      `- Each ${child.name} can belong to one ${child.parent.machine.name}${joining}.`,
      ...effectsOfLink(child).map((effect) => `  - ${describeEffect(effect)}`),
    ];
  });
}

function describeEffect(effect: Effect): string {
  const [child, parent] = [effect.child.name, effect.child.parent.machine.name];
  const edges = edgesOf(effect.machine, effect.event);
  const states = (end: 'from' | 'to') => anyOf([...new Set(edges.map((edge) => edge[end]))]);
  const taken = edges.every(({ from, to }) => from === to)
    ? effect.event
    : `${effect.event}, to ${states('to')}`;
  if ('cascadeOf' in effect)
    return `With ${effect.cascadeOf} of the ${parent}, each ${child} of it that is ${states('from')} takes ${taken}.`;
  const { of, in: wanted } = effect.rollUp;
  return `Once ${of === 'all' ? 'every' : 'any'} ${child} of the ${parent} is ${anyOf(wanted)}, the ${parent} may take ${taken}.`;
}
