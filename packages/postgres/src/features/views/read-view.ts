import type { HistoryEntry, Machine } from 'statewall';
import { callShared, refuseScope } from '../../call/shared-function.js';
import type { Context } from '../../client/context.js';
import { entryOf } from '../history/history.js';

export const pageSize = 50;

/** The most entries of history that one read looks at. */
export const defaultReach = 50_000;

export function readView<Result>(
  context: Context,
  name: string,
  machine: Machine,
  request: object,
): Promise<Result> {
  refuseScope(context, 'serve the console');
  return callShared(context, 'read', `view_${name}`, machine, request);
}

export function entryFrom(stored: object): HistoryEntry {
  return entryOf({ entry: JSON.stringify(stored) });
}
