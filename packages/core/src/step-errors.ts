const stepOf = new WeakMap<object, string>();

/** Runs a guard or a `write`. What it throws is left as it is, but `stepThatThrew` then knows it. */
export async function asStep<Result>(step: string, run: () => Result): Promise<Awaited<Result>> {
  try {
    return await run();
  } catch (error) {
    // With a transition inside a `write`, the inner step is the one to look at.
    if (!stepOf.has(Object(error))) stepOf.set(Object(error), step);
    throw error;
  }
}

/** Lets the test kit tell a crash in a machine's own code from one in the test. */
export function stepThatThrew(error: unknown): string | undefined {
  return stepOf.get(Object(error));
}
