import { cpSync, existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { root, run, userProject } from './support/cli.js';

const configOf = (example: string) => join(root, 'examples', example, 'statewall.config.ts');
const examples = readdirSync(join(root, 'examples')).filter((example) => existsSync(configOf(example)));

test.each(examples)('statewall generate takes the config of examples/%s', async (example) => {
  const { folder, statewall } = userProject();
  cpSync(join(root, 'examples', example), folder, {
    recursive: true,
    filter: (path) => basename(path) !== 'migrations',
  });
  expect(await statewall('generate')).toMatchObject({ code: 0, stdout: expect.stringContaining('Wrote') });
  expect((await statewall('generate', '--check')).code).toBe(0);
});

test('the demo shows the three refusals and the history, with no server', async () => {
  const { code, stdout } = await run('npm', ['run', '--silent', 'demo'], root);
  expect(code).toBe(0);
  expect(stdout.match(/illegal_transition: Cannot \w+ subscription 9931/g)).toHaveLength(3);
  expect(stdout).toContain('active -> cancelled');
  expect(stdout).toMatch(/History of 9931, which is created.*rejected cancel.*support-bot via tool/s);
});
