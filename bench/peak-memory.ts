import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

/** Of a whole `statewall` command in a process of its own, in MB. A worker is stopped after ten seconds. */
export async function peakMemory(command: 'scan' | 'worker', url: string) {
  const probe = [
    "process.on('exit', () => console.log(process.resourceUsage().maxRSS))",
    ...(command === 'worker' ? ['setTimeout(() => process.kill(process.pid), 10_000)'] : []),
  ];
  const node = [process.execPath, '--import', `data:text/javascript,${probe.join(';')}`];
  const statewall = [
    path('../dist/cli/src/bin.js'),
    command,
    '--config',
    path('./statewall.config.ts'),
    '--url',
    url,
  ];
  // Through a shell that forks, since on Linux a direct child would inherit this process's peak.
  const { stdout } = await promisify(execFile)('sh', ['-c', '"$@" || exit', 'sh', ...node, ...statewall], {
    env: { ...process.env, BENCH_COMMAND: command },
  });
  return Math.round((Number(stdout.trim().split('\n').at(-1)) * 1024) / 1e6);
}
