import type { Caused, Machine, Success } from 'statewall';
import { ancestorsOf } from '#core';
import { idArgumentOf } from './schema.js';
import type { Toolbox, ToolSuccess } from './tool.js';

const causedShown = 10;

/** A success for a model. A cascade may change thousands of rows, so it lists the first and counts them all. */
export function withCaused({ client, machine }: Toolbox, { caused = [], ...success }: Success): ToolSuccess {
  if (caused.length === 0) return success;
  const known = [...client.machines, ...ancestorsOf(machine)];
  return {
    ...success,
    caused: caused.slice(0, causedShown).map((one) => ({ ...one, id: asArguments(one, known) })),
    ...(caused.length > causedShown && { causedCounts: countsOf(caused) }),
  };
}

function asArguments({ machine, id }: Caused, known: readonly Machine[]): string | Record<string, string> {
  if (typeof id !== 'object') return String(id);
  const owner = known.find(({ name }) => name === machine);
  return Object.fromEntries(
    Object.entries(id).map(([column, part]) => [owner ? idArgumentOf(owner, column) : column, String(part)]),
  );
}

function countsOf(caused: readonly Caused[]): ToolSuccess['causedCounts'] {
  const counts = new Map<string, { machine: string; event: string; count: number }>();
  for (const { machine, event } of caused) {
    const key = JSON.stringify([machine, event]);
    counts.set(key, { machine, event, count: (counts.get(key)?.count ?? 0) + 1 });
  }
  return [...counts.values()];
}
