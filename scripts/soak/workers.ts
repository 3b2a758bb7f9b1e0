import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

export type WorkerProcess = Awaited<ReturnType<typeof startWorker>>;

/** The real `statewall worker`, once it is at work. `name` is its application_name. */
export async function startWorker(name: string, url: string, broker: string) {
  const child = spawn(
    process.execPath,
    [path('../../dist/cli/src/bin.js'), 'worker', '--config', path('statewall.config.ts')],
    { env: { ...process.env, DATABASE_URL: `${url}&application_name=${name}`, SOAK_BROKER: broker } },
  );
  const killAtExit = () => child.kill('SIGKILL');
  process.once('exit', killAtExit);
  let lastErrors = '';
  child.stderr.on('data', (chunk) => {
    lastErrors = `${lastErrors}${chunk}`.slice(-2000);
  });
  let sent: NodeJS.Signals | undefined;
  // Any other end is a failure of the soak, wherever it is.
  const exited = once(child, 'close').then(([code, signal]) => {
    process.off('exit', killAtExit);
    if (sent === 'SIGTERM' ? code !== 0 : signal !== sent)
      throw new Error(`The worker ${name} ended with ${signal ?? code}:\n${lastErrors}`);
  });
  const ready = new Promise((resolve) =>
    createInterface(child.stdout).on('line', (line) => line === 'ready' && resolve(line)),
  );
  await Promise.race([ready, exited]);
  return {
    name,
    /** Rejects unless it dies of SIGKILL, or stops cleanly on SIGTERM. */
    end(signal: 'SIGKILL' | 'SIGTERM') {
      sent = signal;
      child.kill(signal);
      return exited;
    },
  };
}
