import type { Actor, Branch, Machine, MachineEvent } from 'statewall';

/** What a model needs to know before it calls: what the event does, from where, and under which conditions. */
export function describeTool(
  machine: Machine,
  event: MachineEvent,
  actor: Actor,
  purpose = event.description,
): string {
  const { guards, ignoreIn, actors, approval } = event;
  return [
    purpose ?? `Apply ${event.name} to one ${machine.name}.`,
    ...event.branches.map((branch, index) => describeBranch(machine, branch, index)),
    ignoreIn.length > 0 && `If it is already ${anyOf(ignoreIn)}, the call succeeds and changes nothing.`,
    guards.length > 0 && `It must also pass: ${guards.map(({ name }) => name).join(', ')}.`,
    actors && !actors.includes(actor.type) && 'You are not allowed to do this, so a call will be refused.',
    mayNeedApproval(event, actor) &&
      `It ${approval?.when ? 'may need' : 'needs'} approval: the call then changes nothing, and opens a request for a reviewer.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function mayNeedApproval({ approval }: MachineEvent, actor: Actor): boolean {
  return approval !== undefined && (approval.for?.includes(actor.type) ?? true);
}

export function describeBranch(machine: Machine, { from, to, when }: Branch, index: number): string {
  const result = from.every((state) => state === to) ? 'stays so' : `becomes ${JSON.stringify(to)}`;
  const edge = `${index > 0 ? 'Otherwise the' : 'The'} ${machine.name} must be ${anyOf(from)}, and ${result}.`;
  const conditions = when.map(({ name, message }) => `${name} (else: ${message})`);
  return conditions.length > 0 ? `${edge} Conditions: ${conditions.join('; ')}` : edge;
}

function anyOf(states: readonly string[]): string {
  return states.map((state) => JSON.stringify(state)).join(' or ');
}
