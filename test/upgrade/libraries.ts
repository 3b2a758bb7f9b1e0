// Statewall as it is now, and as each release was. scripts/pack-release.sh makes a release's file.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as core from 'statewall';
import * as agents from 'statewall/agents';
import * as codegen from 'statewall/codegen';
import * as postgres from 'statewall/postgres';
import { afterAll, beforeAll } from 'vitest';
import { root } from '../support/cli.js';

export const current = { ...core, ...agents, ...codegen, ...postgres };

export const versions = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.tgz'))
  .map((file) => file.slice(0, -'.tgz'.length));

/** A release's exports for all tests of a `describe`, with the application of its `dump`, and a `scratch` folder. */
export function sharedRelease(version: string) {
  const release = {};
  beforeAll(() => {
    const scratch = mkdtempSync(join(tmpdir(), 'statewall-release-'));
    release.scratch = scratch;
    execFileSync('tar', ['-xzf', join(import.meta.dirname, `${version}.tgz`), '-C', scratch]);
    symlinkSync(join(root, 'node_modules'), join(scratch, 'node_modules'));
    // Node loads these, by the release's own package.json. Vitest would alias them to today's sources.
    const load = createRequire(join(scratch, 'package.json'));
    for (const subpath of ['', '/agents', '/codegen', '/postgres'])
      Object.assign(release, load(`statewall${subpath}`));
    release.dump = load('./refund.js');
  });
  afterAll(() => rmSync(release.scratch, { recursive: true, force: true }));
  return release;
}

/** Writes the migrations that the folder lacks, as that library's `statewall generate` does, and gives them. */
export function generate(library, config, folder: string) {
  // Release 0.0.0 has no `nextMigrations`: it puts the runtime and the machines in one file.
  const migrations = library.nextMigrations
    ? library.nextMigrations(config, folder)
    : [library.nextMigration(config, folder)].filter(Boolean);
  for (const migration of migrations) library.writeMigration(folder, migration);
  return migrations;
}
