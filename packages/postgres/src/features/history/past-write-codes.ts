import type { RejectionCode } from 'statewall';
import { definitionJson, type MachineSpec, sharedExpression } from '#codegen';
import { hasSharedFunction } from '../../call/installed.js';
import { toJson } from '../../call/json.js';
import { type Context, executorOf } from '../../client/context.js';
import { calledEvent, type Write } from './judge-entry.js';

/** Asks `judge_past_write` what a definition that is not installed would make of writes, once for each kind of write. */
export function pastWriteCodes(
  context: Context,
  spec: MachineSpec,
): (write: Write) => Promise<RejectionCode | null> {
  const definition = toJson(definitionJson(spec));
  const known = new Map<string, RejectionCode | null>();
  let judgement: string | undefined;
  return async (write) => {
    const values = [write.kind, write.from, write.to, calledEvent(write)];
    const key = toJson(values);
    if (!known.has(key)) {
      judgement ??= await judgementSql(context);
      const [row] = await executorOf(context).read(
        `select (${judgement}) as code
         from (values ($1::text::jsonb, $2::text, $3::text, $4::text, $5::text)) given (definition, kind, from_state, to_state, event)`,
        [definition, ...values],
      );
      known.set(key, row?.code as RejectionCode | null);
    }
    return known.get(key) ?? null;
  };
}

// A database that is still on release 0.0.0 lacks the function, and is sent its text.
async function judgementSql(context: Context): Promise<string> {
  return (await hasSharedFunction(context, 'judge_past_write'))
    ? `${context.schema}.judge_past_write(definition, kind, from_state, to_state, event)`
    : sharedExpression('judge_past_write', context.schema);
}
