import type { Branch, Machine, MachineEvent } from 'statewall';

/** What a model needs to know before it calls: what the event does, from where, and under which conditions. */
export function describeTool(machine: Machine, event: MachineEvent): string {
  return [
    event.description ?? `Apply ${event.name} to one ${machine.name}.`,
    ...event.branches.map((branch, index) => describeBranch(machine, branch, index)),
    event.guards.length > 0 && `It must also pass: ${event.guards.map(({ name }) => name).join(', ')}.`,
    event.approval && `It ${event.approval.when ? 'may need' : 'needs'} approval first.`,
  ]
    .filter(Boolean)
    .join('\n');
}

function describeBranch(machine: Machine, { from, to, when }: Branch, index: number): string {
  const states = from.map((state) => JSON.stringify(state)).join(' or ');
  const edge = `${index > 0 ? 'Otherwise the' : 'The'} ${machine.name} must be ${states}, and becomes ${JSON.stringify(to)}.`;
  const conditions = when.map(({ name, message }) => `${name} (refused with: ${message})`);
  return conditions.length > 0 ? `${edge} Conditions: ${conditions.join('; ')}` : edge;
}
