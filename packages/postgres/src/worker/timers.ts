import type { Machine } from 'statewall';
import { hasSharedFunction } from '../call/installed.js';
import { type Context, executorOf } from '../client/context.js';
import { fireAlone, fireTogether, type Pass } from './firing.js';
import type { Report } from './problem.js';

export interface TimerCounts {
  fired: number;
  /** The event's own rules said no, so the timer is over. */
  rejected: number;
  /** Something was in the way, or threw. The timer is tried again later. */
  postponed: number;
}

/** Fires the timers that are due now: in batches where it can, and the others each in a transaction of its own. */
export async function fireTimers(
  context: Context,
  report: Report,
  signal?: AbortSignal,
): Promise<TimerCounts> {
  const counts = { fired: 0, rejected: 0, postponed: 0 };
  const pass = await startPass(context);
  let canBatch: boolean | undefined;
  // The first is fired alone, so that a pass with nothing to do is one look.
  for (let alone = 1; !signal?.aborted; ) {
    if (alone > 0) {
      const outcome = await fireAlone(context, pass, report);
      if (outcome === 'done') break;
      if (outcome !== 'skipped') counts[outcome]++;
      canBatch ??= await hasSharedFunction(context, 'claim_timers');
      if (canBatch) alone--;
    } else {
      const { outcomes, left } = await fireTogether(context, pass);
      for (const outcome of outcomes) counts[outcome]++;
      alone = outcomes.length > 0 ? 0 : Math.max(left, 1);
    }
  }
  return counts;
}

async function startPass(context: Context): Promise<Pass> {
  const byMachine = (part: (machine: Machine) => unknown) =>
    JSON.stringify(Object.fromEntries(context.machines.map((machine) => [machine.name, part(machine)])));
  const eventsOf = (machine: Machine) => context.specOf(machine).events;
  const code = byMachine((machine) =>
    Object.fromEntries(
      eventsOf(machine).map(({ name, version, steps }) => [name, { eventVersion: version, steps }]),
    ),
  );
  const [row] = await executorOf(context).read(
    `select ${context.schema}.fireable_events($1::text::jsonb)::text as fireable,
       to_json(${context.schema}.clock()) #>> '{}' as until`,
    [code],
  );
  return {
    fireable: row?.fireable as string,
    // The default of an input may differ for each call.
    shareable: byMachine((machine) =>
      eventsOf(machine).flatMap(({ name, steps, input }) => (steps.length > 0 || input ? [] : [name])),
    ),
    until: row?.until as string,
    since: '-infinity',
  };
}
