import type { Machine, TransitionResult } from 'statewall';
import { type Context, executorOf, narrow } from '../client/context.js';
import type { TransitionOptions } from '../client/options.js';
import { outcomeAttributes, traced } from '../features/signals/traced.js';
import { entityId } from './entity-id.js';
import { ifInstalled } from './installed.js';
import { toJson } from './json.js';
import type { Request } from './request.js';
import { outcomeOf } from './results.js';
import { runWithSteps } from './steps.js';
import { prepareCall } from './transition-call.js';

/** `extra` is for options of the SQL function that the public client does not offer. */
export async function transition(
  outer: Context,
  machine: Machine,
  id: unknown,
  event: string,
  options?: TransitionOptions,
  extra: Request = {},
): Promise<TransitionResult> {
  const context = narrow(outer, options);
  const executor = executorOf(context);
  const { text, problem } = entityId(context, machine, id);
  const call = await prepareCall(context, executor, machine, event, options, {
    invalidId: problem,
    ...extra,
  });

  const inOneStatement = async () => {
    const send = extra.preview ? executor.read : executor.write;
    const [selected] = await send(call.statement, [text, event, toJson(call.request)]);
    return outcomeOf(context, machine, selected);
  };
  const inTransaction = () => executor.transaction((connection) => runWithSteps(connection, call, text));

  const work = call.hasSteps ? inTransaction : inOneStatement;
  const result = await traced(
    extra.preview ? 'preview' : 'transition',
    machine,
    () => ifInstalled(context, executor, machine, work, (mismatch) => mismatch),
    (result) => ({ id: text ?? undefined, event, ...outcomeAttributes(result) }),
  );
  if (!result.ok && !extra.preview) {
    context.rejections.report(result, { machine: machine.name, id, event, actor: context.actor });
  }
  return result;
}
