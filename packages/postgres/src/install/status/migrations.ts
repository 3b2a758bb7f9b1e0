import type { Config } from 'statewall';
import { generateMigration } from 'statewall/codegen';
import { checkFolder, readSnapshot } from '#codegen';
import type { StatusFinding } from './finding.js';

/** Each applied migration's checksum, by name. */
export type Applied = ReadonlyMap<string, string>;

/** Compares the config with the folder, and the folder with the migrations that the database has recorded. */
export function migrationFindings(config: Config, folder: string, applied: Applied): StatusFinding[] {
  const snapshot = readSnapshot(folder);
  const listed = snapshot?.migrations ?? [];
  const findings: StatusFinding[] = checkFolder(folder).map((problem) => ({
    kind: 'migration',
    machine: null,
    ...problem,
  }));
  const add = (problem: StatusFinding['problem'], name: string, what: string, fix: string) =>
    findings.push({
      kind: 'migration',
      machine: null,
      name,
      problem,
      message: `Migration ${name} ${what}.`,
      fix,
    });

  for (const { name, checksum } of listed) {
    if (!applied.has(name)) {
      add('pending', name, 'is pending', 'Run "statewall migrate", or your own migration tool.');
    } else if (applied.get(name) !== checksum) {
      add(
        'edited',
        name,
        'differs from the one that was applied',
        'Restore it and the snapshot from version control.',
      );
    }
  }
  for (const name of applied.keys()) {
    if (listed.some((migration) => migration.name === name)) continue;
    add(
      'unknown',
      name,
      'is applied, but unknown to this checkout',
      'Get the code that it was generated with.',
    );
  }

  if (generateMigration(config, snapshot)) {
    findings.push({
      kind: 'definition',
      problem: 'pending',
      name: 'config',
      machine: null,
      message: 'The definitions, or Statewall itself, have changes that no migration holds yet.',
      fix: 'Run "statewall generate".',
    });
  }
  return findings;
}
