import { isDeepStrictEqual } from 'node:util';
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
      const mayBeUnsent = !was || was.fallback || (was.optional && !field.optional);
      if (!mayBeUnsent || sample() === undefined) return field;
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
  const start = Date.now();
  const [value, ...others] = [sample(), sample(), sample(), atAnotherTime(sample)];
  if (others.every((other) => isDeepStrictEqual(other, value))) return { kind: 'value', value };
  if (typeof value !== 'string') return undefined;
  if (Date.parse(value) >= start && Date.parse(value) <= Date.now()) return { kind: 'now' };
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(value) ? { kind: 'uuid' } : undefined;
}

// A default such as "in an hour" or "this year" would otherwise pass for a constant.
function atAnotherTime(sample: () => unknown): unknown {
  const real = Date;
  const now = () => real.now() + 41_234_567_891; // Another year, month, day and time of day.
  globalThis.Date = new Proxy(real, {
    construct: (_, given) => Reflect.construct(real, given.length > 0 ? given : [now()]),
    get: (_, name) => (name === 'now' ? now : Reflect.get(real, name)),
  });
  try {
    return sample();
  } finally {
    globalThis.Date = real;
  }
}
