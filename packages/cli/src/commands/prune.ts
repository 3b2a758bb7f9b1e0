import type { Command } from 'commander';
import { counted } from '#core';
import { urlOption } from '../database.js';
import { jsonOption, type OperatingFlags, withWorker } from '../operating.js';
import { print, printJson } from '../output.js';
import { configOption } from '../project.js';

export function pruneCommand(program: Command): void {
  program
    .command('prune')
    .description('delete what is past its retention')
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
  const { history, receipts, approvals } = deleted;
  if (history !== undefined) print(`Deleted ${counted(history, 'history entry', 'history entries')}.`);
  if (receipts !== undefined) print(`Deleted ${counted(receipts, 'receipt')}.`);
  if (approvals !== undefined) print(`Deleted ${counted(approvals, 'closed request')}.`);
}
