import type { Duration } from 'statewall';
import type { ReportOptions } from '../report/index.js';
import type { TestDatabase } from '../test-database.js';
import type { Tracing } from './attachments.js';
import type { Invariant } from './invariants.js';
import type { CacheEntry, Job, Probe } from './probe.js';
import type { Waits } from './waits.js';
import type { SendWebhook, Webhooks } from './webhooks.js';

export interface WorkflowOptions<Event = never> extends ReportOptions {
  readonly name: string;
  /** From `testDatabase()`, or your own. It must connect as the owner of Statewall's tables. */
  readonly database: Pick<TestDatabase, 'client' | 'query'> & { readonly schema?: string };
  /** The tables to read, as SQL names them. Default: those on the search path. The machines' are always read. */
  readonly tables?: readonly string[];
  /** Such as `pgBossProbe()`. */
  readonly jobs?: Probe<Job>;
  /** Such as `redisProbe(redis)`. */
  readonly cache?: Probe<CacheEntry>;
  /** Any other state, by the name that `rows` then takes: a probe, or only its `read`. */
  readonly probes?: Readonly<Record<string, Probe | Probe['read']>>;
  /** Sends one webhook to your application. */
  readonly webhook?: SendWebhook<Event>;
  /** Checked after each step, beside the machines' own. */
  readonly invariants?: Readonly<Record<string, Invariant>>;
  /** For each wait, read, invariant and webhook. Keep your runner's own longer. Default: `'4s'`. */
  readonly timeout?: Duration;
}

/** What a workflow's steps are written with. */
export interface Workflow<Event = never> {
  /** Runs the action, then checks every invariant. Resolves to what the action gave. */
  step<Result>(name: string, action: () => Result | Promise<Result>): Promise<Result>;
  readonly waitFor: Waits;
  readonly webhooks: Webhooks<Event>;
  /** The next transaction that writes this table fails as it commits. If none does, the run is unverified. */
  failNextCommit(table: string): Promise<void>;
  /** Adds a line to the report's timeline. */
  log(line: string): void;
  /** Adds a file to the report. A function is called when the workflow ends. */
  attach(
    name: string,
    body: string | Uint8Array | (() => string | Uint8Array | Promise<string | Uint8Array>),
  ): void;
  /** Attaches a Playwright trace of this context, from now until the step ends, or outside a step the workflow. */
  trace(context: { readonly tracing: Tracing }): Promise<void>;
}
