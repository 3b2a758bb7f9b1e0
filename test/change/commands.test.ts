import { appendFileSync, cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run, userProject } from '../support/cli.js';
import { freshDatabase, serverTest } from '../support/database.js';
import { ordersTable } from './support.js';

function project(options = '') {
  const user = userProject();
  const define = (event = "actors: ['user']") =>
    user.write(
      'statewall.config.ts',
      `import { defineConfig, defineMachine } from 'statewall';
       export default defineConfig({ ${options} machines: [defineMachine({
         name: 'order', table: 'orders', initial: 'open', states: { open: {}, paid: { final: true } },
         events: { pay: { from: 'open', to: 'paid', ${event} } } })] });`,
    );
  define();
  return { ...user, define, at: (path) => join(user.folder, path) };
}

const printing = (code, text) => ({ code, stdout: expect.stringContaining(text) });

test('generate writes the next migration or nothing, and --check only tells', async () => {
  const { statewall, define, at } = project();
  expect(await statewall('generate', '--check')).toMatchObject(printing(1, 'A migration is missing'));
  expect(existsSync(at('migrations'))).toBe(false);
  expect(await statewall('generate')).toMatchObject({
    code: 0,
    stdout: 'Wrote migrations/0001_statewall_runtime.sql.\nWrote migrations/0002_statewall.sql.\n',
  });
  expect(await statewall('generate')).toMatchObject(printing(0, 'up to date'));
  define('');
  expect(JSON.parse((await statewall('generate', '--json')).stdout)).toMatchObject({
    written: 'migrations/0003_statewall.sql',
    files: ['migrations/0003_statewall.sql'],
  });
  expect(readdirSync(at('migrations'))).toHaveLength(4);
  expect(await statewall('generate', '--check')).toMatchObject({ code: 0 });

  cpSync(at('migrations/0002_statewall.sql'), at('migrations/0004_statewall.sql'));
  appendFileSync(at('migrations/0002_statewall.sql'), 'alter table orders disable trigger all;');
  rmSync(at('migrations/0001_statewall_runtime.sql'));
  const checked = await statewall('generate', '--check', '--json');
  expect(checked.code).toBe(1);
  expect(JSON.parse(checked.stdout).problems).toEqual(
    ['0001_statewall_runtime is missing', '0002_statewall was edited', 'not list migration 0004'].map(
      (text) => expect.stringContaining(text),
    ),
  );
});

test('diff compares with the snapshot, a git ref or a file', async () => {
  const { statewall, define, folder, at } = project("migrator: 'prisma',");
  const git = (...args) =>
    run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], folder);
  await git('init');
  await git('commit', '--allow-empty', '-m', 'Start');
  await statewall('generate');
  await git('add', 'prisma');
  await git('commit', '-m', 'Add the order');
  cpSync(at('prisma/migrations/statewall.snapshot.json'), at('before.json'));

  define("actors: ['user', '<!-- agent']");
  expect(await statewall('diff')).toMatchObject(
    printing(1, 'LOOSENS  Event "pay" may now also be called by'),
  );
  await statewall('generate');
  const [now, markdown, json, start, unknown] = await Promise.all(
    [[], ['HEAD', '--markdown'], ['before.json', '--json'], ['HEAD~'], ['nowhere']].map((args) =>
      statewall('diff', ...(args.length > 0 ? ['--against', ...args] : [])),
    ),
  );
  expect(now).toMatchObject(printing(0, 'No rule has changed'));
  expect(markdown).toMatchObject(
    printing(1, '- **Loosens:** Event "pay" may now also be called by "\\<!-- agent".'),
  );
  expect(JSON.parse(json.stdout)).toMatchObject({
    loosens: true,
    changes: [{ machine: 'order', loosens: true }],
  });
  expect(start).toMatchObject(printing(0, 'The machine is new'));
  expect(unknown).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('neither a snapshot file nor a commit'),
  });
});

serverTest('status tells of migrations that are not generated, pending, edited or unknown', async () => {
  const { url, query } = await freshDatabase({ setup: ordersTable() });
  const { statewall, define, at } = project();
  const problems = async () =>
    JSON.parse((await statewall('status', '--json', '--url', url)).stdout).findings.map(
      ({ name, problem }) => `${name} ${problem}`,
    );
  expect(await problems()).toEqual(['config pending']);
  await statewall('generate');
  expect(await statewall('status', '--url', url)).toMatchObject(
    printing(1, '0001_statewall_runtime is pending.\nMigration 0002_statewall is pending'),
  );
  await statewall('migrate', '--url', url);
  expect(await statewall('status', '--url', url)).toMatchObject({ code: 0 });

  await query("insert into statewall.migrations values ('0003_statewall', 'other', '0002_statewall')");
  expect(await problems()).toEqual(['0003_statewall unknown']);
  define('');
  await statewall('generate');
  appendFileSync(at('migrations/0002_statewall.sql'), '-- A note.');
  expect(await problems()).toEqual(['0002_statewall edited', '0003_statewall edited']);
});
