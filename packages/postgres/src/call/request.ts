import type { Machine } from 'statewall';
import { columnName } from '#codegen';
import { bareActor } from '#core';
import type { Context } from '../client/context.js';
import { limits } from '../client/limits.js';
import type { TransitionOptions } from '../client/options.js';
import { jsonProblem, storable } from './json.js';

/** The `options` argument of the SQL functions. */
export type Request = Readonly<Record<string, unknown>>;

export function requestOf(context: Context, machine: Machine, options: TransitionOptions = {}): Request {
  const { idempotencyKey, expectedVersion, lease, via } = options;
  for (const [name, value] of Object.entries({ idempotencyKey, expectedVersion, lease })) {
    // A null would quietly switch the check off.
    if (value !== undefined && typeof value !== 'string')
      throw new TypeError(`${name} must be a string, not ${value}.`);
  }
  const request: Record<string, unknown> = {
    via,
    scope: context.scopes.length > 0 ? context.scopes.map((scope) => scopeOf(machine, scope)) : undefined,
    settings: context.settings,
    lockTimeout: context.lockTimeout,
  };
  const details = {
    actor: context.actor && bareActor(context.actor),
    idempotencyKey,
    expectedVersion,
    lease,
    context: options.context,
  };
  for (const [name, value] of Object.entries(details)) {
    const problem = value === undefined ? undefined : jsonProblem(value, limits.detailBytes);
    if (problem) request.invalid = `the ${name} ${problem}.`;
    else request[name] = value;
  }
  // The type alone decides `forbidden`, which is checked first.
  if (context.actor && !request.actor)
    request.actor = { type: storable(String(context.actor.type).slice(0, 100)) };
  return request;
}

function scopeOf(machine: Machine, scope: object): object {
  return Object.fromEntries(
    Object.entries(scope).map(([name, value]) => [
      columnName(machine, name),
      typeof value === 'string' ? storable(value) : value,
    ]),
  );
}
