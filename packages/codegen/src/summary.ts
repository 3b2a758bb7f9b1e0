import type { Config } from 'statewall';
import { quoted } from '#core';
import { describeChanges } from './diff/index.js';
import { unfilledDefaults } from './fallbacks.js';
import { type Installation, type MachineChange, movesValues } from './machine-changes.js';
import type { StagedIndex } from './migration-block.js';
import { tableSql } from './row-sql.js';
import type { Snapshot } from './snapshot.js';

// How a `set` takes a part of the call as it is.
const readOfCall = /\S+\.read_as\(case when false then "(?:[^"]|"")*" end, sw_(input|actor) -> '(\w+)'\)/g;

/** The lines of comment that tell a reviewer what a migration of machines does. */
export function summarize(
  config: Config,
  last: Snapshot,
  next: Snapshot,
  changes: readonly MachineChange[],
  indexes: readonly StagedIndex[],
): string[] {
  const differences = describeChanges(config, last);
  const described = (loosens: boolean) =>
    differences
      .filter((difference) => difference.loosens === loosens)
      .map(({ machine, text }) =>
        machine === null ? text : `${machine}: ${text.replace(readOfCall, '$1.$2')}`,
      );
  const regenerated = changes
    .filter(({ spec }) => !differences.some(({ machine }) => machine === spec.name))
    .map(({ spec }) => `${spec.name}: Its SQL is generated anew. No rule changes.`);
  const tables = [...new Set(changes.map(({ spec }) => tableSql(spec)))];
  const installations = changes.filter((change) => change.kind === 'installation');
  const revoked = rolesOf(last).filter((role) => !rolesOf(next).includes(role));
  const warnings = unfilledDefaults(config, last, next);
  return [
    ...section(
      'Changes',
      [...described(false), ...regenerated],
      described(true).length > 0 ? 'only what loosens' : 'nothing',
    ),
    ...section('Loosens', described(true), 'nothing'),
    ...section(
      'Locks',
      tables.map(
        (table) =>
          `${table}: ACCESS EXCLUSIVE until the commit. It waits 5 s or your lock_timeout, then gives up.`,
      ),
      'no table of yours',
    ),
    ...section('Reads', installations.flatMap(reads), 'no rows of yours'),
    ...section('Rewrites', installations.flatMap(rewrites), 'no rows of yours'),
    ...section(
      'Grants',
      [
        ...rolesOf(next).map(
          (role) =>
            `${quoted([role])} may call Statewall's functions, except privileged_*, and read its records of the rows it sees.`,
        ),
        ...(next.workerRole
          ? [
              `${quoted([next.workerRole])} may also relay every message, fire timers, record scans, quarantine and prune.`,
            ]
          : []),
      ],
      'nothing',
    ),
    ...(revoked.length > 0 ? [`Revokes: all rights of ${quoted(revoked)} in Statewall's schema.`] : []),
    ...(indexes.length > 0 ? section('On a large table', indexAdvice(indexes), '') : []),
    ...(warnings.length > 0 ? section('During the deploy', warnings, '') : []),
  ];
}

function rolesOf({ grantTo, workerRole }: Snapshot): string[] {
  return [...new Set([...grantTo, ...(workerRole ? [workerRole] : [])])];
}

function section(title: string, lines: readonly string[], otherwise: string): string[] {
  return lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${line}`)] : [`${title}: ${otherwise}.`];
}

function reads(change: Installation): string[] {
  const { spec, before, changed } = change;
  const adds = (kind: string) => changed.some((object) => object.kind === kind);
  const names = (states: typeof spec.states) => states.map(({ name }) => name);
  const [was, is] = [names(before?.spec.states ?? spec.states), names(spec.states)];
  const startsEnforcing = spec.mode !== 'observe' && (before?.spec.mode ?? 'observe') === 'observe';
  const checksRows =
    startsEnforcing || adds('constraint') || adds('index') || is.some((name) => !was.includes(name));
  const timersOf = (states: typeof spec.states) =>
    JSON.stringify(
      states.filter(({ timers }) => timers.length > 0).map(({ name, timers }) => [name, timers]),
    );
  const readsLocked =
    movesValues(change) ||
    was.some((name) => !is.includes(name)) ||
    (before && timersOf(before.spec.states) !== timersOf(spec.states));
  return [
    checksRows &&
      'every row before the lock, to check it. Under forced row-level security, with the lock held.',
    readsLocked && 'every row with the lock held, to follow a change of states or timers.',
    adds('index') &&
      `every row with the lock held, to build a unique index${movesValues(change) ? '' : ', unless it was built beforehand'}.`,
    adds('constraint') &&
      'every row after the commit, while writes go on, to validate a constraint ("statewall baseline").',
    before &&
      spec.tenant &&
      spec.tenant.column !== before.spec.tenant?.column &&
      'every row after the commit, in batches, to give its records their tenant ("statewall baseline").',
    !before &&
      'every row after the commit, while writes go on, to give it a first history entry ("statewall baseline").',
  ].flatMap((line) => (line ? `${tableSql(spec)}: ${line}` : []));
}

function rewrites(change: Installation): string[] {
  return movesValues(change) && change.before?.spec.column === change.spec.column
    ? [`${tableSql(change.spec)}: the rows whose state gets another stored value, with the lock held.`]
    : [];
}

function indexAdvice(indexes: readonly StagedIndex[]): string[] {
  return [
    '"statewall migrate" builds an index beforehand, while writes go on. With another tool, first run',
    '"statewall build-indexes", or for a table without partitions, this outside a transaction:',
    ...indexes.map(
      ({ name, table, sql, plain }) =>
        `  create ${plain ? '' : 'unique '}index concurrently ${name} on ${table} ${sql};`,
    ),
  ];
}
