import type { Command } from 'commander';
import { urlOption } from '../database.js';
import { type OperatingFlags, withWorker } from '../operating.js';
import { print, printError } from '../output.js';
import { configOption } from '../project.js';
import { exitSoon, stopSignal } from '../stop-signal.js';

export function workerCommand(program: Command): void {
  program
    .command('worker')
    .description('relay messages, fire timers, scan and prune, until SIGTERM or SIGINT')
    .addOption(configOption())
    .addOption(urlOption())
    .action(runWorker);
}

async function runWorker(flags: OperatingFlags): Promise<void> {
  const signal = stopSignal();
  try {
    await withWorker(flags, async (worker, { machines, worker: settings }) => {
      if (!settings?.handler)
        printError('warning: the config has no worker.handler, so messages stay in the outbox.');
      print(`Starting the worker for ${machines.map(({ name }) => name).join(', ')}.`);
      await worker.run(signal);
    });
    print('The worker has stopped.');
  } finally {
    exitSoon();
  }
}
