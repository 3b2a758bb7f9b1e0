/**
 * A request stores its input as JSON, after zod has parsed it, and parsing it again would repeat each
 * transform. These say which strings were something else, so that guards and `write` get them back.
 */
export type InputTypes = [path: string[], type: keyof typeof revivers][];

const revivers = {
  date: (text: string) => new Date(text),
  bigint: (text: string) => BigInt(text),
  bytes: (text: string) => Buffer.from(text.slice(2), 'hex'),
};

export function inputTypes(value: unknown, path: string[] = []): InputTypes {
  if (value instanceof Date) return [[path, 'date']];
  if (value instanceof Uint8Array) return [[path, 'bytes']];
  if (typeof value === 'bigint') return [[path, 'bigint']];
  if (typeof value !== 'object' || value === null || 'toJSON' in value) return [];
  return Object.entries(value).flatMap(([name, item]) => inputTypes(item, [...path, name]));
}

export function revived<Input>(input: Input, types: InputTypes): Input {
  const typeAt = new Map(types.map(([path, type]) => [JSON.stringify(path), type]));
  const visit = (value: unknown, path: string[]): unknown => {
    if (typeof value === 'string') {
      const type = typeAt.get(JSON.stringify(path));
      return type ? revivers[type](value) : value;
    }
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, String(index)]));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [name, visit(item, [...path, name])]),
    );
  };
  return visit(input, []) as Input;
}
