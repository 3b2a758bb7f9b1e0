import type { IdOf, Machine } from 'statewall';
import type { Context } from '../client/context.js';
import { limits } from '../client/limits.js';
import { entityId } from './entity-id.js';
import { jsonProblem } from './json.js';
import { type Request, requestOf } from './request.js';
import { refuseScope } from './shared-function.js';

export type Ids<M extends Machine> = IdOf<M> | readonly IdOf<M>[];

/** The request of a quarantine, a release or a repair: which entities, by whom, and why. */
export interface Override {
  readonly ids: string[];
  readonly actor: NonNullable<Request['actor']>;
  readonly reason: string;
}

export function overrideOf(
  context: Context,
  task: string,
  machine: Machine,
  given: unknown,
  reason: unknown,
): Override {
  refuseScope(context, task);
  const ids: unknown[] = Array.isArray(given) ? given : [given];
  if (ids.length > limits.batchSize) {
    throw new RangeError(`Cannot ${task} more than ${limits.batchSize} entities at once. Split the list.`);
  }
  const { actor, invalid } = requestOf(context, machine);
  if (invalid) throw new TypeError(`Cannot ${task}: ${invalid}`);
  if (!actor || typeof reason !== 'string' || !reason.trim())
    throw new TypeError(`Cannot ${task} without an actor and a reason. History keeps both.`);
  const problem = jsonProblem(reason, limits.detailBytes);
  if (problem) throw new TypeError(`Cannot ${task}: the reason ${problem}.`);
  return { ids: ids.map((id) => exactId(context, machine, id)), actor, reason };
}

/** An id as the SQL functions take it, for calls that have no rejection to return. */
export function exactId(context: Context, machine: Machine, id: unknown): string {
  const { text, problem } = entityId(context, machine, id);
  if (text === null) throw new TypeError(`That is no id of ${machine.name}: ${problem}`);
  return text;
}
