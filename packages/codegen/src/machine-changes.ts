import { DefinitionError } from 'statewall';
import type { StagedIndex } from './migration-block.js';
import { machineObjects } from './objects/index.js';
import type { DatabaseObject } from './objects/object.js';
import { digest } from './quote.js';
import { tableSql } from './row-sql.js';
import type { InstalledMachine } from './snapshot.js';
import type { MachineSpec } from './spec.js';

/** What a migration does to one machine. */
export type MachineChange = { readonly kind: 'removal'; readonly spec: MachineSpec } | Installation;

export interface Installation {
  readonly kind: 'installation';
  readonly spec: MachineSpec;
  /** Nothing for a new machine. */
  readonly before?: InstalledMachine;
  readonly moves: MachineSpec['moved'];
  readonly rules: DatabaseObject;
  readonly removed: InstalledMachine['objects'];
  /** The new and the changed objects, apart from `rules`. */
  readonly changed: readonly DatabaseObject[];
}

export function installedMachine(spec: MachineSpec): InstalledMachine {
  return {
    spec,
    objects: machineObjects(spec).map(({ kind, name, statement }) => ({
      kind,
      name,
      digest: digest(statement),
    })),
  };
}

/** What takes the machines from what was installed to `specs`. A machine that does not differ is left out. */
export function machineChanges(
  specs: readonly MachineSpec[],
  before: readonly InstalledMachine[],
): MachineChange[] {
  return [
    ...before
      .filter(({ spec }) => !specs.some(({ name }) => name === spec.name))
      .map(({ spec }) => ({ kind: 'removal' as const, spec })),
    ...specs.flatMap(
      (spec) =>
        installation(
          spec,
          before.find((machine) => machine.spec.name === spec.name),
        ) ?? [],
    ),
  ];
}

function installation(spec: MachineSpec, before: InstalledMachine | undefined): Installation | undefined {
  if (before) requireSameKeyShape(before.spec, spec);
  const objects = machineObjects(spec);
  const installed = before?.objects ?? [];
  const isSame = (a: Pick<DatabaseObject, 'kind' | 'name'>, b: typeof a) =>
    a.kind === b.kind && a.name === b.name;
  const removed = installed.filter((old) => !objects.some((object) => isSame(object, old))).reverse();
  const changed = objects.filter(
    (object) => !installed.some((old) => isSame(object, old) && old.digest === digest(object.statement)),
  );
  if (removed.length + changed.length === 0) return undefined;
  const [rules] = objects as [DatabaseObject];
  const moves = before ? movesBetween(before.spec, spec) : [];
  return {
    kind: 'installation',
    spec,
    before,
    moves,
    rules,
    removed,
    changed: changed.filter((object) => object !== rules),
  };
}

/** The entries of `moved` that this change acts on. Those of earlier changes may stay in a definition. */
export function movesBetween(before: MachineSpec, after: MachineSpec): MachineSpec['moved'] {
  return after.moved.filter(({ from }) => hasState(before, from));
}

/** The moves that only give a state a new name. Any other merges states, and cannot be undone. */
export function renamesBetween(before: MachineSpec, after: MachineSpec): MachineSpec['moved'] {
  const moves = movesBetween(before, after);
  return moves.filter(
    ({ to }) => !hasState(before, to) && moves.filter((move) => move.to === to).length === 1,
  );
}

function hasState(spec: MachineSpec, state: string): boolean {
  return spec.states.some(({ name }) => name === state);
}

// Other columns of the same number may be a rename, which only the database can tell.
function requireSameKeyShape(before: MachineSpec, after: MachineSpec): void {
  if (before.compositeKey === after.compositeKey && before.key.length === after.key.length) return;
  const shown = ({ key, compositeKey }: MachineSpec) => JSON.stringify(compositeKey ? key : key[0]);
  throw new DefinitionError(`The machine "${after.name}"`, [
    `key is ${shown(after)}, but its history knows rows by ${shown(before)}. Change it back, or give the machine a new name.`,
  ]);
}

/** The unique indexes that can be built before the migration: not those over values that it is about to change. */
export function stagedIndexes(change: MachineChange): StagedIndex[] {
  if (change.kind === 'removal' || movesValues(change)) return [];
  const table = tableSql(change.spec);
  return change.changed
    .filter(({ kind }) => kind === 'index')
    .map(({ statement }) => ({
      name: `statewall_staged_${digest(statement.replaceAll('\r', ''))}`,
      table,
      sql: statement.slice(statement.indexOf(`\non ${table} `) + `\non ${table} `.length),
    }));
}

export function movesValues({ spec, before, moves }: Installation): boolean {
  if (!before) return false;
  const valueNow = (state: string) => {
    const goal = moves.find(({ from }) => from === state)?.to ?? state;
    return spec.states.find(({ name }) => name === goal)?.value;
  };
  return (
    before.spec.column !== spec.column ||
    before.spec.states.some(({ name, value }) => String(valueNow(name) ?? value) !== String(value))
  );
}
