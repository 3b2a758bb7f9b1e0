import { spawn } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createJiti } from 'jiti';
import { generateMigration, readMigrations } from 'statewall/codegen';
import { expect, onTestFinished, test } from 'vitest';
import { root, run } from './support/cli.js';

const configOf = (example: string) => join(root, 'examples', example, 'statewall.config.ts');
const examples = readdirSync(join(root, 'examples')).filter((example) => existsSync(configOf(example)));

test.each(examples)('the migration of examples/%s is current (if not: npm run examples)', async (example) => {
  const config = await createJiti(root).import(configOf(example), { default: true });
  const [committed] = readMigrations(join(root, 'examples', example, 'migrations'));
  expect(committed.sql === generateMigration(config as never)?.sql).toBe(true);
});

test('the demo shows the three refusals and the history, with no server', async () => {
  const { code, stdout } = await run('npm', ['run', '--silent', 'demo'], root);
  expect(code).toBe(0);
  expect(stdout.match(/illegal_transition: Cannot \w+ subscription 9931/g)).toHaveLength(3);
  expect(stdout).toContain('active -> cancelled');
  expect(stdout).toMatch(/History of 9931, which is created.*rejected cancel.*support-bot via tool/s);
});

test("the console's demo has requests that wait, with no server", async () => {
  const demo = spawn(join(root, 'node_modules/.bin/jiti'), ['examples/demo.ts', '--console'], { cwd: root });
  onTestFinished(() => void demo.kill('SIGKILL'));
  let output = '';
  for await (const chunk of demo.stdout) {
    output += chunk;
    if (output.includes('Ctrl-C')) break;
  }
  const { origin, searchParams } = new URL(/http\S+/.exec(output)[0]);
  const headers = { authorization: `Bearer ${searchParams.get('token')}` };
  const { requests } = await (await fetch(`${origin}/api/approvals`, { headers })).json();
  expect(requests.map(({ entityId }) => entityId)).toEqual(['137', '138', '139']);
});
