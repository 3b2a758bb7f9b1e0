/** One file in the results of Vitest's JSON reporter. */
export interface TestFile {
  name: string;
  message: string;
  assertionResults: { title: string; status: string; failureMessages: string[] }[];
}

export type Outcome = ReturnType<typeof judge>;

/** With an invariant, the workflow must fail and blame the system for it. With none, the workflow must pass. */
export function judge(name: string, invariant: string | undefined, file: TestFile | undefined) {
  const [happy, workflow] = ['the happy path', 'the workflow'].map((title) =>
    file?.assertionResults.find((test) => test.title === title),
  );
  const findings = (workflow?.failureMessages ?? [])
    .join('\n')
    .matchAll(/^ {2}(.+?): .* \(blame: system\)$/gm);
  const named = [...findings].map(([, rule]) => rule);
  const asExpected = invariant ? named.includes(invariant) : workflow?.status === 'passed';
  const ok = happy?.status === 'passed' && asExpected;
  const messages = [file?.message, ...(happy?.failureMessages ?? []), ...(workflow?.failureMessages ?? [])];
  return {
    name,
    ok,
    expected: invariant,
    happyPath: happy?.status ?? 'not run',
    workflow: workflow?.status ?? 'not run',
    named,
    output: messages.filter(Boolean).join('\n'),
  };
}
