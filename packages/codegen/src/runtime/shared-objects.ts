import { readdirSync } from 'node:fs';
import { sep } from 'node:path';
import { readText } from '../output/read-text.js';
import { digest } from '../quote.js';
import { withQualifiedTypes } from '../variable-types.js';

/** A function, policy or trigger that belongs to no one machine. */
export interface SharedObject {
  /** As DROP names it: `function statewall.has`, or `policy visible_rows on statewall.history`. */
  readonly name: string;
  /** Without the comment above it, which the database would not keep. */
  readonly statement: string;
  /** A digest of what `create or replace` cannot change, a dot, and a digest of the whole. */
  readonly digest: string;
}

const folder = new URL('../../../../sql/', import.meta.url);

const functions = /^create (function statewall\.\w+)([^$]*?\blanguage )([^$]*\$\$[\s\S]*?\$\$;)$/gm;
const others = /^(create (policy|trigger) (\w+)[^;]*? on (statewall\.\w+)[^;]*;)$/gm;

/** What sql/ holds. The functions come first, since policies and triggers name them. */
export function readSharedObjects(): SharedObject[] {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((file) => file.replaceAll(sep, '/'))
    .filter((file) => file.endsWith('.sql'))
    .sort();
  return parseSharedObjects(
    withQualifiedTypes(files.map((file) => readText(new URL(file, folder))).join('\n')),
  );
}

export function parseSharedObjects(sql: string): SharedObject[] {
  return [
    ...[...sql.matchAll(functions)].map(([, name = '', signature = '', rest]) =>
      sharedObject(name, signature, `create or replace ${name}${signature}${rest}`),
    ),
    ...[...sql.matchAll(others)].map(([, statement = '', kind, name, table]) =>
      sharedObject(`${kind} ${name} on ${table}`, statement, statement),
    ),
  ];
}

function sharedObject(name: string, signature: string, statement: string): SharedObject {
  return {
    name,
    statement,
    digest: `${digest(signature.replace(/\s/g, ''), 6)}.${digest(statement)}`,
  };
}
