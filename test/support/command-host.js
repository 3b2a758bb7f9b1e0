// Runs the built command again and again in one process: loading it takes far longer than most commands do.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { run } from '../../dist/cli/src/program.js';

const { cache } = createRequire(import.meta.url);

process.on('message', async ({ args, cwd, env }) => {
  process.chdir(cwd);
  process.env = env;
  process.exitCode = 0;
  for (const file of Object.keys(cache)) if (file.startsWith(process.cwd())) delete cache[file];
  const printed = { stdout: '', stderr: '' };
  for (const stream of Object.keys(printed)) {
    process[stream].write = (text) => {
      printed[stream] += text;
      return true;
    };
  }

  // A command is over when its own process would end, so one that leaves a connection open still hangs.
  process.channel.unref();
  await run([process.execPath, 'statewall', ...args]);
  await once(process, 'beforeExit');
  process.channel.ref();
  process.send({ code: process.exitCode, ...printed });
});
