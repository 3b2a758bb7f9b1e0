import type { Machine } from 'statewall';
import { isWrite } from '#core';
import type { Context } from '../../client/context.js';
import type { CallOptions } from '../../client/options.js';
import { history } from './history.js';

export async function stateAt(
  context: Context,
  machine: Machine,
  id: unknown,
  time: Date,
  options?: CallOptions,
): Promise<string | null | undefined> {
  if (!(time instanceof Date) || Number.isNaN(time.getTime()))
    throw new TypeError('time must be a valid Date.');
  const last = (await history(context, machine, id, options)).findLast(
    (entry) => isWrite(entry) && entry.at <= time,
  );
  return last?.kind === 'deletion' ? undefined : last?.to;
}
