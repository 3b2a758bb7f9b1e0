import type { Machine } from './machine.js';
import { quoted, suggestion } from './wording.js';

export function unknownStates(machine: Machine, path: string, names: readonly string[]): string[] {
  return unknown('state', machine.states, path, names);
}

export function unknownEvents(machine: Machine, path: string, names: readonly string[]): string[] {
  return unknown('event', machine.events, path, names);
}

function unknown(
  noun: string,
  items: readonly { name: string }[],
  path: string,
  names: readonly string[],
): string[] {
  const known = items.map(({ name }) => name);
  return names
    .filter((name) => !known.includes(name))
    .map((name) => `${path} names the unknown ${noun} ${quoted([name])}.${suggestion(name, known)}`);
}

/** Pairs each item with an earlier one that has the same key. */
export function* clashes<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => unknown,
): Generator<[Item, Item]> {
  const seen = new Map<unknown, Item>();
  for (const item of items) {
    const earlier = seen.get(keyOf(item));
    if (earlier) yield [earlier, item];
    else seen.set(keyOf(item), item);
  }
}
