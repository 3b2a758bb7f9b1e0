import type { Retention } from 'statewall';
import { milliseconds } from '#core';
import { type Context, executorOf } from '../client/context.js';
import { readCommitted } from '../features/signals/stats.js';

/** How many of each kind were deleted. `leases` are those that had run out. */
export type PruneCounts = Record<keyof Retention | 'leases', number>;

const batchSize = 1000;

export async function prune(
  context: Context,
  retention: Retention = {},
  signal?: AbortSignal,
): Promise<PruneCounts> {
  const deleteOlderThan = async (kind: keyof PruneCounts, age: string) => {
    let total = 0;
    for (
      let deleted = batchSize;
      age !== 'forever' && deleted === batchSize && !signal?.aborted;
      total += deleted
    ) {
      const [row] = await executorOf(context).write(
        `select ${context.schema}.prune($1::text, $2::text::interval, $3::integer) as deleted`,
        [kind, `${milliseconds(age) / 1000} seconds`, batchSize],
      );
      deleted = Number(row?.deleted);
    }
    return total;
  };
  await executorOf(context).write(`select ${context.schema}.expire_approvals()`, []);
  await readCommitted(context, `select ${context.schema}.fold_tallies()`);
  return {
    messages: await deleteOlderThan('messages', retention.messages ?? '7d'),
    idempotencyKeys: await deleteOlderThan('idempotencyKeys', retention.idempotencyKeys ?? '30d'),
    rejections: await deleteOlderThan('rejections', retention.rejections ?? 'forever'),
    leases: await deleteOlderThan('leases', '0s'),
  };
}
