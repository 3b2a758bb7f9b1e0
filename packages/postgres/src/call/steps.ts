import type { GuardContext, Machine, UntypedDB } from 'statewall';
import { functionOf } from '#codegen';
import { asStep } from '#core';
import { ambientTransaction, withAmbientTransaction } from '../database/ambient-transaction.js';
import type { Connection, Row } from '../database/connection.js';
import { kyselyOver } from '../database/kysely-over.js';
import { inSavepoint } from '../database/savepoint.js';
import { storable, toJson } from './json.js';
import type { Request } from './request.js';
import { type Outcome, outcomeOf, resultColumnsFor } from './results.js';
import type { TransitionCall } from './transition-call.js';

type StepContext = GuardContext<UntypedDB, string, Row>;

/** Why a guard or `write` said no. The database logs it, and makes the rejection of it. */
class StepRejection extends Error {
  constructor(
    readonly rule: string,
    reason: string,
  ) {
    super(reason);
  }
}

/** A transition with guards or a `write`: lock and check, run the guards, apply, write. */
export async function runWithSteps<M extends Machine>(
  connection: Connection,
  call: TransitionCall<M>,
  id: string | null,
): Promise<Outcome<M>> {
  const { context, machine, event, request } = call;
  const send = async (extra: Request) => {
    const { rows } = await connection.query(call.statement, [
      id,
      event.name,
      toJson({ ...request, ...extra }),
    ]);
    return outcomeOf(context, machine, rows[0]);
  };

  const locked = await send({ pause: true });
  if (!locked.ok || !locked.paused) return locked;
  // The steps get an ambient transaction of their own, which ends before their savepoint is rolled back.
  const names = ambientTransaction()?.names ?? new WeakSet();
  const runSteps = (undo: () => Promise<unknown>) =>
    withAmbientTransaction(connection, names, async (stepConnection) => {
      const db = kyselyOver(stepConnection, machine.plugins);
      names.add(db);
      const step = { db, row: locked.row, input: request.input ?? {}, actor: context.actor };
      await runGuards(call, step);
      const applied = await send({});
      if (request.preview) await undo();
      if (!applied.ok || !event.write || request.preview) return applied;
      await runWrite(call, step, applied.row);
      return { ...applied, ...(await readAgain(connection, call, id)) };
    });
  try {
    return await inSavepoint(connection, runSteps);
  } catch (error) {
    if (!(error instanceof StepRejection)) throw error;
    return send({
      refusal: { failed: [error.rule], reason: storable(error.message) },
      expectedVersion: undefined,
    });
  }
}

async function runGuards({ event }: TransitionCall, step: StepContext): Promise<void> {
  for (const { name, run } of event.guards) {
    const answer = await asStep(`guard "${name}" of "${event.name}"`, () => run(step));
    if (answer === true) continue;
    throw new StepRejection(
      name,
      (typeof answer === 'string' && answer) || `the guard "${name}" refused it.`,
    );
  }
}

async function runWrite({ event }: TransitionCall, step: StepContext, row: Row): Promise<void> {
  let rejection: StepRejection | undefined;
  const reject = (message: string): never => {
    rejection = new StepRejection('write', String(message));
    throw rejection;
  };
  try {
    await asStep(`write of "${event.name}"`, () => event.write?.({ ...step, row, before: step.row, reject }));
  } catch (error) {
    throw rejection ?? error;
  }
  // A `write` that catches its own rejection has still rejected.
  if (rejection) throw rejection;
}

// `write` may have changed the row, and with it the version.
async function readAgain<M extends Machine>(
  connection: Connection,
  call: TransitionCall<M>,
  id: string | null,
) {
  const { context, machine, request } = call;
  const { rows } = await connection.query(
    `select ${resultColumnsFor(context, machine)} from (
       select jsonb_build_object('ok', true, 'version', version) as result, "row",
         ${context.schema}.amend_result($2::text, id, $3::text, version, to_jsonb("row"))
       from ${functionOf(context.specOf(machine), 'find')}($1::text) where version is not null) called`,
    [id, machine.name, request.idempotencyKey ?? null],
  );
  const found = rows[0] && (await outcomeOf(context, machine, rows[0]));
  return found?.ok
    ? { row: found.row, version: found.version, ...(found.exposed && { exposed: found.exposed }) }
    : {};
}
