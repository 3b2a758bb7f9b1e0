import type { Command } from 'commander';
import type { BaselineProgress } from 'statewall/postgres';
import { counted } from '#core';
import { type DatabaseFlags, urlOption, withPool } from '../database.js';
import { load } from '../libraries.js';
import { print } from '../output.js';
import { configOption, loadProject, type ProjectFlags } from '../project.js';

export function baselineCommand(program: Command): void {
  program
    .command('baseline')
    .description('after another tool has migrated: give old rows a history entry, and validate constraints')
    .addOption(configOption())
    .addOption(urlOption())
    .action(writeBaseline);
}

async function writeBaseline(flags: ProjectFlags & DatabaseFlags): Promise<void> {
  const { baseline } = await load.postgres();
  const { config } = await loadProject(flags);
  const written = await withPool(flags, (db) =>
    baseline({ db, schema: config.schema, onBaseline: showBaseline }),
  );
  if (written.length === 0) print('Every baseline is complete.');
}

export function showBaseline({ machine, entries, complete, tenants }: BaselineProgress): void {
  if (tenants) {
    if (complete) print(`Gave the stored records of ${machine} their tenant.`);
    return;
  }
  const rows = counted(entries, 'row');
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${complete ? '' : `Writing a baseline: ${rows}`}`);
  if (complete) print(`Wrote the baseline of ${machine}: ${rows}.`);
}
