import { stripVTControlCharacters } from 'node:util';
import type { Blame, Finding } from '../report/index.js';

/** Ends a workflow with findings that already know their name and their blame. */
export class Halt extends Error {
  constructor(readonly findings: readonly Finding[]) {
    super(findings.map(({ name, message }) => `${name}: ${message}`).join('\n'));
  }
}

export const halt = (name: string, message: string, blame: Blame): Halt =>
  new Halt([{ name, message, blame }]);

export function reasonOf(error: unknown): string {
  const text = error instanceof Error ? error.message || error.name : String(error);
  return stripVTControlCharacters(text).replace(/\s+/g, ' ').trim();
}

/** What `work` gives, unless that takes longer than the limit. */
export async function within<Result>(
  milliseconds: number,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`It gave no answer in ${milliseconds} ms.`)), milliseconds);
  });
  try {
    return await Promise.race([work(), late]);
  } finally {
    clearTimeout(timer);
  }
}
