import { notAnOption, quoted } from './wording.js';

/** Lists what is wrong with a value, each problem starting with the path to it. */
export type Shape = (value: unknown, path: string) => string[];

export function accepts(description: string, test: (value: unknown) => boolean): Shape {
  return (value, path) => (test(value) ? [] : [`${path} must be ${description}, not ${show(value)}.`]);
}

// Postgres can store neither a NUL nor half of a surrogate pair.
export const unstorable = /[\0\p{Surrogate}]/gu;

export const text = accepts(
  'non-empty, well-formed text',
  (value) => typeof value === 'string' && value !== '' && value.search(unstorable) === -1,
);
export const flag = accepts('true or false', (value) => typeof value === 'boolean');
export const callback = accepts('a function', (value) => typeof value === 'function');
export const object = accepts('an object', isObject);

export function oneOf(...choices: string[]): Shape {
  return accepts(`one of ${quoted(choices)}`, (value) => choices.includes(value as string));
}

export function listOf(item: Shape, { atLeastOne = false } = {}): Shape {
  return (value, path) => {
    if (!Array.isArray(value)) return [`${path} must be a list, not ${show(value)}.`];
    if (atLeastOne && value.length === 0) return [`${path} must not be empty.`];
    return value.flatMap((entry, index) => item(entry, `${path}[${index}]`));
  };
}

export function oneOrMany(item: Shape, options?: { atLeastOne: boolean }): Shape {
  return (value, path) => (Array.isArray(value) ? listOf(item, options) : item)(value, path);
}

export function recordOf(item: Shape, key: Shape = text): Shape {
  return (value, path) => {
    if (!isObject(value)) return object(value, path);
    return Object.entries(value).flatMap(([name, entry]) => [
      ...key(name, `A key of ${path}`),
      ...item(entry, `${path}.${name}`),
    ]);
  };
}

export function options(required: Record<string, Shape>, optional: Record<string, Shape> = {}): Shape {
  const shapes = new Map(Object.entries({ ...required, ...optional }));
  return (value, path) => {
    if (!isObject(value)) return object(value, path || 'The argument');
    const at = (name: string) => (path ? `${path}.${name}` : name);
    const missing = Object.keys(required).filter((name) => value[name] === undefined);
    return [
      ...missing.map((name) => `${at(name)} is missing.`),
      ...Object.entries(value).flatMap(([name, entry]) => {
        const shape = shapes.get(name);
        if (!shape) return [notAnOption(name, [...shapes.keys()], at(name))];
        return entry === undefined ? [] : shape(entry, at(name));
      }),
    ];
  };
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'a list';
  return isObject(value) ? 'an object' : String(value);
}
