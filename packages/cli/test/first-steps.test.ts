import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runAlone, userProject } from '../../../test/support/cli.js';
import { freshDatabase, serverTest, serverUrl } from '../../../test/support/database.js';

const config = (more = '', states = '') => `
import { defineConfig, defineMachine } from 'statewall';
const door = defineMachine({
  name: 'door', table: 'doors', initial: 'open',
  states: { open: {}, shut: {}, ${states} },
  events: { close: { from: 'open', to: 'shut', ${more} } },
});
export default defineConfig({ machines: [door] });
`;
const doors = "create table doors (id integer primary key, status text not null default 'open')";
const oneMessage = (text: string) => ({
  code: 2,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^statewall: (?![^]*\\n +at )[^]*${text}`)),
});

async function generated(text = config()) {
  const project = userProject({ 'statewall.config.ts': text });
  expect(await project.statewall('generate')).toMatchObject({ code: 0 });
  return project;
}
const firstMigration = ({ folder }) => readFileSync(join(folder, 'migrations/0002_statewall.sql'), 'utf8');

test('generate needs no database, warns of odd states, and writes the same text from any saved form', async () => {
  const text = config('', 'lost: {}');
  const project = userProject({ 'statewall.config.mjs': `\uFEFF${text.replaceAll('\n', '\r\n')}` });
  expect(await project.statewall('generate')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('state "lost" is unreachable'),
  });
  expect(firstMigration(project) === firstMigration(await generated(text))).toBe(true);

  await project.statewall('generate');
  expect(
    readdirSync(join(project.folder, 'migrations')).filter((file) => file.endsWith('.sql')),
  ).toHaveLength(2);
});

test.each([
  [{}, 'There is no statewall.config.ts in .* Create one'],
  [{ 'statewall.config.ts': 'export const a = 1;' }, 'has no default export'],
  [{ 'statewall.config.ts': "import './nowhere.js';" }, 'Cannot find module'],
  [{ 'statewall.config.ts': config('tol: true') }, 'events.close.tol is not an option'],
])('a bad config gives one message: %#', async (files, message) => {
  expect(await userProject(files).statewall('generate')).toEqual(oneMessage(message));
});

test('migrate without a database, or with nothing generated, says what to do', async () => {
  expect(
    await userProject({ 'statewall.config.ts': config() }).statewall('migrate', '--url', 'postgres://'),
  ).toEqual(oneMessage('Run "statewall generate" first'));
  const project = await generated();
  expect(await project.statewall('migrate')).toEqual(oneMessage('Set DATABASE_URL'));
  expect(await project.statewall('migrate', '--url', `postgres:///a?host=${project.folder}`)).toEqual(
    oneMessage('Cannot connect'),
  );
  expect(await project.statewall('migrat')).toMatchObject({ code: 2 });
});

serverTest('a failed migration names the cause, and leaves nothing behind', async () => {
  const database = await freshDatabase({});
  const project = await generated(
    config("when: { locked: { message: 'No.', check: (eb) => eb('bolt', '=', 1) } }"),
  );
  const migrate = (url = database.url) => project.statewall('migrate', '--url', String(url));

  expect(await migrate(Object.assign(new URL(String(serverUrl)), { pathname: '/nowhere' }).href)).toEqual(
    oneMessage('database "nowhere" does not exist'),
  );
  expect(await migrate()).toEqual({
    ...oneMessage('Table "public"."doors" .* does not exist.\nCreate the table first'),
    stdout: 'Applied 0001_statewall_runtime.\n',
  });
  await database.query('create table doors (id integer primary key)');
  expect(await migrate()).toEqual(oneMessage('has no column "status"'));
  await database.query('alter table doors add status text');
  expect(await migrate()).toEqual(oneMessage('The condition "locked" .* column "bolt" does not exist'));
  expect(
    await database.query('select name from statewall.migrations union select name from statewall.objects'),
  ).toEqual([]);
});

serverTest('of several migrators at once, one applies the migration and all succeed', async () => {
  const database = await freshDatabase({ setup: doors });
  const project = await generated();
  const runs = await Promise.all(
    [1, 2, 3].map(() => runAlone(['migrate', '--url', String(database.url)], project.folder)),
  );

  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(runs.filter(({ stdout }) => stdout.includes('Applied 0001_statewall'))).toHaveLength(1);
  expect(await database.query('select from statewall.definitions')).toHaveLength(1);
  await expect(database.query("insert into doors values (1, 'shut')")).rejects.toMatchObject({
    code: 'SW001',
  });
});
