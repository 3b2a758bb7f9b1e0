import { type RawBuilder, type SqlBool, sql } from 'kysely';
import type { IdOf, Machine } from 'statewall';
import { aliasSql, columnName, identifier, idSql } from '#codegen';
import { checkCount, checkOptions } from '#core';
import { exactId, type Ids, type Override, overrideOf } from '../call/override.js';
import { requestOf } from '../call/request.js';
import { refuseScope, sharedFunction } from '../call/shared-function.js';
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

type QuarantineRequest =
  (Override & { kind: 'quarantine' | 'release' }) | (Omit<Override, 'reason'> & { ifViolating: true });

const setQuarantine = sharedFunction<QuarantineRequest, string[]>('write', 'privileged_quarantine');
const listQuarantined = sharedFunction<
  { limit: number; after?: string },
  { entity_id: string; reason: string; quarantined_at: string }[]
>('read', 'list_quarantined');

const scanActor = { type: 'system', id: 'scan' };

export async function changeQuarantine<M extends Machine>(
  outer: Context,
  kind: 'quarantine' | 'release',
  machine: M,
  ids: Ids<M>,
  options?: QuarantineOptions,
): Promise<IdOf<M>[]> {
  checkOptions(options, [...unscopedOptions, 'reason']);
  const context = narrow(outer, options);
  const override = overrideOf(context, kind, machine, ids, options?.reason);
  const changed = await setQuarantine(context, machine, { kind, ...override });
  return changed.map((id) => storedId(machine, id));
}

/** Quarantines those that still break a rule once they are locked, and counts them. */
export async function quarantineViolators(
  context: Context,
  machine: Machine,
  found: readonly { id: string }[],
): Promise<number> {
  const changed = await setQuarantine(context, machine, {
    ifViolating: true,
    ids: found.map(({ id }) => id),
    actor: requestOf(context, machine).actor ?? scanActor,
  });
  return changed.length;
}

export async function quarantined<M extends Machine>(
  outer: Context,
  machine: M,
  filter: QuarantineFilter<M> = {},
): Promise<QuarantinedEntity<M>[]> {
  checkOptions(filter, [...unscopedOptions, 'limit', 'after']);
  const context = narrow(outer, filter);
  const { limit = 1000, after } = filter;
  refuseScope(context, 'list the quarantine');
  checkCount('limit', limit, 1, limits.batchSize);
  const page = await listQuarantined(context, machine, {
    limit,
    after: after === undefined ? undefined : exactId(context, machine, after),
  });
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
