import { type Command, Option } from 'commander';
import type { Change } from '#codegen';
import { counted } from '#core';
import { load } from '../libraries.js';
import { exitCodes, print, printError, printJson } from '../output.js';
import { configOption, loadProject, type ProjectFlags } from '../project.js';

interface Flags extends ProjectFlags {
  readonly against?: string;
  readonly markdown?: boolean;
  readonly json?: boolean;
}

export function diffCommand(program: Command): void {
  program
    .command('diff')
    .description('say what changed in the definitions, and exit with 1 if a change loosens a rule')
    .addOption(configOption())
    .option('--against <ref or file>', 'a git ref or a snapshot file (default: the last generated migration)')
    .addOption(new Option('--markdown', 'print Markdown, for a pull request').conflicts('json'))
    .option('--json', 'print the changes as JSON')
    .action(diff);
}

async function diff(flags: Flags): Promise<void> {
  const { earlierSnapshot } = await import('../earlier-snapshot.js');
  const { describeChanges, readSnapshot } = await load.codegenInternals();
  const { config, out } = await loadProject(flags);
  const before = flags.against === undefined ? readSnapshot(out) : earlierSnapshot(flags.against, out);
  if (flags.against !== undefined && !before) {
    printError(`warning: ${flags.against} has no snapshot in this folder, so every machine counts as new.`);
  }
  const changes = describeChanges(config, before);
  const loosens = changes.some((change) => change.loosens);
  const since = flags.against ?? 'the last generated migration';

  if (flags.json) printJson({ loosens, changes });
  else print(flags.markdown ? asMarkdown(changes, since) : asText(changes, since));
  if (loosens) process.exitCode = exitCodes.findings;
}

const unseen = 'Not compared: the code inside guards and write, and zod checks beyond a type.';

function summary(changes: readonly Change[], since: string): string {
  if (changes.length === 0) return `No rule has changed since ${since}.`;
  const looser = changes.filter(({ loosens }) => loosens).length;
  const total = `${counted(changes.length, 'change')} since ${since}`;
  return `${total}; ${looser || 'none'} ${looser > 1 ? 'loosen' : 'loosens'} a rule.`;
}

/** Each machine's changes under its heading, with those that loosen first. */
function sections(changes: readonly Change[]): [heading: string, changes: Change[]][] {
  return [...new Set(changes.map(({ machine }) => machine))].map((name) => [
    name === null ? 'Config' : `Machine ${name}`,
    changes.filter(({ machine }) => machine === name).sort((a, b) => Number(b.loosens) - Number(a.loosens)),
  ]);
}

function asText(changes: readonly Change[], since: string): string {
  return [
    ...sections(changes).flatMap(([heading, listed]) => [
      unwrapped(heading),
      ...listed.map(({ text, loosens }) => `  ${loosens ? 'LOOSENS' : '       '}  ${unwrapped(text)}`),
      '',
    ]),
    summary(changes, since),
    unseen,
  ].join('\n');
}

function asMarkdown(changes: readonly Change[], since: string): string {
  // A name or a condition must not be able to hide the lines after it.
  const plain = (text: string) => unwrapped(text).replace(/[\\`*_[\]<>&~|#$]/g, '\\$&');
  return [
    '## Lifecycle changes',
    plain(summary(changes, since)),
    ...sections(changes).flatMap(([heading, listed]) => [
      `### ${plain(heading)}`,
      listed.map(({ text, loosens }) => `- ${loosens ? '**Loosens:** ' : ''}${plain(text)}`).join('\n'),
    ]),
    unseen,
  ].join('\n\n');
}

function unwrapped(text: string): string {
  return text.replace(/\s*[\r\n]\s*/g, ' ');
}
