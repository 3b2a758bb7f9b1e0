import { readableJson } from '../code.js';
import { functionName } from '../names.js';
import { digest, dollarQuoted } from '../quote.js';
import { aliasSql, idSql, stateSql, tableSql } from '../row-sql.js';
import type { EventSpec, MachineSpec } from '../spec.js';
import { judgedSetting, type Route, routes } from './direct-routes.js';
import { type DatabaseObject, functionObject } from './object.js';
import { quietEdges } from './quiet.js';
import { rowRules } from './row-rules.js';

/** The version that history records with each entry. `moved` is spent by one migration, so it is no part. */
export function definitionVersion(spec: MachineSpec): string {
  return digest(JSON.stringify({ ...spec, moved: undefined, hideIndexes: undefined }));
}

export function rulesFunction(spec: MachineSpec): DatabaseObject {
  return functionObject(spec, 'rules', {
    purpose: `The definition of ${spec.name}, as Statewall's shared functions read it.`,
    signature: '() returns jsonb language sql immutable',
    body: [`select ${dollarQuoted('json', readableJson(definitionJson(spec)))}::jsonb`],
  });
}

function definitionJson(spec: MachineSpec): object {
  const { name, key, column, mode, initial, emitOnCreate, deletable, invariants } = spec;
  return {
    name,
    version: definitionVersion(spec),
    table: tableSql(spec),
    alias: aliasSql(spec),
    key,
    compositeKey: spec.compositeKey,
    touch: spec.touch,
    column,
    mode,
    initial,
    emitOnCreate,
    deletable,
    exposed: [...key, column, ...spec.expose],
    states: byName(spec.states),
    events: byName(spec.events),
    edges: edgesJson(spec),
    quiet: quietEdges(spec),
    certain: certainJson(spec),
    timed: spec.states.filter((state) => state.timers.length > 0).map((state) => state.name),
    constraints: byName(rowRules(spec)),
    invariants,
    columns: usedColumns(spec),
    sql: { id: idSql(spec, 'entity'), state: stateSql(spec, 'entity') },
    functions: Object.fromEntries(
      (['rules', 'id', 'find', 'check', 'transition'] as const).map((role) => [
        role,
        functionName(name, role),
      ]),
    ),
    judgedSetting: judgedSetting(spec),
  };
}

// jsonb finds a key quickly, but forgets the order of keys.
function byName(items: readonly { name: string }[]): object {
  return Object.fromEntries(items.map(({ name, ...item }, position) => [name, { position, ...item }]));
}

function edgesJson(spec: MachineSpec): object {
  const edges: Record<string, Record<string, Omit<Route, 'from' | 'to'>[]>> = Object.create(null);
  for (const { from, to, ...route } of routes(spec)) {
    edges[from] ??= Object.create(null) as Record<string, never>;
    edges[from][to] = [...(edges[from][to] ?? []), route];
  }
  return edges;
}

/** For each event and state, the branch that is taken with nothing to evaluate. */
function certainJson(spec: MachineSpec): object {
  const byState = ({ branches }: EventSpec) =>
    spec.states.flatMap(({ name }) => {
      const branch = branches.findIndex(({ from }) => from.includes(name));
      const first = branches[branch];
      return first?.when.length === 0 ? [[name, { branch, to: first.to }]] : [];
    });
  return Object.fromEntries(
    spec.events
      .filter(({ approval }) => !approval)
      .map((event) => [event.name, Object.fromEntries(byState(event))]),
  );
}

function usedColumns(spec: MachineSpec): string[] {
  return [
    ...new Set([
      ...spec.key,
      spec.column,
      ...(spec.touch ? [spec.touch] : []),
      ...spec.expose,
      ...spec.states.flatMap((state) => [...state.requires, ...state.forbids, ...state.frozen]),
      ...spec.events.flatMap((event) => event.branches.flatMap(({ set }) => set.map(({ column }) => column))),
      ...spec.unique.flatMap((rule) => rule.columns),
    ]),
  ];
}
