import { stripVTControlCharacters } from 'node:util';
import type { Finding } from './report.js';

/** On one line. The error of a refused connection has only a code. */
export function reasonOf(error: unknown): string {
  const text = error instanceof Error ? error.message || (Object(error).code ?? error.name) : error;
  return stripVTControlCharacters(String(text)).replace(/\s+/g, ' ').trim();
}

/** The system's errors, and Postgres's for connections, passwords, resources and shutdown. */
const environmentCodes = /^(E(?!RR_)[A-Z_]{3,}$|08|28|53|57P)/;

/** For an error that stopped a run: the machine's, if its code says so, and otherwise the test's own. */
export function stoppedBy(name: string, error: unknown): Finding {
  const { code, cause } = Object(error);
  const blame = environmentCodes.test(code ?? cause?.code) ? 'environment' : 'harness';
  return { name, message: reasonOf(error), blame };
}

/** For what the user's own check threw: a failed assertion, of Node, Chai, Vitest or Jest, or a check that broke. */
export function failedCheck(error: unknown): Finding {
  const { name, matcherResult } = Object(error);
  const blame = name === 'AssertionError' || matcherResult ? 'system' : 'checker';
  return { name: 'check', message: reasonOf(error), blame };
}
