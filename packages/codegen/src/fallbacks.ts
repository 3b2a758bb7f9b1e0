import type { Config, Machine } from 'statewall';
import { defaultOf, quoted } from '#core';
import type { Snapshot } from './snapshot.js';
import type { EventSpec, Fallback, FieldSpec, MachineSpec } from './spec.js';

// Code that is older than an input field does not send it, and neither does an approval that is waiting. So the
// database is told the default of each field that a later definition added. It is noted once, in the snapshot.

export function withFallbacks(machine: Machine, spec: MachineSpec, last: Snapshot): MachineSpec {
  const events = spec.events.map((event) => {
    const earlier = eventIn(last, spec.name, event.name);
    if (!earlier || !event.input) return event;
    const input = event.input.map((field) => {
      const was = earlier.input?.find(({ name }) => name === field.name);
      const sample = () => defaultOf(machine, event.name, field.name);
      if (!(was?.fallback || mayBeAbsent(was)) || field.optional || sample() === undefined) return field;
      const fallback = (was?.type === field.type && was.fallback) || fallbackFor(sample);
      return fallback ? { ...field, fallback } : field;
    });
    return { ...event, input };
  });
  return { ...spec, events };
}

/** A warning for each new default that the database cannot work out. */
export function unfilledDefaults(config: Config, last: Snapshot, next: Snapshot): string[] {
  return config.machines.flatMap((machine) =>
    machine.events.flatMap(({ name: event }) => {
      const earlier = eventIn(last, machine.name, event);
      return (eventIn(next, machine.name, event)?.input ?? [])
        .filter(
          ({ name, optional, fallback }) =>
            earlier &&
            !optional &&
            !fallback &&
            mayBeAbsent(earlier.input?.find((field) => field.name === name)),
        )
        .map(
          ({ name }) =>
            `${machine.name}: Older code cannot call ${quoted([event])}. It does not send ${quoted([name])}, which has no default that the database can fill in.`,
        );
    }),
  );
}

function eventIn({ machines }: Snapshot, machine: string, event: string): EventSpec | undefined {
  return machines.find(({ spec }) => spec.name === machine)?.spec.events.find(({ name }) => name === event);
}

function mayBeAbsent(field: FieldSpec | undefined): boolean {
  return field?.optional ?? true;
}

function fallbackFor(sample: () => unknown): Fallback | undefined {
  const samples = Array.from({ length: 4 }, sample);
  const [value] = samples;
  const isText = typeof value === 'string';
  if (isText && value.includes('T') && Math.abs(Date.parse(value) - Date.now()) < 60_000)
    return { kind: 'now' };
  // Any other reading of the clock would stand still.
  const isClock =
    value === new Date().toISOString().slice(0, 10) ||
    [1, 1000].some((unit) => Math.abs(Number(value) * unit - Date.now()) < 60_000);
  if (!isClock && new Set(samples.map((each) => JSON.stringify(each))).size === 1)
    return { kind: 'value', value };
  return isText && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(value) ? { kind: 'uuid' } : undefined;
}
