import { readFileSync } from 'node:fs';
import { testDatabase } from 'statewall/testing';
import { type DB, invoice } from './invoice.js';

/** The table with its machine installed: on PGlite, or on the server at `url`. */
export function openDatabase(url?: string) {
  return testDatabase<DB>({
    url,
    machines: [invoice],
    setup: readFileSync(new URL('tables.sql', import.meta.url), 'utf8'),
  });
}
