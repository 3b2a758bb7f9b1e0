import { readdirSync, readFileSync } from 'node:fs';
import { schemaName } from './quote.js';

/** One numbered step of Statewall's own tables and shared functions. */
export interface Upgrade {
  readonly name: string;
  readonly sql: string;
}

const folder = new URL('../../../migrations/', import.meta.url);

export function upgrades(schema: string): Upgrade[] {
  return readdirSync(folder)
    .filter((file) => file.endsWith('.sql'))
    .sort()
    .map((file) => ({
      name: file.slice(0, -'.sql'.length),
      sql: readFileSync(new URL(file, folder), 'utf8')
        .replaceAll('\r\n', '\n')
        .replaceAll('statewall.', `${schemaName(schema)}.`)
        .trimEnd(),
    }));
}
