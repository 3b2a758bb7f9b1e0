import type { Config } from 'statewall';
import { generateMigration } from 'statewall/codegen';
import { checkFolder, isSquashed, readSnapshot } from '#codegen';
import { type Applied, isApplied } from '../applied.js';
import type { StatusFinding } from './finding.js';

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

  for (const migration of listed) {
    const { name, checksum, runtime } = migration;
    if (!isApplied(migration, listed, applied)) {
      if (applied.runtime && isSquashed(folder, name)) continue;
      add('pending', name, 'is pending', 'Run "statewall migrate", or your own migration tool.');
    } else if (!runtime && applied.migrations.get(name) !== checksum) {
      add(
        'edited',
        name,
        'differs from the one that was applied',
        'Restore it and the snapshot from version control.',
      );
    }
  }
  for (const name of applied.migrations.keys()) {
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
