import type { DatabaseObject } from './objects/object.js';
import type { MachineSpec } from './spec.js';

/** What the migrations generated so far have installed. It is committed beside them. */
export interface Snapshot {
  readonly format: 1;
  readonly schema: string;
  readonly upgrades: readonly string[];
  readonly grantTo: readonly string[];
  readonly migrations: readonly string[];
  readonly machines: readonly InstalledMachine[];
}

export interface InstalledMachine {
  readonly spec: MachineSpec;
  /** Each object with a digest of its statement. */
  readonly objects: readonly (Omit<DatabaseObject, 'statement'> & { readonly digest: string })[];
}

export function emptySnapshot(schema: string): Snapshot {
  return { format: 1, schema, upgrades: [], grantTo: [], migrations: [], machines: [] };
}
