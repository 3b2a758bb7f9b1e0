import type { Command } from 'commander';
import { scopeOption, settingOption } from '../caller.js';
import { urlOption } from '../database.js';
import { jsonOption, type OperatingFlags, withClient } from '../operating.js';
import { print, printJson } from '../output.js';
import { configOption } from '../project.js';

export function statsCommand(program: Command): void {
  program
    .command('stats')
    .description("print each machine's signals")
    .addOption(configOption())
    .addOption(urlOption())
    .addOption(scopeOption())
    .addOption(settingOption())
    .addOption(jsonOption())
    .action(printStats);
}

async function printStats(flags: OperatingFlags): Promise<void> {
  const stats = await withClient(flags, (client) => client.stats());
  if (flags.json) return printJson(stats);
  for (const [machine, signals] of Object.entries(stats)) {
    print(machine);
    for (const name of Object.keys(signals).sort() as (keyof typeof signals)[]) {
      const digits = name.endsWith('_rate') ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
      print(`  ${name.padEnd(34)}${signals[name]?.toLocaleString('en', digits) ?? 'no scan yet'}`);
    }
  }
}
