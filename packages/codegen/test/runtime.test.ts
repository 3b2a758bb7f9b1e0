import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as statewall from 'statewall';
import { expect, test } from 'vitest';
import { root } from '../../../test/support/cli.js';
import { application } from '../../../test/upgrade/application.js';
import { generateMigration } from '../src/index.js';
import { currentRuntime } from '../src/runtime/runtime.js';
import { withQualifiedTypes } from '../src/variable-types.js';

const { objects } = currentRuntime();
const { sql: generated } = generateMigration(
  application(statewall, { app: 'app', operator: 'operator' }).config,
);
const withoutComments = (sql) => sql.replace(/(^|\s)-- .*$/gm, '');

/** The runtime, machines with every feature, and the SQL inside the TypeScript. */
function allSql() {
  const sources = readdirSync(join(root, 'packages'), { recursive: true })
    .filter((file) => /^(postgres|agents|cli|testing|console)\/src\/.*\.ts$/.test(file))
    .map((file) => readFileSync(join(root, 'packages', file), 'utf8'));
  return [withoutComments(generated), ...sources.flatMap((text) => text.match(/`[^`]*`|'[^'\n]*'/g) ?? [])];
}

/** Each UPDATE and DELETE, up to its end, without what stands in brackets. */
function writesIn(sql) {
  return [...sql.matchAll(/\b(?:delete from \S|(?<!do |for |key )update \S+(?: as \S+| \w+)?\s+set\b)/g)].map(
    ({ index }) => {
      let [own, depth] = ['', 0];
      for (const character of sql.slice(index, index + 4000)) {
        if (character === '(') depth++;
        if (character === ';' || (character === ')' && --depth < 0)) break;
        if (depth === 0) own += character;
      }
      return own;
    },
  );
}

test('every statement in sql/ is installed, once, and nothing else is in its files', () => {
  const text = readdirSync(join(root, 'sql'), { recursive: true })
    .filter((file) => file.endsWith('.sql'))
    .map((file) => readFileSync(join(root, 'sql', file), 'utf8'))
    .join('\n');
  const left = objects.reduce(
    (rest, { statement }) => rest.replace(statement.replace('or replace ', ''), ''),
    withQualifiedTypes(text),
  );
  expect(withoutComments(left.replace(/^--$/gm, '')).trim()).toBe('');
  expect(new Set(objects.map(({ name }) => name)).size).toBe(objects.length);
});

test('the upgrades after release 0.0.0 define no function', () => {
  const later = currentRuntime().upgrades.slice(47);
  expect(later.length).toBeGreaterThan(0);
  expect(later.filter(({ sql }) => /create (or replace )?(function|policy|trigger)/.test(sql))).toEqual([]);
});

test('each UPDATE and DELETE has a WHERE, as pg-safeupdate demands', () => {
  const lacking = (sql) => writesIn(sql).filter((write) => !/\swhere\s/.test(write));
  expect(
    lacking(
      'with gone as (delete from a returning *) select 1 where true; update b set c = (select 1 where true);',
    ),
  ).toHaveLength(2);
  expect(allSql().flatMap(writesIn).length).toBeGreaterThan(40);
  // This one is only ever explained.
  expect(
    allSql()
      .flatMap(lacking)
      .filter((write) => !write.startsWith('update %s as %s set %I = %s from %s')),
  ).toEqual([]);
});

test('no string of the runtime depends on standard_conforming_strings', () => {
  const strings = objects.flatMap(
    ({ statement }) => withoutComments(statement).match(/E?'(?:[^']|'')*'/g) ?? [],
  );
  expect(strings.some((text) => text.startsWith("E'"))).toBe(true);
  expect(strings.filter((text) => text.startsWith("'") && text.includes('\\'))).toEqual([]);
});

test('one function writes history', () => {
  const writers = objects.filter(({ statement }) => statement.includes('insert into statewall.history'));
  expect(writers.map(({ name }) => name)).toEqual(['function statewall.append_entry']);
  expect(generated.split('insert into statewall.history')).toHaveLength(2);
});
