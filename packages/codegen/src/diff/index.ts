import type { Config } from 'statewall';
import { defaultSchema } from '#core';
import { describeMachines } from '../describe.js';
import { currentSnapshot, type Snapshot } from '../snapshot.js';
import type { MachineSpec } from '../spec.js';
import { type Difference, harmless, keyed, loosening, members, nameOf } from './compare.js';
import { newTool } from './events.js';
import { parentChanges } from './family.js';
import { machineChanges } from './machine.js';

export interface Change extends Difference {
  /** Null for a change to the config itself. */
  readonly machine: string | null;
}

/** What differs between a snapshot and the config, in plain words. Of guards and `write` it knows only the names. */
export function describeChanges(config: Config, before?: Snapshot): Change[] {
  const specs = describeMachines(config.machines, config.schema ?? defaultSchema);
  const of = ({ name }: MachineSpec, differences: Difference[]) =>
    differences.map((difference) => ({ ...difference, machine: name }));
  const machines = keyed<MachineSpec>(nameOf, {
    added: (spec) =>
      of(spec, [
        ...harmless(`The machine is new, on ${spec.table.schema}.${spec.table.name} in ${spec.mode} mode`),
        ...spec.events.flatMap(newTool),
        ...(spec.parent ? parentChanges(undefined, spec.parent) : []),
      ]),
    removed: (spec) =>
      of(spec, loosening('The machine is removed, with all of its rules. Its history stays')),
    kept: (was, is) => of(is, machineChanges(was, is)),
  });
  const roles = members(
    (names) => loosening(`grantTo now includes ${names}`),
    (names) => harmless(`grantTo no longer includes ${names}`),
  );
  const worker = members(
    (names) => loosening(`The worker's role is now ${names}`),
    (names) => harmless(`The worker's role is no longer ${names}`),
  );
  return [
    ...machines(before ? currentSnapshot(before).machines.map(({ spec }) => spec) : [], specs),
    ...roles(before?.grantTo ?? [], [config.grantTo ?? []].flat()),
    ...worker([before?.workerRole ?? []].flat(), [config.worker?.role ?? []].flat()),
  ].map((change) => ({ machine: null, ...change, text: `${change.text}.` }));
}
