import type { DatabaseObject } from './objects/object.js';
import type { MachineSpec } from './spec.js';

/** What the migrations generated so far have installed. It is committed beside them. */
export interface Snapshot {
  readonly format: 1;
  readonly schema: string;
  readonly upgrades: readonly string[];
  readonly grantTo: readonly string[];
  readonly migrations: readonly { readonly name: string; readonly checksum: string }[];
  readonly machines: readonly InstalledMachine[];
}

export interface InstalledMachine {
  readonly spec: MachineSpec;
  /** Each object with a digest of its statement. */
  readonly objects: readonly (Omit<DatabaseObject, 'statement'> & { readonly digest: string })[];
}

export const snapshotFile = 'statewall.snapshot.json';

export function emptySnapshot(schema: string): Snapshot {
  return { format: 1, schema, upgrades: [], grantTo: [], migrations: [], machines: [] };
}

/** `source` names the text in errors. */
export function parseSnapshot(text: string, source: string): Snapshot {
  const restore =
    'Restore it from version control; after a merge conflict, keep one side\'s migrations and run "statewall generate" again.';
  let snapshot: Snapshot;
  try {
    snapshot = JSON.parse(text.trim());
  } catch (cause) {
    throw new Error(`${source} is not valid JSON. ${restore}`, { cause });
  }
  if (snapshot?.format > 1) {
    throw new Error(`${source} has a format that this version does not know. Upgrade Statewall.`);
  }
  const { format, upgrades, grantTo, migrations, machines } = snapshot ?? {};
  if (format !== 1 || ![upgrades, grantTo, migrations, machines].every(Array.isArray)) {
    throw new Error(`${source} is not a snapshot of Statewall's. ${restore}`);
  }
  return snapshot;
}
