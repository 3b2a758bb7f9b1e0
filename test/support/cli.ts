import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** The built command. `npm test` builds it first. */
export const bin = join(root, 'dist/cli/src/bin.js');

export function run(command: string, args: string[], cwd: string, env = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    execFile(
      command,
      args,
      { cwd, env: { ...process.env, DATABASE_URL: undefined, ...env } },
      (error, stdout, stderr) => resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
  });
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
  return { folder, write, statewall: (...args: string[]) => run(process.execPath, [bin, ...args], folder) };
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
