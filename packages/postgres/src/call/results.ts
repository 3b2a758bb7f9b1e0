import { createQueryId } from 'kysely';
import type { Machine, Rejection, Success } from 'statewall';
import { functionOf } from '#codegen';
import type { Context } from '../client/context.js';
import type { Row } from '../database/connection.js';

/**
 * What to select from a call of one of a machine's functions. The row comes as real columns, so the
 * driver parses them as it does in the user's own queries.
 */
export const resultColumns = 'called.result::text as "statewall result", (called."row").*';

export function resultColumnsFor(context: Context, machine: Machine): string {
  if (!context.exposing) return resultColumns;
  const exposed = `${context.schema}.exposed(${functionOf(context.specOf(machine), 'rules')}(), called."row")::text`;
  return `(case when called.result -> 'ok' = 'false' then called.result
    else called.result || jsonb_build_object('exposed', ${exposed}) end)::text as "statewall result", (called."row").*`;
}

export type Outcome = (Success & { readonly paused?: true; readonly exposed?: string }) | Rejection;

export async function outcomeOf(
  context: Context,
  machine: Machine,
  selected: Row | undefined,
): Promise<Outcome> {
  const { 'statewall result': json, ...row } = selected ?? {};
  const { logCopy, ok, ...result } = JSON.parse(json as string);
  if (logCopy) context.rejections.keep(logCopy);
  if (ok) {
    const { changed, from, to, ...rest } = result;
    return { ok, changed, from, to, row: await rowOf(machine, row), ...rest };
  }
  const { code, message, state, allowed, failed, ...rest } = result;
  return { ok, code, message, state, allowed, failed, ...rest };
}

/** Only the row passes through the plugins: CamelCasePlugin would also rename the keys of a result. */
export async function rowOf(machine: Machine, row: Row): Promise<Row> {
  let result = { rows: [row] };
  for (const plugin of machine.plugins)
    result = await plugin.transformResult({ result, queryId: createQueryId() });
  return result.rows[0] as Row;
}
