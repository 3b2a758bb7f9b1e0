import type { IdOf, Machine } from 'statewall';
import { jsonOrNothing } from '#core';

/** An id as history spells it, in the form that calls take. One that no row can have stays text. */
export function storedId<M extends Machine>(machine: M, text: string): IdOf<M> {
  if (!machine.compositeKey) return text;
  const parts = jsonOrNothing(text);
  if (!Array.isArray(parts)) return text;
  return Object.fromEntries(machine.key.map((column, place) => [column, parts[place]]));
}
