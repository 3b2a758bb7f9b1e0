import { setTimeout } from 'node:timers/promises';
import { problem, type Report } from './problem.js';

/** Something that a running worker does again and again. */
export interface Task {
  /** What it does, to follow "Cannot". */
  readonly name: string;
  /** Between the end of one run and the start of the next, in milliseconds. */
  readonly pause: number;
  run(signal: AbortSignal): Promise<unknown>;
}

const longestPauseAfterFailure = 10_000;

/** Runs a task until the signal aborts. A failure, such as a lost connection, is reported and outlived. */
export async function repeat(task: Task, report: Report, signal: AbortSignal): Promise<void> {
  for (let failures = 0; !signal.aborted; ) {
    try {
      await task.run(signal);
      failures = 0;
    } catch (error) {
      report(problem(`Cannot ${task.name}`, error));
      failures++;
    }
    const backOff = failures === 0 ? 0 : Math.min(100 * 2 ** failures, longestPauseAfterFailure);
    await setTimeout(Math.max(task.pause, backOff), undefined, { signal }).catch(() => {});
  }
}
