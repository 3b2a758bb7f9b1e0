import { inputFields, type Rejection } from 'statewall';
import type { $ZodType } from 'zod/v4/core';
import { type Arguments, readArguments } from './arguments.js';
import { describeTool } from './description.js';
import { jsonSafe } from './disclosure.js';
import { answer, type EventCall, eventCall, withoutId } from './event-call.js';
import { type Hold, holding } from './holding.js';
import { digest, hidingFaults, invocationOf } from './invocation.js';
import { explained } from './rejection.js';
import { parametersOf, withVersion } from './schema.js';
import type { Tool, Toolbox, ToolResult } from './tool.js';
import type { BodyContext, WrappedTool } from './wrap.js';

type Fields = Record<string, unknown>;

/** One call of a wrapped tool. `sent` is its arguments before the schema's defaults and transforms. */
interface Run {
  readonly box: Toolbox;
  readonly wrapped: WrappedTool;
  readonly call: EventCall;
  readonly sent: Fields;
  readonly parsed: Fields;
}

export function wrappedTool(box: Toolbox, wrapped: WrappedTool): Tool {
  const { name, machine, event, redact = [], lease = '1m' } = wrapped;
  const parameters = withVersion(name, parametersOf(wrapped.inputSchema), machine, event, box.readers.entity);
  return {
    name,
    description: describeTool(machine, event, box.actor, wrapped.description),
    inputSchema: parameters.schema,
    readOnly: false,
    idempotent: false,
    openWorld: true,
    async execute(given, details) {
      const read = readArguments(parameters, given, [...event.redact, ...redact]);
      const invocation = invocationOf(box, name, undefined, read, details);
      return hidingFaults(box, invocation, event.name, async () => {
        if (box.client['~tools'].joined())
          throw new TypeError(
            `${name} would keep a transaction open while its body runs. Use a client with no tx.`,
          );
        const { version: _version, ...sent } = read.values;
        const { parsed, invalid } = read.invalid
          ? { parsed: undefined, ...read }
          : await parse(wrapped, sent);
        invocation.id = parsed && wrapped.id(parsed);
        if (!parsed || invocation.id === undefined)
          return withoutId(box, invocation, { ...read, invalid }, event.name);

        const input = (wrapped.input ?? sameNames(wrapped, sent))(parsed);
        const call = {
          ...eventCall(box, event, invocation, read, input),
          wrapped: digest(name, sent, box.actor),
        };
        const run = { box, wrapped, call, sent, parsed };
        const terms = { id: call.id, owner: name, duration: lease };
        return holding(
          box,
          terms,
          (hold) => underLease(run, hold),
          (why) => withoutLease(run, why),
        );
      });
    },
  };
}

async function parse(
  { inputSchema }: WrappedTool,
  sent: Fields,
): Promise<{ parsed?: Fields } & Pick<Arguments, 'invalid'>> {
  if (!('_zod' in inputSchema)) return { parsed: sent };
  const result = await (inputSchema as $ZodType)['~standard'].validate(sent);
  if (!result.issues) return { parsed: result.value as Fields };
  const issues = result.issues
    .slice(0, 5)
    .map(({ path = [], message }) => ({ field: path.join('.'), message }));
  const listed = issues.map(({ field, message }) => `${field}: ${message}`.slice(0, 400)).join('; ');
  return {
    invalid: { reason: `the arguments are not valid (${listed}).`, fields: issues.map(({ field }) => field) },
  };
}

// From what was sent, since the event's own schema parses them, and it may be the tool's schema too.
function sameNames({ event }: WrappedTool, sent: Fields): () => Fields {
  const names = inputFields(event).map(({ name }) => name);
  return () => Object.fromEntries(Object.entries(sent).filter(([name]) => names.includes(name)));
}

// The rehearsal logs the attempt, and finds a replay or an earlier reason to reject it.
async function withoutLease({ box, call }: Run, why: Rejection): Promise<ToolResult> {
  const tools = box.client['~tools'];
  const verdict = await tools.rehearse(call);
  if (!verdict.ok || verdict.replayed || !verdict.changed) return answer(box, call, verdict);
  await tools.note(call, { event: call.event, outcome: 'rejected', code: why.code, state: why.state });
  return explained(box, call.event, why);
}

async function underLease(run: Run, { token, signal }: Hold): Promise<ToolResult> {
  const { box, wrapped } = run;
  const tools = box.client['~tools'];
  const met = await box.client.inspect(box.machine, run.call.id);
  const call = {
    ...run.call,
    lease: token,
    expectedVersion: run.call.expectedVersion ?? met?.version ?? 'none',
  };
  const verdict = await tools.rehearse(call);
  if (!verdict.ok || verdict.replayed || !verdict.changed)
    return answer(box, { ...run.call, lease: token }, verdict);

  const idempotencyKey = await providerKey(run);
  signal.throwIfAborted();
  // In place, so that the report of a fault from here on says so too.
  call.context.bodyRan = true;
  const body = await runBody(run, { idempotencyKey, row: met?.row ?? {}, signal });
  const result = await tools.send({ ...call, refusal: body.refusal });
  if (result.ok) return { ...(await answer(box, run.call, result)), output: body.output } as ToolResult;
  if (body.refusal) return explained(box, call.event, result, 'Its state was not changed.');

  const advice = `The action of ${wrapped.name} WAS carried out, but this change of state was not made. Do not call it again: tell a person.`;
  return {
    ...explained(box, call.event, result, advice),
    retryable: false,
    bodyRan: true,
    output: body.output,
  };
}

// Not the call id, which a model's own retry changes, nor the version, which any edit changes.
async function providerKey({ box, call, sent }: Run): Promise<string> {
  const history = await box.client.history(box.machine, call.id);
  const last = history.findLast(
    ({ outcome, event, kind }) => outcome === 'applied' && (event === call.event || kind === 'creation'),
  );
  return digest(box.machine.name, call.id, call.context.tool, sent, last?.seq, last?.at);
}

async function runBody({ box, wrapped, parsed }: Run, context: Omit<BodyContext, 'reject'>) {
  let reason: string | undefined;
  const reject = (message: string): never => {
    reason = String(message) || `${wrapped.name} turned it down.`;
    throw new Error(reason);
  };
  let output: unknown;
  try {
    output = await wrapped.execute(parsed, { ...context, reject });
  } catch (error) {
    if (reason === undefined) box.onError(error, wrapped.name);
    reason ??= `${wrapped.name} failed with an internal error. It may be called again with the same arguments.`;
  }
  // A body that catches its own rejection has still rejected.
  return {
    output: shown(output),
    refusal: reason === undefined ? undefined : { reason, failed: [wrapped.name] },
  };
}

function shown(output: unknown): unknown {
  try {
    return jsonSafe(output);
  } catch {
    return '(not JSON)';
  }
}
