import { functionOf } from './names.js';
import { machineObjects } from './objects/index.js';
import type { DatabaseObject } from './objects/object.js';
import { comment, digest, dollarQuoted, literal, literals, schemaName } from './quote.js';
import { tableSql } from './row-sql.js';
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

/** The statements that take a machine from what was installed to `spec`. None if nothing differs. */
export function machineSteps(spec: MachineSpec, before: InstalledMachine | undefined): string[] {
  const sw = schemaName(spec.schema);
  const objects = machineObjects(spec);
  // Registering a machine on another table removes all that it had.
  const kept = before && tableSql(before.spec) === tableSql(spec) ? before.objects : [];
  const isSame = (a: Pick<DatabaseObject, 'kind' | 'name'>, b: typeof a) =>
    a.kind === b.kind && a.name === b.name;
  const removed = kept.filter((old) => !objects.some((object) => isSame(object, old))).reverse();
  const changed = objects.filter(
    (object) => !kept.some((old) => isSame(object, old) && old.digest === digest(object.statement)),
  );
  if (removed.length + changed.length === 0) return [];

  const [rules] = objects as [DatabaseObject];
  const install = ({ kind, name, statement }: DatabaseObject) =>
    `perform ${sw}.install(${literals([spec.name, kind, name])}, ${dollarQuoted('sql', statement)});`;
  return [
    comment(`Machine ${spec.name}`),
    install(rules),
    `perform ${sw}.register_machine(${functionOf(spec, 'rules')}());`,
    ...removed.map(({ kind, name }) => `perform ${sw}.uninstall(${literals([spec.name, kind, name])});`),
    ...changed.filter((object) => object !== rules).map(install),
  ];
}

export function removalSteps({ name, schema }: MachineSpec): string[] {
  return [
    comment(`Machine ${name} is removed. Its history stays.`),
    `perform ${schemaName(schema)}.remove_machine(${literal(name)});`,
  ];
}
