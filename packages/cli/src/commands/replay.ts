import type { Command } from 'commander';
import type { ReplayOptions, ReplayResult } from 'statewall/postgres';
import { counted } from '#core';
import { urlOption } from '../database.js';
import { showId, timeOf } from '../entity-arguments.js';
import { jsonOption, machinesNamed, type OperatingFlags, wholeNumber, withClient } from '../operating.js';
import { exitCodes, oneLine, print, printJson } from '../output.js';
import { configOption } from '../project.js';

export function replayCommand(program: Command): void {
  program
    .command('replay')
    .description(
      'list the recorded writes that the definitions in the config would have refused; exit with 1 if any',
    )
    .argument('[machines...]', 'default: all')
    .addOption(configOption())
    .addOption(urlOption())
    .addOption(jsonOption())
    .option('--since <time>', 'a time such as 2026-03-01T14:00 (UTC), or an age such as 30d', timeOf)
    .option('--limit <count>', 'the most writes to list for each machine (default: 100)', wholeNumber)
    .action(replay);
}

async function replay(names: string[], flags: OperatingFlags & ReplayOptions): Promise<void> {
  const results: ReplayResult[] = [];
  await withClient(flags, async (client) => {
    for (const machine of machinesNamed(client, names))
      results.push(await client.replay(machine, { since: flags.since, limit: flags.limit }));
  });
  if (flags.json) printJson(results);
  else for (const line of results.flatMap(linesOf)) print(oneLine(line));
  if (results.some(({ total }) => total > 0)) process.exitCode = exitCodes.findings;
}

function linesOf({
  machine,
  entries,
  refused,
  total,
  counts,
  unchecked,
  prunedUntil,
}: ReplayResult): string[] {
  return [
    ...refused.map(
      ({ entry, reason }) => `${entry.at.toISOString()}  ${machine} ${showId(entry.id)}: ${reason}`,
    ),
    `${machine}: ${total.toLocaleString('en')} of ${counted(entries, 'write')} would have been refused.`,
    ...(prunedUntil
      ? [`  Writes until ${prunedUntil.toISOString()} are pruned, and were not replayed.`]
      : []),
    ...Object.entries(counts).map(([reason, count]) => `  ${counted(count, 'write')}: ${reason}`),
    ...Object.entries(unchecked).map(
      ([rule, count]) =>
        `  ${counted(count, 'write')} would have met a new rule that history cannot judge (${rule}).`,
    ),
  ];
}
