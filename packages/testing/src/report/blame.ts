import { stripVTControlCharacters } from 'node:util';
import { stepThatThrew } from '#core';
import type { Finding } from './report.js';

/** On one line. The error of a refused connection has only a code. */
export function reasonOf(error: unknown): string {
  const text = error instanceof Error ? error.message || (Object(error).code ?? error.name) : error;
  return stripVTControlCharacters(String(text)).replace(/\s+/g, ' ').trim();
}

/** The system's errors, and Postgres's for connections, passwords, resources and shutdown. */
const environmentCodes = /^(E(?!RR_)[A-Z_]{3,}$|08|28|53|57P)/;

/** For an error that stopped a run: the machine's if its code says so, else a guard's or a `write`'s, else the test's own. */
export function stoppedBy(name: string, error: unknown): Finding {
  const { code, cause } = Object(error);
  if (environmentCodes.test(code ?? cause?.code))
    return { name, message: reasonOf(error), blame: 'environment' };
  // A tool keeps the real error as its cause.
  for (const thrown of [error, cause]) {
    const step = stepThatThrew(thrown);
    if (step) return { name, message: `The ${step} threw: ${reasonOf(thrown)}`, blame: 'system' };
  }
  return { name, message: reasonOf(error), blame: 'harness' };
}

/** For what the user's own check threw: a failed assertion, of Node, Chai, Vitest or Jest, or a check that broke. */
export function failedCheck(error: unknown): Finding {
  const { name, matcherResult } = Object(error);
  const blame = name === 'AssertionError' || matcherResult ? 'system' : 'checker';
  return { name: 'check', message: reasonOf(error), blame };
}
