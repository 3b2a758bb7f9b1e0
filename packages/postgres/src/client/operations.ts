import type { RawBuilder, SqlBool } from 'kysely';
import type { IdOf, Machine } from 'statewall';
import { type AuditPage, type AuditQuery, audit } from '../features/history/audit.js';
import { logRefusals, type WatchedPool } from '../features/history/log-refusals.js';
import { type ReplayOptions, type ReplayResult, replay } from '../features/history/replay.js';
import { stateAt } from '../features/history/state-at.js';
import {
  changeQuarantine,
  notQuarantined,
  type QuarantinedEntity,
  type QuarantineFilter,
  type QuarantineOptions,
  quarantined,
} from '../features/quarantine.js';
import { type RepairOptions, type RepairResult, repair } from '../features/repair.js';
import { type ScanOptions, type ScanResult, scan } from '../features/scan/scan.js';
import { type Signals, stats } from '../features/signals/stats.js';
import type { Context } from './context.js';
import type { CallOptions } from './options.js';

type Ids<M extends Machine> = IdOf<M> | readonly IdOf<M>[];

/** The part of the client that finds, explains and repairs what went wrong. */
export interface Operations {
  /** Checks every row against the rules and against its history, in batches that block no writer. */
  scan<M extends Machine>(machine: M, options?: ScanOptions<M>): Promise<ScanResult<M>>;

  /** Closes entities to every state change, and returns those that were open. It needs EXECUTE on `privileged_quarantine`. */
  quarantine<M extends Machine>(machine: M, ids: Ids<M>, options: QuarantineOptions): Promise<IdOf<M>[]>;

  /** Opens entities again, and returns those that were closed. It needs EXECUTE on `privileged_quarantine`. */
  release<M extends Machine>(machine: M, ids: Ids<M>, options: QuarantineOptions): Promise<IdOf<M>[]>;

  /** The entities in quarantine, in the order of their ids as text. */
  quarantined<M extends Machine>(machine: M, filter?: QuarantineFilter<M>): Promise<QuarantinedEntity<M>[]>;

  /** A Kysely condition that leaves out quarantined rows. Pass `alias` if the query renames the table. */
  notQuarantined(machine: Machine, alias?: string): RawBuilder<SqlBool>;

  /** Plans an override of the graph and, with `confirm`, applies it, all or none. It needs EXECUTE on `privileged_repair`. */
  repair<M extends Machine>(machine: M, ids: Ids<M>, options: RepairOptions<M>): Promise<RepairResult<M>>;

  /** One page of history across entities, newest first. */
  audit(query?: AuditQuery): Promise<AuditPage>;

  /** The state that history gives an entity at a time, by its name then. Undefined if it did not exist. */
  stateAt<M extends Machine>(
    machine: M,
    id: IdOf<M>,
    time: Date,
    options?: CallOptions,
  ): Promise<string | null | undefined>;

  /** Which recorded writes this definition would have refused. It need not be migrated, and nothing is written. */
  replay(proposed: Machine, options?: ReplayOptions): Promise<ReplayResult>;

  /** From now on, each direct write on this pool that a trigger refuses is logged in history. */
  logRefusals(pool: WatchedPool): void;

  /** The signals of each of the client's machines, by its name. */
  stats(): Promise<Record<string, Signals>>;
}

export function operationsOver(context: Context): { [Name in keyof Operations]: unknown } {
  return {
    scan: scan.bind(undefined, context),
    quarantine: changeQuarantine.bind(undefined, context, 'quarantine'),
    release: changeQuarantine.bind(undefined, context, 'release'),
    quarantined: quarantined.bind(undefined, context),
    notQuarantined: notQuarantined.bind(undefined, context),
    repair: repair.bind(undefined, context),
    audit: audit.bind(undefined, context),
    stateAt: stateAt.bind(undefined, context),
    replay: replay.bind(undefined, context),
    logRefusals: logRefusals.bind(undefined, context),
    stats: stats.bind(undefined, context),
  };
}
