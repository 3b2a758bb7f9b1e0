import type { KyselyPlugin } from 'kysely';
import type { Definition, OneOrMany } from './definition.js';
import { parseDuration } from './duration.js';
import type { Branch, Machine, MachineEvent, State } from './machine.js';

type DefinedEvent = Definition['events'][string];

/** Fills in the defaults of a definition whose shape has been checked. */
export function normalize(definition: Definition, plugins: readonly KyselyPlugin[]): Machine {
  const states = Object.entries(definition.states).map(([name, state]) => normalizeState(name, state));
  return {
    name: definition.name,
    table: definition.table,
    key: list(definition.key ?? 'id'),
    compositeKey: Array.isArray(definition.key),
    column: definition.column ?? 'status',
    mode: definition.mode ?? 'enforce',
    initial: list(definition.initial),
    emitOnCreate: list(definition.create?.emit),
    ...(definition.tenant && { tenant: { ...definition.tenant } }),
    touch: definition.touch,
    expose: list(definition.expose),
    states,
    events: Object.entries(definition.events).map(([name, event]) =>
      normalizeEvent(name, event, definition.name, states),
    ),
    unique: named(definition.unique),
    invariants: named(definition.invariants).map((invariant) => ({
      ...invariant,
      in: invariant.in ?? states.map((state) => state.name),
    })),
    deletable: definition.deletable,
    moved: Object.entries(definition.moved ?? {}).map(([from, to]) => ({ from, to })),
    plugins,
  };
}

function normalizeState(name: string, state: Definition['states'][string]): State {
  return {
    name,
    description: state.description,
    value: state.value ?? name,
    final: state.final ?? false,
    requires: list(state.requires),
    forbids: list(state.forbids),
    frozen: list(state.frozen),
    timers: Object.entries(state.after ?? {}).flatMap(([after, event]) =>
      event === undefined ? [] : [{ after, milliseconds: parseDuration(after), event }],
    ),
  };
}

function normalizeEvent(name: string, event: DefinedEvent, machine: string, states: State[]): MachineEvent {
  const { approval, tool } = event;
  return {
    name,
    description: event.description,
    branches: normalizeBranches(event, states),
    input: event.input,
    redact: list(event.redact),
    ignoreIn: list(event.ignoreIn),
    actors: event.actors,
    approval: approval && {
      for: approval.for,
      by: approval.by,
      when: approval.when,
      expiresInMilliseconds: parseDuration(approval.expiresIn ?? '7d'),
    },
    guards: Object.entries(event.guards ?? {}).map(([name, run]) => ({ name, run })),
    write: event.write,
    tool: typeof tool === 'object' ? tool.name : tool ? defaultToolName(name, machine) : undefined,
  };
}

function normalizeBranches(event: DefinedEvent, states: State[]): Branch[] {
  const notFinal = states.filter((state) => !state.final).map((state) => state.name);
  const branches = event.branches ?? (event.to === undefined ? [] : [{ to: event.to }]);
  return branches.map((branch) => {
    const from = branch.from ?? event.from;
    return {
      from: from === '*' ? notFinal : list(from),
      to: branch.to,
      when: [...named(event.when), ...named(branch.when)],
      set: [event.set, branch.set].filter((set) => set !== undefined),
      emit: list([...list(event.emit), ...list(branch.emit)]),
    };
  });
}

function defaultToolName(event: string, machine: string): string {
  return `${event}_${machine}`.replace(/\W+/g, '_');
}

function list(items: OneOrMany<string> | undefined): string[] {
  return typeof items === 'string' ? [items] : [...new Set(items)];
}

function named<Item>(items: Readonly<Record<string, Item>> = {}): (Item & { name: string })[] {
  return Object.entries(items).map(([name, item]) => ({ ...item, name }));
}
