import type { MachineEvent } from 'statewall';
import type { $ZodType } from 'zod/v4/core';
import { limits } from '../limits.js';
import { describeIssues } from './issues.js';
import { jsonProblem } from './json.js';

/** The database reports a bad input, so that it is logged, and comes in its place among the checks. */
export type ParsedInput =
  | { readonly input: Record<string, unknown>; readonly invalid?: undefined }
  | { readonly input?: undefined; readonly invalid: string; readonly invalidFields?: string[] };

export async function parseInput(event: MachineEvent, given: unknown): Promise<ParsedInput> {
  const before = checkedInput(given ?? {});
  if (before.invalid !== undefined || !event.input) return before;
  const parsed = await (event.input as $ZodType)['~standard'].validate(before.input);
  if (!parsed.issues) return checkedInput(parsed.value);

  const { listed, fields } = describeIssues(parsed.issues, event.redact);
  return { invalid: `the input is not valid (${listed}).`, invalidFields: fields };
}

export function checkedInput(input: unknown): ParsedInput {
  const problem = jsonProblem(input, limits.inputBytes);
  return problem ? { invalid: `the input ${problem}.` } : { input: input as Record<string, unknown> };
}
