import { isObject } from './shape.js';

/** The same text for equal values, in whatever order their fields come. */
export function sortedJson(root: unknown): string {
  return JSON.stringify(root, (_name, value) => {
    if (typeof value === 'bigint') return String(value);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

export function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
