import type { Machine } from 'statewall';
import { type Context, executorOf } from '../../client/context.js';

/** The time of the latest entry that was pruned, if that is `time` or later. */
export async function prunedSince(
  context: Context,
  machine: Machine,
  time?: Date,
): Promise<Date | undefined> {
  // By way of JSON, since a database from before 0.1.0 has no such column.
  const [row] = await executorOf(context).read(
    `select to_jsonb(b) ->> 'pruned_until' as until from ${context.schema}.baselines b where b.machine = $1::text`,
    [machine.name],
  );
  const until = row?.until ? new Date(String(row.until)) : undefined;
  return until && (!time || time <= until) ? until : undefined;
}
