import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readableJson } from './code.js';
import type { GeneratedMigration, Migration } from './migration.js';
import type { Snapshot } from './snapshot.js';

const snapshotFile = 'statewall.snapshot.json';

/** The state that the folder's migrations lead to, or nothing if none has been generated. */
export function readSnapshot(folder: string): Snapshot | undefined {
  const path = join(folder, snapshotFile);
  if (!existsSync(path)) return undefined;
  let snapshot: Snapshot;
  try {
    snapshot = JSON.parse(readText(path));
  } catch (cause) {
    throw new Error(
      `${path} is not valid JSON. Restore it from version control; after a merge conflict, keep one side's ` +
        'migrations and run "statewall generate" again.',
      { cause },
    );
  }
  if (snapshot?.format !== 1) {
    throw new Error(`${path} has a format that this version does not know. Upgrade Statewall.`);
  }
  return snapshot;
}

/** The folder's generated migrations, in order. */
export function readMigrations(folder: string): Migration[] {
  const snapshot = readSnapshot(folder);
  if (!snapshot) throw new Error(`${folder} has no Statewall migrations. Run "statewall generate" first.`);
  return snapshot.migrations.map((name) => {
    const path = join(folder, `${name}.sql`);
    if (!existsSync(path)) throw new Error(`${path} is missing. Restore it from version control.`);
    return { name, sql: readText(path) };
  });
}

/** Writes a migration with its snapshot, and returns the migration's path. */
export function writeMigration(folder: string, { name, sql, snapshot }: GeneratedMigration): string {
  const path = join(folder, `${name}.sql`);
  if (existsSync(path)) {
    throw new Error(
      `${path} exists, but ${snapshotFile} does not list it. Restore that file from version control.`,
    );
  }
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, sql);
  writeFileSync(join(folder, snapshotFile), `${readableJson(snapshot)}\n`);
  return path;
}

// TextDecoder drops a byte-order mark.
function readText(path: string): string {
  return new TextDecoder().decode(readFileSync(path)).replaceAll('\r\n', '\n');
}
