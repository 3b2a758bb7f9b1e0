import type { IdOf, Machine } from 'statewall';
import { callShared, checkCount, refuseScope } from '../calls/shared-function.js';
import { storedId } from '../calls/stored-id.js';
import { type Context, narrow } from '../context.js';
import { type DatabaseHandle, databaseOf } from '../database/database.js';
import type { CallOptions } from '../options.js';

export interface Violation<M extends Machine = Machine> {
  /** The key as text, or an object of texts for a composite key. Any call takes it as it is. */
  readonly id: IdOf<M>;
  /** A row rule or an invariant by its name, or one of the scan's own, such as `history_mismatch`. */
  readonly rule: string;
  readonly message: string;
}

export interface ScanOptions<_M extends Machine = Machine> extends Omit<CallOptions, 'scope'> {
  /** The most violations to list. The counts stay exact. Default: 1000. */
  readonly limit?: number;
  /** Rows for each statement. Default: 5000. */
  readonly batchSize?: number;
  /** A read replica to scan, in place of the client's database. */
  readonly replica?: DatabaseHandle;
  readonly onProgress?: (progress: ScanProgress) => void;
  /** Stops the scan after the batch at hand. It then throws the signal's reason. */
  readonly signal?: AbortSignal;
}

export interface ScanProgress {
  /** What the next batch looks at. */
  readonly pass: 'rows' | 'null keys' | 'history' | 'unique' | 'done';
  readonly rows: number;
  readonly total: number;
}

export interface ScanResult<M extends Machine = Machine> {
  readonly machine: string;
  /** How many rows were checked. */
  readonly rows: number;
  /** The first `limit` violations. An entity may have several. */
  readonly violations: Violation<M>[];
  /** How many there are in all, and of each rule. */
  readonly total: number;
  readonly counts: Record<string, number>;
  /** Row-level security hid rows from this role, so the result covers only those that it can see. */
  readonly partial: boolean;
}

/** A violation as the database reports it. */
export interface StoredViolation {
  readonly id: string;
  readonly rule: string;
  readonly message: string;
}

interface Batch {
  readonly violations: StoredViolation[];
  readonly rows: number;
  readonly partial: boolean;
  readonly next: { readonly pass: ScanProgress['pass'] } | null;
}

export async function scan(outer: Context, machine: Machine, options: ScanOptions = {}): Promise<ScanResult> {
  const { limit = 1000, batchSize = 5000, replica, onProgress, signal } = options;
  checkCount('limit', limit, 0, 1_000_000);
  checkCount('batchSize', batchSize, 1, 100_000);
  const context = narrow(outer, options);
  refuseScope(context, 'scan');
  const reader = replica ? { ...context, database: databaseOf(replica), tx: undefined } : context;

  const violations: Violation[] = [];
  const counts = new Map<string, number>();
  let [rows, total, partial] = [0, 0, false];
  let place: Batch['next'] = null;
  do {
    signal?.throwIfAborted();
    const batch: Batch = await callShared(reader, 'read', 'scan_batch', machine, { place, size: batchSize });
    for (const found of batch.violations) {
      counts.set(found.rule, (counts.get(found.rule) ?? 0) + 1);
      if (violations.length < limit) violations.push(violationOf(machine, found));
    }
    rows += batch.rows;
    total += batch.violations.length;
    partial ||= batch.partial;
    place = batch.next;
    onProgress?.({ pass: place?.pass ?? 'done', rows, total });
  } while (place);
  return { machine: machine.name, rows, violations, total, counts: Object.fromEntries(counts), partial };
}

export function violationOf(machine: Machine, { id, rule, message }: StoredViolation): Violation {
  return { id: storedId(machine, id), rule, message: `${machine.name} ${id}: ${message}` };
}
