/** Lines of SQL. A nested list is indented; text inside a line is left as it is, line breaks too. */
export type Code = readonly (string | false | Code)[];

export function render(code: Code, indent = ''): string {
  return code
    .filter((line) => line !== false && (typeof line === 'string' || line.length > 0))
    .map((line) => (typeof line === 'string' ? line && indent + line : render(line as Code, `${indent}  `)))
    .join('\n');
}

export function commaSeparated(lines: readonly string[]): string[] {
  return lines.map((line, index) => (index < lines.length - 1 ? `${line},` : line));
}

/** JSON that keeps whatever fits on one line. */
export function readableJson(value: unknown, indent = ''): string {
  const flat = JSON.stringify(value);
  if (typeof value !== 'object' || value === null || indent.length + flat.length <= 100) return flat;
  if (Array.isArray(value) && value.length === 1) return `[${readableJson(value[0], indent)}]`;
  const inner = `${indent}  `;
  const isList = Array.isArray(value);
  const lines = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(
      ([name, item]) => `${inner}${isList ? '' : `${JSON.stringify(name)}: `}${readableJson(item, inner)}`,
    );
  return `${isList ? '[' : '{'}\n${lines.join(',\n')}\n${indent}${isList ? ']' : '}'}`;
}
