import type { StagedIndex } from '../migration-block.js';
import { literal, schemaName } from '../quote.js';

// Release 0.0.0 lacks this index. The runtime's file cannot build it: a writer locks its own table and then the
// outbox, so a tool that applies both files in one transaction would take those locks in the other order.

export function outboxIndex(schema: string): StagedIndex {
  return {
    name: 'statewall_staged_outbox_ready',
    table: `${schemaName(schema)}.outbox`,
    sql: "((coalesce(retry_at, 'infinity')), machine, entity_id) where delivered_at is null",
    plain: true,
  };
}

/** Takes in the index if it was built beforehand, or else builds it. */
export function outboxIndexStep(schema: string): string {
  const { name, table, sql } = outboxIndex(schema);
  const staged = `${schemaName(schema)}.${name}`;
  return `if exists (select from pg_index where indexrelid = to_regclass(${literal(staged)}) and indisvalid) then
  alter index ${staged} rename to outbox_ready;
elsif to_regclass(${literal(`${schemaName(schema)}.outbox_ready`)}) is null then
  create index outbox_ready on ${table} ${sql};
end if;`;
}
