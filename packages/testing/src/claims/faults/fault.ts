import type { Snapshot } from '../../report/index.js';
import type { Run } from '../claim.js';
import type { Gate } from '../gate.js';
import type { Intent, Operation } from '../history.js';
import type { Point, Wire } from '../wire.js';
import type { Workers } from '../workers.js';

export interface Fault {
  readonly name: string;
  /** For the kit alone. */
  readonly '~plan': unknown;
}

export const defineFault = (name: string, plan: Plan): Fault => ({ name, '~plan': plan });

export const planOf = (fault: Fault) => fault['~plan'] as Plan;

/** The user's part in a fault: what someone else does to this key in the meantime. */
export type Meanwhile<DB> = (run: Run<DB>, key: string) => Promise<unknown>;

interface Plan {
  /** A server, and a rehearsal that notes each commit (`wire`) or the tables that each call wrote (`tables`). */
  readonly needs?: 'tables' | 'wire';
  /** What the workload must do for it to land. */
  readonly hint: string;
  strikes(rehearsal: Rehearsal): Strike[];
}

/** What the workload did with no fault. */
export interface Rehearsal {
  /** The calls that succeeded, reads aside. */
  readonly calls: {
    readonly index: number;
    readonly intent: Intent;
    readonly commits: Commit[];
    readonly tables: string[];
  }[];
  /** The key of each pause. */
  readonly pauses: string[];
}

export interface Commit extends Point {
  readonly byWorker: boolean;
}

/** One place for a fault. It tells the stage when it has landed. */
export type Strike =
  | { readonly call: number; hit(stage: Stage, call: Call): Promise<unknown> }
  | { readonly pause: number; interrupt(stage: Stage, key: string): Promise<unknown> };

export interface Call {
  readonly intent: Intent;
  /** One delivery, without a turn at the gate. */
  attempt(caller?: string): Promise<Operation>;
  /** Delivers it until its outcome is known, or three were not. */
  deliver(last?: Operation): Promise<Operation>;
}

export interface Stage {
  readonly run: Run;
  /** The database, not by way of the proxy. */
  readonly direct: Pick<Run, 'query' | 'url'>;
  readonly history: readonly Operation[];
  readonly wire: Wire;
  readonly gate: Gate;
  readonly workers: Workers;
  snapshot(): Promise<Snapshot>;
  /** `confirm` is asked at the end of the run, for evidence that only comes later. */
  landed(evidence: string, confirm?: () => boolean): void;
}
