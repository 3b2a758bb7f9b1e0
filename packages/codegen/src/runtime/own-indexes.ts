import type { StagedIndex } from '../migration-block.js';
import { literal, schemaName } from '../quote.js';

// Indexes on Statewall's tables that a migration of machines adds, since only that can have them built beforehand.

/** Release 0.0.0 lacks these. */
export const workerIndexes = {
  timers_of_event: ['timers', '(machine, event, (coalesce(retry_at, due_at))) where due_at is not null'],
  outbox_ready: [
    'outbox',
    "((coalesce(retry_at, 'infinity')), machine, entity_id) where delivered_at is null",
  ],
} as const;

/** They come with the first `tenant`, so that no other project's writes pay for them. */
export const tenantIndexes = {
  history_of_tenant: ['history', '(machine, tenant, at) where tenant is not null'],
  receipts_of_tenant: ['receipts', '(machine, tenant, seq) where tenant is not null'],
  approvals_of_tenant: ['approvals', '(machine, tenant, requested_at, id) where tenant is not null'],
} as const;

const prefix = 'statewall_staged_';

export function ownIndexes(
  schema: string,
  indexes: Record<string, readonly [table: string, sql: string]>,
): StagedIndex[] {
  return Object.entries(indexes).map(([name, [table, sql]]) => ({
    name: prefix + name,
    table: `${schemaName(schema)}.${table}`,
    sql,
    plain: true,
  }));
}

/** Takes in the index if it was built beforehand, or else builds it. */
export function ownIndexStep(schema: string, { name, table, sql }: StagedIndex): string {
  const [sw, own] = [schemaName(schema), name.slice(prefix.length)];
  return `if to_regclass(${literal(`${sw}.${own}`)}) is not null then
  null;
elsif exists (select from pg_index where indexrelid = to_regclass(${literal(`${sw}.${name}`)}) and indisvalid) then
  alter index ${sw}.${name} rename to ${own};
else
  create index ${own} on ${table} ${sql};
end if;`;
}
