import type { HistoryEntry, IdOf, Machine } from 'statewall';
import { storedId } from '../calls/stored-id.js';

export interface Violation<M extends Machine = Machine> {
  /** The key as text, or an object of texts for a composite key. Any call takes it as it is. */
  readonly id: IdOf<M>;
  /** A row rule or an invariant by its name, or one of the scan's own, such as `history_mismatch`. */
  readonly rule: string;
  readonly message: string;
}

export interface ViolationAlert<M extends Machine = Machine> extends Violation<M> {
  readonly machine: string;
  /** The last write that history has of the entity. A write with triggers off came after it. */
  readonly lastWrite: HistoryEntry | null;
}

/** A violation as the database reports it. */
export interface StoredViolation {
  readonly id: string;
  readonly rule: string;
  readonly message: string;
}

export function violationOf(machine: Machine, { id, rule, message }: StoredViolation): Violation {
  return { id: storedId(machine, id), rule, message: `${machine.name} ${id}: ${message}` };
}
