import type { MachineEvent } from 'statewall';
import type { $ZodType } from 'zod/v4/core';
import { limits } from '../limits.js';
import { jsonProblem, storable } from './json.js';

/** The database reports a bad input, so that it is logged, and comes in its place among the checks. */
export type ParsedInput =
  | { readonly input: Record<string, unknown>; readonly invalid?: undefined }
  | { readonly input?: undefined; readonly invalid: string; readonly invalidFields?: string[] };

const issuesShown = 5;

export async function parseInput(event: MachineEvent, given: unknown): Promise<ParsedInput> {
  const before = checkedInput(given ?? {});
  if (before.invalid !== undefined || !event.input) return before;
  const parsed = await (event.input as $ZodType)['~standard'].validate(before.input);
  if (!parsed.issues) return checkedInput(parsed.value);

  const issues = parsed.issues.slice(0, issuesShown).map(({ path = [], message }) => ({
    field: storable(path.map(String).join('.')).slice(0, 100),
    message: message.slice(0, 300),
  }));
  const reasons = issues.map(({ field, message }) => (field ? `${field}: ${message}` : message));
  return {
    invalid: storable(`the input is not valid (${reasons.join('; ')}).`),
    invalidFields: [...new Set(issues.map(({ field }) => storable(field)).filter(Boolean))],
  };
}

export function checkedInput(input: unknown): ParsedInput {
  const problem = jsonProblem(input, limits.inputBytes);
  return problem ? { invalid: `the input ${problem}.` } : { input: input as Record<string, unknown> };
}
