import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { testDatabase } from 'statewall/testing';
import { buildCommit, firstRelease, root } from '../earlier-build.js';
import { compare } from '../rounds.js';
import { ring, table, timed } from '../shop.js';

const config = `import { defineConfig, defineMachine } from 'statewall';
export default defineConfig({ machines: [defineMachine({
  name: 'order', table: 'orders', initial: 'state_0', states: { state_0: {}, state_1: { final: true } },
  events: { advance: { from: 'state_0', to: 'state_1', when: { paid: { message: 'No.', check: (eb) => eb('amount', '>', 0) } } } },
})] });`;

export async function* againstRelease(url: string) {
  const [was, is] = [await projectOn(buildCommit(firstRelease), url), await projectOn(root, url)];
  const { ratio } = await compare({
    timersWas: was.timers,
    timers: is.timers,
    helpWas: was.command('--help'),
    help: is.command('--help'),
    generateWas: was.command('generate', '--check'),
    generate: is.command('generate', '--check'),
    statusWas: was.command('status'),
    status: is.command('status'),
  });
  for (const project of [was, is]) await project.close();
  yield ratio('rate of one timer loop, against 0.0.0', 'timers', 'timersWas', { atLeast: 10 });
  yield ratio('time of `statewall --help`, against 0.0.0', 'helpWas', 'help', { atMost: 0.5 });
  yield ratio('the same for `generate --check`', 'generateWas', 'generate', { atMost: 0.5 });
  yield ratio('the same for `status`', 'statusWas', 'status', { atMost: 0.5 });
}

/** A migrated project that has the Statewall in this folder, and beside it a database with a backlog of timers. */
async function projectOn(statewall: string, url: string) {
  const folder = mkdtempSync(join(tmpdir(), 'statewall-project-'));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(statewall, join(folder, 'node_modules/statewall'));
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(folder, 'statewall.config.ts'), config);
  const open = () => testDatabase({ url, machines: [], setup: table('orders') });
  const [project, backlog] = [await open(), await open()];
  const run = (...given: string[]) =>
    execFileSync(process.execPath, [join(statewall, 'dist/cli/src/bin.js'), ...given], {
      cwd: folder,
      env: { PATH: process.env.PATH, DATABASE_URL: project.url },
    });
  run('generate');
  run('migrate');

  const load = createRequire(join(folder, 'package.json'));
  const { createWorker, migrate } = load('statewall/postgres');
  const machines = [ring(2, { ...timed, define: load('statewall').defineMachine })];
  const db = new pg.Pool({ connectionString: backlog.url });
  await migrate({ db, migrations: [load('statewall/codegen').generateMigration({ machines })] });
  await db.query('insert into orders (id) select generate_series(1, 100000)');
  await db.query('vacuum analyze');
  const worker = createWorker({ db, machines });
  return {
    timers: { run: async () => (await worker.fireTimers(AbortSignal.timeout(1000))).fired },
    command: (...given: string[]) => ({ run: async () => (run(...given) ? 1 : 0) }),
    async close() {
      await db.end();
      for (const database of [project, backlog]) await database.close();
      rmSync(folder, { recursive: true });
    },
  };
}
