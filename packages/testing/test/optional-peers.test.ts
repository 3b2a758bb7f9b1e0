import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { root, run, userProject } from '../../../test/support/cli.js';

test('the kit loads with no optional peer, and only its matchers need Vitest', async () => {
  const { folder } = userProject();
  // A copy, since Node would look for a link's imports in this repository.
  const installed = join(folder, 'node_modules/statewall');
  rmSync(installed);
  for (const name of ['package.json', 'dist'])
    cpSync(join(root, name), join(installed, name), { recursive: true });
  for (const name of Object.keys(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).dependencies)) {
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(root, 'node_modules', name), link);
  }
  const load = (path: string) =>
    run(
      process.execPath,
      ['-e', `import('${path}').then((kit) => console.log(typeof kit.checkClaim))`],
      folder,
    );
  expect(await load('statewall/testing')).toMatchObject({ code: 0, stdout: 'function\n' });
  expect((await load('statewall/testing/vitest')).stderr).toContain("Cannot find package 'vitest'");
});
