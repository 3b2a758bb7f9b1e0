import { type ChildProcess, execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** The built command. `npm test` builds it first. */
export const bin = join(root, 'dist/cli/src/bin.js');

interface Ended {
  code: number;
  stdout: string;
  stderr: string;
}

const environment = (env: object) => ({ ...process.env, DATABASE_URL: undefined, ...env });

export function run(command: string, args: string[], cwd: string, env = {}) {
  return new Promise<Ended>((resolve) => {
    execFile(command, args, { cwd, env: environment(env) }, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
  });
}

/** Runs `statewall` in a process of its own. */
export const runAlone = (args: string[], cwd: string, env = {}) =>
  run(process.execPath, [bin, ...args], cwd, env);

let host: ChildProcess | undefined;
let lastTurn: Promise<unknown> = Promise.resolve();

/** Runs `statewall` in a process that commands share, one after another. */
export function runCommand(args: string[], cwd: string, env = {}): Promise<Ended> {
  // Node loads such a config itself, and would not read it again after a change.
  if (['js', 'mjs'].some((ending) => existsSync(join(cwd, `statewall.config.${ending}`))))
    return runAlone(args, cwd, env);
  let ended: Ended | undefined;
  const turn = lastTurn.then(async () => {
    host ??= fork(join(root, 'test/support/command-host.js'), { execArgv: [] });
    host.send({ args, cwd, env: environment(env) });
    [ended] = await once(host, 'message');
    return ended as Ended;
  });
  lastTurn = turn;
  // A command that hangs or crashes must fail its own test alone.
  onTestFinished(() => {
    if (ended) return;
    host?.kill('SIGKILL');
    host = undefined;
    lastTurn = Promise.resolve();
  });
  return turn;
}

/** A user's folder, with Statewall and its peers installed, for the running test. */
export function userProject(files: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'statewall-project-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(root, join(folder, 'node_modules/statewall'));
  for (const peer of ['kysely', 'zod'])
    symlinkSync(join(root, 'node_modules', peer), join(folder, 'node_modules', peer));

  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  return { folder, write, statewall: (...args: string[]) => runCommand(args, folder) };
}

/** A user's folder with one machine of test/fixtures. Its `statewall` runs against this database. */
export function projectOver({ url }: { url: string | undefined }, fixture: string) {
  const project = userProject({
    [`${fixture}.ts`]: readFileSync(join(root, `test/fixtures/${fixture}.ts`), 'utf8'),
    'statewall.config.ts': `import { defineConfig } from 'statewall';
      import { ${fixture} } from './${fixture}.js';
      export default defineConfig({ machines: [${fixture}] });`,
  });
  return { ...project, statewall: (...args: string[]) => project.statewall(...args, '--url', url as string) };
}
