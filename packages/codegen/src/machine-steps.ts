import { DefinitionError } from 'statewall';
import { functionOf } from './names.js';
import { machineObjects } from './objects/index.js';
import type { DatabaseObject } from './objects/object.js';
import { comment, digest, dollarQuoted, literal, literals, schemaName } from './quote.js';
import type { InstalledMachine } from './snapshot.js';
import type { MachineSpec } from './spec.js';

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

/** The statements that take the machines from what was installed to `specs`. None if nothing differs. */
export function machineSteps(specs: readonly MachineSpec[], before: readonly InstalledMachine[]): string[] {
  return [
    ...before.flatMap(({ spec }) => (specs.some(({ name }) => name === spec.name) ? [] : removalSteps(spec))),
    ...specs.flatMap((spec) =>
      changeSteps(
        spec,
        before.find((machine) => machine.spec.name === spec.name),
      ),
    ),
  ];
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

function changeSteps(spec: MachineSpec, before: InstalledMachine | undefined): string[] {
  if (before) requireSameKeyShape(before.spec, spec);
  const sw = schemaName(spec.schema);
  const objects = machineObjects(spec);
  const installed = before?.objects ?? [];
  const isSame = (a: Pick<DatabaseObject, 'kind' | 'name'>, b: typeof a) =>
    a.kind === b.kind && a.name === b.name;
  const removed = installed.filter((old) => !objects.some((object) => isSame(object, old))).reverse();
  const changed = objects.filter(
    (object) => !installed.some((old) => isSame(object, old) && old.digest === digest(object.statement)),
  );
  if (removed.length + changed.length === 0) return [];

  const [rules] = objects as [DatabaseObject];
  const install = ({ kind, name, statement }: DatabaseObject) =>
    `perform ${sw}.install(${literals([spec.name, kind, name])}, ${dollarQuoted('sql', statement)});`;
  const moves = before ? movesBetween(before.spec, spec).map(({ from, to }) => [from, to]) : [];
  const moved = moves.length > 0 ? `, moved => ${literal(JSON.stringify(Object.fromEntries(moves)))}` : '';
  return [
    comment(`Machine ${spec.name}`),
    install(rules),
    `perform ${sw}.register_machine(${functionOf(spec, 'rules')}()${moved});`,
    ...removed.map(({ kind, name }) => `perform ${sw}.uninstall(${literals([spec.name, kind, name])});`),
    ...changed.filter((object) => object !== rules).map(install),
    ...(before
      ? ['attach', 'follow_timers'].map((step) => `perform ${sw}.${step}(${literal(spec.name)});`)
      : []),
  ];
}

// Other columns of the same number may be a rename, which only the database can tell.
function requireSameKeyShape(before: MachineSpec, after: MachineSpec): void {
  if (before.compositeKey === after.compositeKey && before.key.length === after.key.length) return;
  const shown = ({ key, compositeKey }: MachineSpec) => JSON.stringify(compositeKey ? key : key[0]);
  throw new DefinitionError(`The machine "${after.name}"`, [
    `key is ${shown(after)}, but its history knows rows by ${shown(before)}. Change it back, or give the machine a new name.`,
  ]);
}

function removalSteps({ name, schema }: MachineSpec): string[] {
  return [
    comment(`Machine ${name} is removed. Its history stays.`),
    `perform ${schemaName(schema)}.remove_machine(${literal(name)});`,
  ];
}
