import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createJiti } from 'jiti';
import { generateMigration, readMigrations } from 'statewall/codegen';
import { expect, test } from 'vitest';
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
