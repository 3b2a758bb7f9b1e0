import type { Attributes } from '@opentelemetry/api';
import type { Machine, Rejection, Success } from 'statewall';

// Where every copy of the API keeps what an SDK has registered.
const registry = Symbol.for('opentelemetry.js.api.1');

// The API is held at its oldest supported version: an SDK ignores calls from a copy that is newer than its own.
let api: Promise<typeof import('@opentelemetry/api')> | undefined;

type Traced = <Result>(
  operation: string,
  machine: Machine,
  work: () => Promise<Result>,
  describe: (result: Result) => Attributes,
) => Promise<Result>;

/** Runs `work` in a span. With no SDK set up it is just `work()`, and the API is never loaded. */
export const traced: Traced = (operation, machine, work, describe) =>
  registry in globalThis ? inSpan(operation, machine, work, describe) : work();

const inSpan: Traced = async (operation, machine, work, describe) => {
  api ??= import('@opentelemetry/api');
  const { context, isSpanContextValid, SpanStatusCode, trace } = await api;
  const span = trace.getTracer('statewall').startSpan(`statewall.${operation}`);
  if (!isSpanContextValid(span.spanContext())) return work();
  return context.with(trace.setSpan(context.active(), span), async () => {
    span.setAttribute('statewall.machine', machine.name);
    try {
      const result = await work();
      for (const [name, value] of Object.entries(describe(result))) {
        if (value !== undefined) span.setAttribute(`statewall.${name}`, value);
      }
      return result;
    } catch (error) {
      span.recordException(error as Error);
      span.setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      span.end();
    }
  });
};

/** A rejection is an answer and no error. Rows, inputs and actors stay out of traces. */
export function outcomeAttributes(
  result: Rejection | (Pick<Success, 'ok' | 'to' | 'replayed'> & { from: string | null }),
): Attributes {
  if (!result.ok) return { outcome: 'rejected', code: result.code, from: result.state ?? undefined };
  return { outcome: result.replayed ? 'replayed' : 'applied', from: result.from ?? undefined, to: result.to };
}
