import type { Machine, RejectionCode } from 'statewall';
import { timerActor } from '#core';
import { fromJson } from '../call/json.js';
import { storedId } from '../call/stored-id.js';
import { transition } from '../call/transition.js';
import { type Context, executorOf } from '../client/context.js';
import type { Connection } from '../database/connection.js';
import { problem, type Report, reasonOf } from './problem.js';

export interface TimerCounts {
  fired: number;
  /** The event's own rules said no, so the timer is over. */
  rejected: number;
  /** Something was in the way, or threw. The timer is tried again later. */
  postponed: number;
}

interface Timer {
  readonly machine: string;
  readonly entity_id: string;
  readonly after: string;
  readonly event: string;
}

/** The timers that one pass may fire. `since` moves on with it, so that it never reads the same ones twice. */
interface Pass {
  readonly fireable: string;
  readonly until: string;
  since: string;
}

/** These rejections come before the event's rules have had their say. */
const obstacles: RejectionCode[] = [
  'leased',
  'quarantined',
  'lock_timeout',
  'definition_mismatch',
  'not_found',
];

/** Fires the timers that are due now, each in a transaction of its own. */
export async function fireTimers(
  context: Context,
  report: Report,
  signal?: AbortSignal,
): Promise<TimerCounts> {
  const counts = { fired: 0, rejected: 0, postponed: 0 };
  const pass = await startPass(context);
  while (!signal?.aborted) {
    const outcome = await fireNext(context, pass, report);
    if (outcome === 'done') break;
    if (outcome !== 'skipped') counts[outcome]++;
  }
  return counts;
}

async function startPass(context: Context): Promise<Pass> {
  const eventsOf = (machine: Machine) =>
    context
      .specOf(machine)
      .events.map(({ name, version, steps }) => [name, { eventVersion: version, steps }]);
  const code = context.machines.map((machine) => [machine.name, Object.fromEntries(eventsOf(machine))]);
  const [row] = await executorOf(context).read(
    `select ${context.schema}.fireable_events($1::text::jsonb)::text as fireable,
       to_json(${context.schema}.clock()) #>> '{}' as until`,
    [JSON.stringify(Object.fromEntries(code))],
  );
  return { fireable: row?.fireable as string, until: row?.until as string, since: '-infinity' };
}

async function fireNext(context: Context, pass: Pass, report: Report) {
  const executor = executorOf(context);
  let timer: Timer | undefined;
  const postpone = (connection: Connection, error: unknown, rolledBack: boolean) =>
    connection.query(`select ${context.schema}.postpone_timer($1::text::jsonb, $2::text, $3::boolean)`, [
      JSON.stringify(timer),
      reasonOf(error),
      rolledBack,
    ]);
  try {
    return await executor.transaction(async (connection) => {
      timer = undefined;
      const taken = await takeTimer(connection, context, pass);
      if (!taken) return 'done';
      pass.since = taken.turn;
      timer = taken.timer ?? undefined;
      // Another worker came first, or the row has left the timer's state.
      if (!timer) return 'skipped';
      const result = await fire(context, timer);
      if (result.ok) return 'fired';
      if (!obstacles.includes(result.code)) return 'rejected';
      await postpone(connection, result.message, false);
      return 'postponed';
    });
  } catch (error) {
    if (!timer) throw error;
    report(problem(`The timer for ${timer.event} of ${timer.machine} ${timer.entity_id} failed`, error));
    await context.database.connection((connection) => postpone(connection, error, true));
    return 'postponed';
  }
}

async function takeTimer(connection: Connection, { schema }: Context, { fireable, since, until }: Pass) {
  const { rows } = await connection.query(
    `select ${schema}.claim_timer($1::text::jsonb, $2::text::timestamptz, $3::text::timestamptz)::text as claimed`,
    [fireable, since, until],
  );
  return fromJson<{ turn: string; timer: Timer | null } | null>(rows[0]?.claimed);
}

function fire(context: Context, { machine: name, entity_id, event, after }: Timer) {
  const machine = context.machines.find((known) => known.name === name) as Machine;
  // The transaction is Statewall's own, so the lock timeout covers guards too, and a rollback leaves the timer due.
  return transition(
    context,
    machine,
    storedId(machine, entity_id),
    event,
    { actor: timerActor, via: 'timer', context: { after } },
    { keepLockTimeout: true, logCopy: undefined },
  );
}
