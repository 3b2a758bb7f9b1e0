import type { Command } from 'commander';
import { type DatabaseFlags, urlOption, withPool } from '../database.js';
import { load } from '../libraries.js';
import { print } from '../output.js';
import { configOption, loadProject, type ProjectFlags } from '../project.js';

export function buildIndexesCommand(program: Command): void {
  program
    .command('build-indexes')
    .description(
      "before another tool migrates: build the pending migrations' unique indexes while writes go on",
    )
    .addOption(configOption())
    .addOption(urlOption())
    .action(build);
}

async function build(flags: ProjectFlags & DatabaseFlags): Promise<void> {
  const { readMigrations } = await load.codegen();
  const { buildIndexes } = await load.postgres();
  const { config, out } = await loadProject(flags);
  const migrations = readMigrations(out);
  const tables = await withPool(flags, (db) => buildIndexes({ db, migrations, schema: config.schema }));
  for (const table of tables) print(`The indexes of ${table} are ready. Apply the migrations now.`);
  if (tables.length === 0) print('No pending migration adds an index to a large table.');
}
