import type { HistoryEntry, Machine } from 'statewall';
import type { Context } from '../../client/context.js';
import { entryColumn, entryOf, readHistory } from './history.js';

export interface LatestEntries {
  /** Oldest first. */
  readonly entries: HistoryEntry[];
  /** How many come before them. */
  readonly earlier: number;
  /** The count stopped there. */
  readonly moreEarlier?: true;
}

const mostCounted = 500;

/** The end of the history of an entity's present life, without the calls that did not find it. */
export async function latestEntries(
  context: Context,
  machine: Machine,
  id: unknown,
  count: number,
): Promise<LatestEntries> {
  const rows = await readHistory(context, machine, id, undefined, {
    only: { latest: count + mostCounted + 1 },
    select: (entries) => `with found as (select * from ${entries} where code is distinct from 'not_found'),
      life as (select * from found where seq > (select coalesce(max(seq), 0) from found where kind = 'deletion'))
      select ${entryColumn}, (select count(*) from life) as total
      from (select * from life order by seq desc limit ${count}) entry order by seq`,
  });
  const earlier = Number(rows[0]?.total ?? 0) - rows.length;
  const entries = rows.map(entryOf);
  return earlier > mostCounted ? { entries, earlier: mostCounted, moreEarlier: true } : { entries, earlier };
}
