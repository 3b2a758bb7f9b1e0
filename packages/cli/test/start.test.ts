import { expect, test } from 'vitest';
import { bin, run, userProject } from '../../../test/support/cli.js';

// The inspector hears of each script, whichever way it is loaded. Asked only at the exit, it may have lost some.
const listing = `import { Session } from 'node:inspector';
  const packages = new Set();
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => packages.add(params.url.match(/.*node_modules.[^/]+./)?.[0]));
  session.post('Debugger.enable');
  process.on('exit', () => console.error([...packages].join(' ')));`;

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
