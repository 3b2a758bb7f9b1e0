import { type RawBuilder, type SqlBool, sql } from 'kysely';
import type { IdOf, Machine } from 'statewall';
import { aliasSql, columnName, identifier, idSql } from '#codegen';
import { checkCount, checkOptions } from '#core';
import { exactId, overrideOf } from '../call/override.js';
import { requestOf } from '../call/request.js';
import { callShared, refuseScope } from '../call/shared-function.js';
import { storedId } from '../call/stored-id.js';
import { type Context, narrow } from '../client/context.js';
import { limits } from '../client/limits.js';
import { type CallOptions, unscopedOptions } from '../client/options.js';

/** An actor is required, here or from `client.with`. */
export interface QuarantineOptions extends Omit<CallOptions, 'scope'> {
  readonly reason: string;
}

export interface QuarantinedEntity<M extends Machine = Machine> {
  readonly id: IdOf<M>;
  readonly reason: string;
  readonly since: Date;
}

export interface QuarantineFilter<M extends Machine = Machine> extends Omit<CallOptions, 'scope'> {
  /** Default: 1000. */
  readonly limit?: number;
  /** The last id of the page before. */
  readonly after?: IdOf<M>;
}

const scanActor = { type: 'system', id: 'scan' };

export async function changeQuarantine(
  outer: Context,
  kind: 'quarantine' | 'release',
  machine: Machine,
  ids: unknown,
  options?: QuarantineOptions,
): Promise<unknown[]> {
  checkOptions(options, [...unscopedOptions, 'reason']);
  const context = narrow(outer, options);
  const request = { kind, ...overrideOf(context, kind, machine, ids, options?.reason) };
  const changed = await callShared<string[]>(context, 'write', 'privileged_quarantine', machine, request);
  return changed.map((id) => storedId(machine, id));
}

/** Quarantines those that still break a rule once they are locked, and counts them. */
export async function quarantineViolators(
  context: Context,
  machine: Machine,
  found: readonly { id: string }[],
): Promise<number> {
  const request = {
    ifViolating: true,
    ids: found.map(({ id }) => id),
    actor: requestOf(context, machine).actor ?? scanActor,
  };
  return (await callShared<string[]>(context, 'write', 'privileged_quarantine', machine, request)).length;
}

export async function quarantined(
  outer: Context,
  machine: Machine,
  filter: QuarantineFilter = {},
): Promise<QuarantinedEntity[]> {
  checkOptions(filter, [...unscopedOptions, 'limit', 'after']);
  const context = narrow(outer, filter);
  const { limit = 1000, after } = filter;
  refuseScope(context, 'list the quarantine');
  checkCount('limit', limit, 1, limits.batchSize);
  const page = await callShared<Record<'entity_id' | 'reason' | 'quarantined_at', string>[]>(
    context,
    'read',
    'list_quarantined',
    machine,
    { limit, after: after === undefined ? undefined : exactId(context, machine, after) },
  );
  return page.map((row) => ({
    id: storedId(machine, row.entity_id),
    reason: row.reason,
    since: new Date(row.quarantined_at),
  }));
}

export function notQuarantined(context: Context, machine: Machine, alias?: string): RawBuilder<SqlBool> {
  const spec = context.specOf(machine);
  // A plugin that renames columns renames aliases too.
  const row = alias === undefined ? aliasSql(spec) : identifier(columnName(machine, alias));
  return sql<SqlBool>`not exists (
    select from ${sql.raw(context.schema)}.quarantine as statewall_closed
    where statewall_closed.machine = ${machine.name} and statewall_closed.entity_id = ${sql.raw(idSql(spec, row))} collate "C")`;
}
