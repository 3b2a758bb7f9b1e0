import { expect } from 'vitest';
import { root, run } from '../support/cli.js';
import { postgresProgram } from '../support/private-server.js';

/**
 * What `pg_dump --schema-only` says of each object, under the heading that it gives it: tables, indexes,
 * functions with their settings, policies, triggers and privileges. And what the registry holds of each, since
 * `reinstall` would create that.
 */
export async function catalogOf({ url, query }): Promise<Record<string, string>> {
  const dump = await run(postgresProgram('pg_dump'), ['--schema-only', `--dbname=${url}`], root);
  expect(dump).toMatchObject({ code: 0, stderr: '' });
  const [objects] = dump.stdout.split('\n--\n-- PostgreSQL database dump complete');
  const entries = objects.split('\n--\n-- Name: ').slice(1);
  const registry = await query(`
    select 'machine ' || name as heading, definition::text from statewall.machines
    union all select concat_ws(' ', 'object', machine, kind, name), statement from statewall.objects
    union all select 'shared function ' || signature, '' from statewall.shared_functions`);
  return Object.fromEntries([
    ...registry.map(({ heading, definition }) => [heading, definition]),
    ...entries.map((entry) => {
      const [heading, , ...lines] = entry.trim().split('\n');
      // Privileges are listed in the order in which they were granted.
      return [heading, (heading.includes('; Type: ACL;') ? lines.sort() : lines).join('\n')];
    }),
  ]);
}

/** Fails with only the objects that differ, since a whole catalog is too long to read. */
export function expectSameCatalog(actual, expected) {
  expect(Object.keys(expected)).toContainEqual(expect.stringMatching(/^history; Type: TABLE;/));
  const without = (one, other) =>
    Object.fromEntries(Object.entries(one).filter(([heading, text]) => other[heading] !== text));
  expect(without(actual, expected)).toEqual(without(expected, actual));
}
