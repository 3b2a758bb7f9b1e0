import { ifInstalled, throwMismatch } from '../../call/installed.js';
import { fromJson } from '../../call/json.js';
import { refuseScope } from '../../call/shared-function.js';
import { type Context, executorOf } from '../../client/context.js';
import type { Row } from '../../database/connection.js';

/** One machine's signals, across all processes. */
export interface Signals {
  /** Calls rejected as `illegal_transition`, refused direct writes, and illegal writes that `observe` let through. */
  readonly illegal_transition_attempt_count: number;
  /** The violations that the latest recorded scan found. Null before the first. */
  readonly invariant_violation_scan_hits: number | null;
  /** The share of the last hour's transitions that were direct writes, from 0 to 1. */
  readonly write_path_bypass_rate: number;
  readonly refused_write_count: number;
  readonly transition_count: number;
  readonly bypass_count: number;
  readonly scan_age_seconds: number | null;
  readonly quarantined_entities: number;
  /** The age of the oldest message that is not delivered, or 0. */
  readonly outbox_lag_seconds: number;
  /** Timers that were due more than a minute ago. */
  readonly overdue_timers: number;
  readonly waiting_approvals: number;
}

export async function stats(context: Context): Promise<Record<string, Signals>> {
  refuseScope(context, 'read the signals');
  const [first] = context.machines;
  if (!first) return {};
  const executor = executorOf(context);
  const read = () => readCommitted(context, `select machine, signals::text from ${context.schema}.signals()`);
  const rows = await ifInstalled(context, executor, first, read, throwMismatch);
  return Object.fromEntries(
    rows
      .filter(({ machine }) => context.machines.some(({ name }) => name === machine))
      .map(({ machine, signals }) => [machine, fromJson<Signals>(signals)]),
  );
}

/** Runs a statement that may fold the tallies, which it would not under a default of SERIALIZABLE. */
export function readCommitted(context: Context, statement: string): Promise<Row[]> {
  const executor = executorOf(context);
  if (executor.joined) return executor.read(statement, []);
  return context.database.transaction(async ({ query }) => {
    await query('set transaction isolation level read committed');
    return (await query(statement)).rows;
  });
}
