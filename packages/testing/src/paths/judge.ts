import { type Machine, type MachineEvent, type TransitionResult, targetsOf } from 'statewall';
import { show } from '../report/index.js';
import type { Stored } from './subject.js';

/** What is wrong with a call's answer, going by the definition and by what was stored before and after. */
export function judge(
  machine: Machine,
  event: MachineEvent,
  result: TransitionResult,
  before: Stored,
  after: Stored,
): string | undefined {
  const from = before.state ?? '';
  const ignored = event.ignoreIn.includes(from);
  const targets = ignored ? [] : targetsOf(machine, from, event.name);
  if (result.ok && result.changed && !result.replayed) {
    if (!targets.includes(result.to))
      return `It led to "${result.to}", by an edge that the definition lacks.`;
    // What it caused may have come back to this row, and moved it on.
    const last = after.entries.slice(before.entries.length).at(-1);
    if (after.state !== (last?.causedBy ? last.to : result.to))
      return `It answered "${result.to}", but the table holds ${show(after.state)}.`;
    if (!last) return 'It was applied, but history has no entry for it.';
    return lostMessage(event, from, result.to, after.topics.slice(before.topics.length));
  }
  if (show(before) !== show(after))
    return 'It answered that nothing had changed, but the row or its history did.';
  if (result.ok)
    return ignored || result.replayed ? undefined : 'It was ignored, with no ignoreIn for this state.';
  const isWrong = result.code === 'illegal_transition' && (ignored || targets.length > 0);
  return isWrong || result.code === 'definition_mismatch' ? result.message : undefined;
}

export function lostMessage(event: MachineEvent, from: string, to: string, written: readonly string[]) {
  // Several branches may join the same two states, and any of them may have been taken.
  const lacking = event.branches
    .filter((branch) => branch.from.includes(from) && branch.to === to)
    .map(({ emit }) => emit.find((topic) => !written.includes(topic)));
  return lacking.length > 0 && lacking.every(Boolean)
    ? `It was applied, but the outbox has no message "${lacking[0]}".`
    : undefined;
}

export function answerOf(result: TransitionResult): string {
  if (!result.ok) return `${result.code}: ${result.message}`;
  if (result.replayed) return 'replayed';
  const caused = (result.caused ?? []).map(({ machine, id, to }) => `, ${machine} ${show(id)} now ${to}`);
  return result.changed ? `now ${result.to}${caused.join('')}` : 'ignored';
}
