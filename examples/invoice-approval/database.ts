import { readFileSync } from 'node:fs';
import { testDatabase } from 'statewall/testing';
import { type DB, invoice } from './invoice.js';

/** The table with the committed migration applied: on PGlite, or on the server at `url`. */
export function openDatabase(url?: string) {
  return testDatabase<DB>({
    url,
    machines: [invoice],
    setup: readFileSync(new URL('tables.sql', import.meta.url), 'utf8'),
    migrations: new URL('migrations', import.meta.url),
  });
}
