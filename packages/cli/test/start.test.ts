import { expect, test } from 'vitest';
import { bin, run, userProject } from '../../../test/support/cli.js';

// The inspector knows each script, whichever way it was loaded.
const listing = `import { Session } from 'node:inspector';
  process.on('exit', () => {
    const session = new Session();
    session.connect();
    session.on('Debugger.scriptParsed', ({ params }) => console.error(params.url));
    session.post('Debugger.enable');
  });`;

const config = `import { defineConfig, defineMachine } from 'statewall';
  export default defineConfig({ machines: [defineMachine({
    name: 'order', table: 'orders', initial: 'open', states: { open: {}, paid: { final: true } },
    events: { pay: { from: 'open', to: 'paid' } },
  })] });`;

const watched = [
  '@opentelemetry',
  'commander',
  'diff',
  'fast-check',
  'jiti',
  'kysely',
  'pg',
  'xstate',
  'zod',
];

test.for([
  ['--help', ['commander']],
  ['generate', ['commander', 'jiti', 'kysely']],
  ['stats --url postgres:///none?host=/nowhere', ['commander', 'jiti', 'kysely', 'pg']],
])('statewall %s loads only the packages that it uses', async ([command, packages]) => {
  const { folder } = userProject({ 'statewall.config.js': config, 'listing.mjs': listing });
  const { stderr } = await run(
    process.execPath,
    ['--import', './listing.mjs', bin, ...command.split(' ')],
    folder,
  );
  expect(watched.filter((name) => stderr.includes(`/node_modules/${name}/`))).toEqual(packages);
});
