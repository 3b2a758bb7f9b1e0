import { relative } from 'node:path';
import type { Command } from 'commander';
import { nextMigration, writeMigration } from 'statewall/codegen';
import { checkFolder } from '#codegen';
import { warnings } from '#core';
import { exitCodes, print, printError, printJson } from '../output.js';
import { configOption, loadProject, type ProjectFlags } from '../project.js';

interface Flags extends ProjectFlags {
  readonly check?: boolean;
  readonly json?: boolean;
}

export function generateCommand(program: Command): void {
  program
    .command('generate')
    .description('write the next migration, if the definitions have changed; needs no database')
    .addOption(configOption())
    .option('--check', 'write nothing, and exit with 1 if a migration is missing or was edited')
    .option('--json', 'print the result as JSON')
    .action(generate);
}

async function generate(flags: Flags): Promise<void> {
  const { config, out } = await loadProject(flags);
  for (const warning of config.machines.flatMap(warnings)) printError(`warning: ${warning}`);
  const problems = checkFolder(out).map(({ message, fix }) => `${message} ${fix}`);
  if (problems.length > 0 && !flags.check) throw new Error(problems.join('\n'));

  const migration = nextMigration(config, out);
  if (migration && flags.check) {
    problems.push('A migration is missing. Run "statewall generate" and commit what it writes.');
  }
  const written =
    migration && !flags.check ? relative('.', writeMigration(out, migration, config.migrator)) : null;

  if (flags.json) printJson({ written, problems });
  else print(written ? `Wrote ${written}.` : problems.join('\n') || 'The migrations are up to date.');
  if (problems.length > 0) process.exitCode = exitCodes.findings;
}
