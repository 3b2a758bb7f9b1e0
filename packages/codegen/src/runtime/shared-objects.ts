import { readdirSync } from 'node:fs';
import { sep } from 'node:path';
import { readText } from '../output/read-text.js';
import { digest } from '../quote.js';

/** A function, policy or trigger that belongs to no one machine. */
export interface SharedObject {
  /** As DROP names it: `function statewall.has`, or `policy visible_rows on statewall.history`. */
  readonly name: string;
  /** The lines of comment above it. They are not stored, so a change to them needs no migration. */
  readonly comment: string;
  readonly statement: string;
  /** A digest of what `create or replace` cannot change, a dot, and a digest of the whole. */
  readonly digest: string;
}

const folder = new URL('../../../../sql/', import.meta.url);

const functions =
  /^((?:--.*\n)*)create (function statewall\.\w+)([^$]*?\blanguage )([^$]*\$\$[\s\S]*?\$\$;)$/gm;
const others = /^((?:--.*\n)*)(create (policy|trigger) (\w+)[^;]*? on (statewall\.\w+)[^;]*;)$/gm;

/** What sql/ holds. The functions come first, since policies and triggers name them. */
export function readSharedObjects(): SharedObject[] {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((file) => file.replaceAll(sep, '/'))
    .filter((file) => file.endsWith('.sql'))
    .sort();
  return parseSharedObjects(files.map((file) => readText(new URL(file, folder))).join('\n'));
}

export function parseSharedObjects(sql: string): SharedObject[] {
  return [
    ...[...sql.matchAll(functions)].map(([, comment = '', name = '', signature = '', rest]) =>
      sharedObject(name, comment, signature, `create or replace ${name}${signature}${rest}`),
    ),
    ...[...sql.matchAll(others)].map(([, comment = '', statement = '', kind, name, table]) =>
      sharedObject(`${kind} ${name} on ${table}`, comment, statement, statement),
    ),
  ];
}

function sharedObject(name: string, comment: string, signature: string, statement: string): SharedObject {
  return {
    name,
    comment,
    statement,
    digest: `${digest(signature.replace(/\s/g, ''), 6)}.${digest(statement)}`,
  };
}
