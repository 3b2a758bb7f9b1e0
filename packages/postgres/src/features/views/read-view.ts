import type { HistoryEntry, Machine } from 'statewall';
import { refuseScope, sharedFunction } from '../../call/shared-function.js';
import type { Context } from '../../client/context.js';
import { entryOf } from '../history/history.js';

export const pageSize = 50;

/** The most entries of history that one read looks at. */
export const defaultReach = 50_000;

/** Declares the shared function `view_<name>`. */
export function view<Request extends object, Result>(name: string) {
  const read = sharedFunction<Request, Result>('read', `view_${name}`);
  return (context: Context, machine: Machine, request: Request): Promise<Result> => {
    refuseScope(context, 'serve the console');
    return read(context, machine, request);
  };
}

export function entryFrom(stored: object): HistoryEntry {
  return entryOf({ entry: JSON.stringify(stored) });
}
