import type { Command } from 'commander';
import { counted } from '#core';
import { urlOption } from '../database.js';
import { jsonOption, type OperatingFlags, withWorker } from '../operating.js';
import { print, printJson } from '../output.js';
import { configOption } from '../project.js';

export function pruneCommand(program: Command): void {
  program
    .command('prune')
    .description('delete delivered messages, idempotency keys and rejections that are past their retention')
    .addOption(configOption())
    .addOption(urlOption())
    .addOption(jsonOption())
    .action(prune);
}

async function prune(flags: OperatingFlags): Promise<void> {
  const deleted = await withWorker(flags, (worker) => worker.prune());
  if (flags.json) return printJson(deleted);
  print(
    `Deleted ${counted(deleted.messages, 'message')}, ${counted(deleted.idempotencyKeys, 'idempotency key')}, ` +
      `${counted(deleted.rejections, 'rejection')} and ${counted(deleted.leases, 'expired lease')}.`,
  );
}
