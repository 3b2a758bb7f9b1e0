import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config, Migrator } from 'statewall';
import { readableJson } from './code.js';
import { type GeneratedMigration, generateMigration, type Migration, runtimeMigration } from './migration.js';
import { sqlOfKyselyModule } from './output/kysely.js';
import { filesFor, possiblePaths } from './output/layout.js';
import { nextName } from './output/next-name.js';
import { managesPartialIndexes } from './output/prisma.js';
import { readText } from './output/read-text.js';
import { parseSnapshot, type Snapshot, snapshotFile } from './snapshot.js';

/** The state that the folder's migrations lead to, or nothing if none has been generated. */
export function readSnapshot(folder: string): Snapshot | undefined {
  const path = join(folder, snapshotFile);
  return existsSync(path) ? parseSnapshot(readText(path), path) : undefined;
}

/** The folder's generated migrations, in order, whichever migrator they were written for. */
export function readMigrations(folder: string): Migration[] {
  const snapshot = readSnapshot(folder);
  if (!snapshot) throw new Error(`${folder} has no Statewall migrations. Run "statewall generate" first.`);
  return snapshot.migrations.flatMap(({ name }) => {
    if (isSquashed(folder, name)) return [];
    const sql = readSql(folder, name);
    if (sql !== undefined) return [{ name, sql }];
    throw new Error(`Migration ${name} is missing from ${folder}. Restore it from version control.`);
  });
}

/** The one migration that the folder lacks, runtime and all, named to run after all that is in it. */
export function nextMigration(config: Config, folder: string): GeneratedMigration | undefined {
  const name = nextName(entriesOf(folder), config.migrator ?? 'sql', new Date());
  return generateMigration(forFolder(config, folder), readSnapshot(folder), name);
}

/** The migrations that the folder lacks, in order: one for the runtime, and one for the machines. */
export function nextMigrations(config: Config, folder: string): GeneratedMigration[] {
  const name = (...earlier: string[]) =>
    nextName([...entriesOf(folder), ...earlier], config.migrator ?? 'sql', new Date());
  const before = readSnapshot(folder);
  const runtime = runtimeMigration(config, before, `${name()}_runtime`);
  const machines = generateMigration(
    forFolder(config, folder),
    runtime?.snapshot ?? before,
    name(runtime?.name ?? ''),
  );
  return [runtime, machines].filter((migration) => migration !== undefined);
}

function forFolder(config: Config, folder: string): Config {
  const hides = config.migrator === 'prisma' && managesPartialIndexes(folder);
  return hides ? { ...config, hideIndexes: config.hideIndexes ?? true } : config;
}

/** Writes a migration with its snapshot, and returns the migration's path. */
export function writeMigration(
  folder: string,
  migration: GeneratedMigration,
  migrator: Migrator = 'sql',
): string {
  const files = filesFor(migrator, migration, folder, entriesOf(folder));
  const path = join(folder, files[0].path);
  if (existsSync(path)) {
    throw new Error(
      `${path} exists, but ${snapshotFile} does not list it. Restore that file from version control.`,
    );
  }
  for (const file of [...files, { path: snapshotFile, text: `${readableJson(migration.snapshot)}\n` }]) {
    mkdirSync(dirname(join(folder, file.path)), { recursive: true });
    writeFileSync(join(folder, file.path), file.text);
  }
  return path;
}

/** Whether a migration has given way to a dump of the schema, as when Supabase squashes them into the last file. */
export function isSquashed(folder: string, name: string): boolean {
  const isDump = (sql = '') => /^CREATE (OR REPLACE )?FUNCTION \S+\."?begin_migration"?\(/m.test(sql);
  const own = readSql(folder, name);
  if (own !== undefined) return isDump(own);
  return entriesOf(folder).some(
    (entry) => entry > name && isDump(readSql(folder, entry.replace(/\.sql$/, ''))),
  );
}

export function entriesOf(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

export function readSql(folder: string, name: string): string | undefined {
  const path = possiblePaths(name)
    .map((file) => join(folder, file))
    .find(existsSync);
  if (path === undefined) return undefined;
  return path.endsWith('.sql') ? readText(path) : sqlOfKyselyModule(readText(path));
}
