import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestContext } from 'vitest';

/** The path of the first of these programs that is on the PATH. */
export function onPath(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** A fixture that lists a test as skipped when its program is missing, and fails it in CI. */
export function needs(program: string | undefined, problem: string) {
  const check = async ({ skip, task }: TestContext, use: (program?: string) => Promise<void>) => {
    if (!program && process.env.CI === 'true') throw new Error(problem);
    if (!program) console.warn(`skipped: ${task.name}`);
    skip(!program, problem);
    await use(program);
  };
  return [check, { auto: true }] satisfies [unknown, unknown];
}
