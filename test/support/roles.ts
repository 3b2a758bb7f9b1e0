import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { afterAll, beforeAll } from 'vitest';
import { dropInstalled, serverUrl } from './database.js';

/** Roles that exist during the tests of a file. */
export function withRoles(names: string[]) {
  const forEach = (statement: (name: string) => string) => async () => {
    if (!serverUrl) return;
    const client = new pg.Client(serverUrl);
    await client.connect();
    await client.query(names.map(statement).join(';')).finally(() => client.end());
  };
  beforeAll(forEach((name) => `create role ${name} login password '${name}'`));
  afterAll(async () => {
    await dropInstalled(); // These may hold grants to the roles.
    await forEach((name) => `drop role ${name}`)();
  });
}

/**
 * Roles with unique names, for all tests of a file. Call it before `sharedDatabase`, so that they are
 * dropped after the database in which they have rights.
 */
export function sharedRoles<const Label extends string>(...labels: Label[]) {
  const suffix = randomUUID().slice(0, 8);
  const names = labels.map((label) => `${label}_${suffix}`);
  withRoles(names);
  return Object.fromEntries(labels.map((label, index) => [label, names[index]])) as Record<Label, string>;
}

/** The database as one of those roles logs in to it. */
export function loggedInAs(role: string, { url }: { url: string | undefined }) {
  return { url: Object.assign(new URL(url as string), { username: role, password: role }).href };
}
