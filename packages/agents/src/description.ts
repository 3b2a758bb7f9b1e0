import type { Actor, Branch, Machine, MachineEvent } from 'statewall';
import { anyOf } from '#core';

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

/** A machine's states and events as Markdown. It names no column. */
export function describeLifecycle(machine: Machine): string {
  const states = machine.states.map(({ name, description, final, timers }) => [
    `- ${JSON.stringify(name)}.`,
    description,
    machine.initial.includes(name) && `A new ${machine.name} can start here.`,
    final && 'It is final.',
    ...timers.map(({ after, event }) => `After ${after}, ${event} happens by itself.`),
  ]);
  const events = machine.events.map(({ name, description, branches, approval }) => [
    `- ${name}.`,
    description,
    ...branches.map((branch, index) => describeBranch(machine, branch, index)),
    approval && 'It may need approval.',
  ]);
  const list = (items: unknown[][]) => items.map((parts) => parts.filter(Boolean).join(' ')).join('\n');
  return `# The lifecycle of each ${machine.name}\n\n## States\n\n${list(states)}\n\n## Events\n\nYou can cause only those for which you have a tool.\n\n${list(events)}\n`;
}

function describeBranch(machine: Machine, { from, to, when }: Branch, index: number): string {
  const result = from.every((state) => state === to) ? 'stays so' : `becomes ${JSON.stringify(to)}`;
  const edge = `${index > 0 ? 'Otherwise the' : 'The'} ${machine.name} must be ${anyOf(from)}, and ${result}.`;
  const conditions = when.map(({ name, message }) => `${name} (else: ${message})`);
  return conditions.length > 0 ? `${edge} Conditions: ${conditions.join('; ')}` : edge;
}
