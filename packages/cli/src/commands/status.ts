import type { Command } from 'commander';
import { type DatabaseFlags, urlOption, withPool } from '../database.js';
import { load } from '../libraries.js';
import { exitCodes, print, printJson, printWarning } from '../output.js';
import { configOption, loadProject, type ProjectFlags } from '../project.js';

export function statusCommand(program: Command): void {
  program
    .command('status')
    .description('compare the database with the migrations and the definitions')
    .addOption(configOption())
    .addOption(urlOption())
    .option('--json', 'print the findings as JSON')
    .action(reportStatus);
}

async function reportStatus(flags: ProjectFlags & DatabaseFlags & { json?: boolean }): Promise<void> {
  const { status } = await load.postgres();
  const { config, out } = await loadProject(flags);
  const result = await withPool(flags, (db) => status({ db, config, folder: out }));
  if (flags.json) printJson(result);
  else if (result.ok) print('The database agrees with the migrations and the definitions.');
  else {
    for (const fix of new Set(result.findings.map((finding) => finding.fix))) {
      const messages = result.findings.filter((finding) => finding.fix === fix).map(({ message }) => message);
      print(`${messages.join('\n')}\n  ${fix}`);
    }
  }
  if (!flags.json) for (const warning of result.warnings ?? []) printWarning(warning);
  if (!result.ok) process.exitCode = exitCodes.findings;
}
