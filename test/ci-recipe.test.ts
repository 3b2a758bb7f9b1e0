import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bin, root, run, userProject } from './support/cli.js';

const [, riskStep] = /id: risk\s+run: \|\r?\n(.+?)\r?\n\r?\n/s.exec(
  readFileSync(join(root, 'docs/ci.md'), 'utf8'),
);

/** The built command stands in for an installed one. */
const script = riskStep.replace('npx statewall', `"${process.execPath}" "${bin}"`);

const config = (actors: string) => `import { defineConfig, defineMachine } from 'statewall';
  export default defineConfig({ machines: [defineMachine({
    name: 'bill', table: 'bills', initial: 'open', states: { open: {}, paid: { final: true } },
    events: { pay: { from: 'open', to: 'paid', actors: [${actors}] } },
  })] });`;

test('the recipe asks for claims after a risky file or a loosened rule, and fails if it cannot tell', async () => {
  const { folder, write, statewall } = userProject({
    '.gitignore': 'node_modules\noutput\nsummary',
    'statewall.config.mjs': config("'user'"),
  });
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: folder,
    });
  const commit = () => git('add', '.') && git('commit', '-m', 'Change');
  await statewall('generate');
  git('init', '--quiet');
  commit();

  async function after(file: string, text: string) {
    write(file, text);
    commit();
    write('output', '');
    const { code } = await run('bash', ['-ec', script], folder, {
      GITHUB_OUTPUT: 'output',
      GITHUB_STEP_SUMMARY: 'summary',
    });
    git('reset', '--hard', 'HEAD^');
    return [code, readFileSync(join(folder, 'output'), 'utf8')];
  }
  expect(await after('README.md', 'Bills')).toEqual([0, '']);
  expect(await after('src/billing/pay.ts', '')).toEqual([0, 'deep=true\n']);
  expect(await after('statewall.config.mjs', config("'user', 'agent'"))).toEqual([0, 'deep=true\n']);
  expect(await after('statewall.config.mjs', 'export default {')).toEqual([2, '']);
}, 180_000);
