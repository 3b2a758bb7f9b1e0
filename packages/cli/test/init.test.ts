import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { userProject } from '../../../test/support/cli.js';
import { freshDatabase, poolFor, serverTest } from '../../../test/support/database.js';
import { draftMachine } from '../src/init/draft.js';
import { survey } from '../src/init/survey.js';

const configOf = ({ folder }) => readFileSync(join(folder, 'statewall.config.ts'), 'utf8');

/** Runs init, generate and migrate on the draft as it is. */
async function adopt(setup, ...flags) {
  const database = await freshDatabase({ setup });
  const project = userProject();
  for (const args of [
    ['init', '--url', database.url, ...flags],
    ['generate'],
    ['migrate', '--url', database.url],
  ]) {
    const { code, stderr } = await project.statewall(...args);
    expect(code, stderr).toBe(0);
  }
  const [{ definition }] = await database.query('select definition from statewall.machines');
  const history = await database.query('select to_state from statewall.history order by entity_id');
  return { definition, config: configOf(project), baseline: history.map((entry) => entry.to_state) };
}

test('with no table it writes a config that loads', async () => {
  const project = userProject();
  expect((await project.statewall('init')).code).toBe(0);
  expect((await project.statewall('generate')).code).toBe(0);
});

test.each(['statewall.config.ts', 'statewall.config.mjs'])('it leaves %s alone', async (name) => {
  const project = userProject({ [name]: 'mine' });
  expect(await project.statewall('init')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`${name} exists`),
  });
  expect(readFileSync(join(project.folder, name), 'utf8')).toBe('mine');
  expect(existsSync(join(project.folder, 'statewall.config.ts'))).toBe(name.endsWith('.ts'));
});

serverTest('text of any kind becomes a state, in a table with odd names', async () => {
  const values = [
    "it's",
    'a\\b',
    'two\r\nlines\u2028',
    '*',
    'star',
    '__proto__',
    'constructor',
    'payé',
    '7',
    '$sql$',
  ];
  const { definition, config, baseline } = await adopt(
    `create schema "My Shop";
     create table "My Shop"."class" ("tenantId" text, "no" int, "Phase" varchar(20) default 'it''s new', primary key ("no", "tenantId"));
     insert into "My Shop"."class" select 't', 9 + n, value
     from unnest(array[${values.map((value) => `$v$${value}$v$`)}, '', null]) with ordinality listed (value, n);`,
    ...['--table', 'My Shop.class', '--column', 'Phase'],
  );
  expect(definition).toMatchObject({ mode: 'observe', key: ['no', 'tenantId'], initial: ["it's new"] });
  expect(
    Object.values(definition.states)
      .map(({ value }) => value)
      .sort(),
  ).toEqual([...values, "it's new"].sort());
  expect(baseline).toHaveLength(12);
  expect(config).toContain('// NULL can be no state: 1 row');
  expect(config).toContain("// '' can be no state: 1 row");
});

serverTest('an enum gives all of its labels, in order', async () => {
  const { config, baseline } = await adopt(
    `create type stage as enum ('draft', 'sent', 'paid');
     create table invoices (id uuid primary key default gen_random_uuid(), status stage not null default 'sent');
     insert into invoices (status) values ('paid'), ('paid');`,
    ...['--table', 'invoices'],
  );
  expect(config).toContain("initial: 'sent'");
  expect(config).toContain('    draft: {}, // 0 rows\n    sent: {}, // 0 rows\n    paid: {}, // 2 rows\n');
  expect(baseline).toEqual(['paid', 'paid']);
});

serverTest('integers get names', async () => {
  const { definition, baseline } = await adopt(
    `create table jobs (ref text not null unique, state smallint default 0);
     insert into jobs values ('a', 10), ('b', -1), ('c', 2);`,
    ...['--table', 'jobs'],
  );
  expect(definition).toMatchObject({
    key: ['ref'],
    initial: ['state_0'],
    states: { state_10: { value: 10 } },
  });
  expect(baseline).toEqual(['state_10', 'state_minus_1', 'state_2']);
});

serverTest('--print drafts beside a config', async () => {
  const { url } = await freshDatabase({ setup: "create table jobs (id int, status text default 'new')" });
  const project = userProject({ 'statewall.config.ts': 'mine' });
  const { stdout } = await project.statewall(
    'init',
    '--url',
    url,
    '--table',
    'jobs',
    '--key',
    'id',
    '--print',
  );
  expect(stdout).toContain('export const jobsMachine = defineMachine({');
  expect(configOf(project)).toBe('mine');
});

serverTest('what cannot be drafted is named, with the flag that helps', async () => {
  const pool = poolFor(
    await freshDatabase({
      setup: `create table logs (id int, at date, status text, done boolean, primary key (id, at));
        create table notes (id int primary key, body text);
        insert into notes select n, n from generate_series(1, 300) n;`,
    }),
  );
  for (const [flags, message] of [
    [{ table: 'Logs' }, 'There is no table "Logs"'],
    [{ table: 'logs' }, 'with --key'],
    [{ table: 'logs', key: ['at'] }, '"at" cannot be in the key'],
    [{ table: 'logs', column: 'done' }, 'has the type boolean'],
    [{ table: 'logs', column: 'nope' }, 'It has id, at, status, done'],
    [{ table: 'logs', key: ['id'] }, 'no values and no default'],
    [{ table: 'notes' }, 'with --column'],
    [{ table: 'notes', column: 'body' }, 'more than 200 different values'],
  ]) {
    await expect(survey(pool, flags).then(draftMachine)).rejects.toThrow(message);
  }
});

serverTest('only a constant default names the initial state', async () => {
  const pool = poolFor(
    await freshDatabase({
      setup: `create domain phase as text default 'd';
        create table t (id int primary key, a int default -1, b text default 'x' || 'y', c text default lower('X'),
          d phase, e char(5) default 'ab')`,
    }),
  );
  const surveys = await Promise.all([...'abcde'].map((column) => survey(pool, { table: 't', column })));
  expect(surveys.map(({ initial }) => initial)).toEqual(['-1', undefined, undefined, 'd', 'ab']);
});
