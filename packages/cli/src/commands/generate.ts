import { relative } from 'node:path';
import type { Command } from 'commander';
import { warnings } from 'statewall';
import { generateMigration, readSnapshot, writeMigration } from 'statewall/codegen';
import { exitCodes, print, printError } from '../output.js';
import { configOption, loadProject, type ProjectFlags } from '../project.js';

export function generateCommand(program: Command): void {
  program
    .command('generate')
    .description('write the next migration, if the definitions have changed; needs no database')
    .addOption(configOption())
    .option('--check', 'write nothing, and exit with 1 if a migration is missing')
    .action(generate);
}

async function generate(flags: ProjectFlags & { check?: boolean }): Promise<void> {
  const { config, out } = await loadProject(flags);
  for (const warning of config.machines.flatMap(warnings)) printError(`warning: ${warning}`);
  const migration = generateMigration(config, readSnapshot(out));
  if (!migration) {
    print('The migrations are up to date.');
  } else if (flags.check) {
    print('A migration is missing. Run "statewall generate" and commit what it writes.');
    process.exitCode = exitCodes.findings;
  } else {
    print(`Wrote ${relative('.', writeMigration(out, migration))}.`);
  }
}
