import type { EventOf, IdOf, Machine } from 'statewall';
import { type Context, executorOf, narrow } from '../client/context.js';
import type { TransitionOptions } from '../client/options.js';
import { outcomeAttributes, traced } from '../features/signals/traced.js';
import { entityId } from './entity-id.js';
import { ifInstalled } from './installed.js';
import { toJson } from './json.js';
import { type Outcome, outcomeOf } from './results.js';
import { runWithSteps } from './steps.js';
import { type Extra, prepareCall } from './transition-call.js';

export async function transition<M extends Machine>(
  outer: Context,
  machine: M,
  id: IdOf<M>,
  event: EventOf<M>,
  options?: TransitionOptions,
  extra: Extra = {},
): Promise<Outcome<M>> {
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
