import { createHash } from 'node:crypto';
import { defaultSchema } from '#core';

// All text that reaches generated SQL passes through this file.

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** Control characters are escaped, so that a file's line endings never change a value. */
export function literal(text: string): string {
  const doubled = text.replaceAll("'", "''");
  const escaped = doubled.replace(/[\\\p{Control}]/gu, (character) =>
    character === '\\' ? '\\\\' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return escaped === doubled ? `'${doubled}'` : `E'${escaped}'`;
}

export function literals(texts: readonly string[]): string {
  return texts.map(literal).join(', ');
}

export function dollarQuoted(tag: string, body: string): string {
  return body.includes(`$${tag}$`) ? dollarQuoted(`${tag}_`, body) : `$${tag}$\n${body}\n$${tag}$`;
}

export function comment(text: string): string {
  return `-- ${text.replace(/[\p{Control}\u2028\u2029]/gu, ' ')}`.trimEnd();
}

/** Statewall's own schema, as it is written before a dot. */
export function schemaName(schema: string): string {
  return schema === defaultSchema ? schema : identifier(schema);
}

export function digest(text: string, length = 12): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}

/** Postgres cuts a name at 63 bytes, which could make two of them one. */
export function fitName(name: string, suffix = ''): string {
  if (Buffer.byteLength(name + suffix) <= 63) return name + suffix;
  const ending = `_${digest(name, 8)}${suffix}`;
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(63 - ending.length));
  return name.slice(0, read) + ending;
}
