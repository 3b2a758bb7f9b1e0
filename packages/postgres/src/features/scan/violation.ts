import type { Machine, Violation } from 'statewall';
import { storedId } from '../../call/stored-id.js';

/** A violation as the database reports it. */
export interface StoredViolation {
  readonly id: string;
  readonly rule: string;
  readonly message: string;
}

export function violationOf<M extends Machine>(
  machine: M,
  { id, rule, message }: StoredViolation,
): Violation<M> {
  return { id: storedId(machine, id), rule, message: `${machine.name} ${id}: ${message}` };
}
