import { print } from './output.js';

const stopSignals = ['SIGTERM', 'SIGINT'] as const;

/** Aborts at the first signal. A second one ends the process at once, which loses nothing. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = () => {
    for (const name of stopSignals) process.off(name, stop);
    print('Finishing the work in hand.');
    controller.abort();
  };
  for (const name of stopSignals) process.on(name, stop);
  return controller.signal;
}

/** For a command that served: a connection that the config left open would keep the process alive. */
export function exitSoon(): void {
  setTimeout(() => process.exit(), 1000).unref();
}
