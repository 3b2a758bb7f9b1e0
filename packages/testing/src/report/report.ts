import type { RowDifference } from './differences.js';

/** `unverified`: nothing was seen to break, but the run did not show what it set out to. */
export type Verdict = 'passed' | 'failed' | 'unverified';

/** Where to look: the code under test, the test's own code, the check, or the machine and its servers. */
export type Blame = 'system' | 'harness' | 'checker' | 'environment';

/** One reason why a run did not pass. */
export interface Finding {
  /** The rule, invariant or fault that it is about. */
  readonly name: string;
  readonly message: string;
  readonly blame: Blame;
}

export interface TimelineEvent {
  /** Milliseconds since the run began. */
  readonly at: number;
  /** When it ended, if it took time. */
  readonly until?: number;
  /** Who acted: a caller, a step, a fault, the outbox. */
  readonly source: string;
  readonly text: string;
  readonly status: 'ok' | 'fail' | 'unknown' | 'fault' | 'info';
}

export interface Attachment {
  readonly name: string;
  readonly body: string | Uint8Array;
}

/** What a proof, a walk, a claim or a workflow found. It is plain data, and names no test runner. */
export interface Report {
  readonly title: string;
  readonly verdict: Verdict;
  /** Labelled lines under the title, such as the owner, the seed or the last step that looked fine. */
  readonly facts: Readonly<Record<string, string>>;
  readonly findings: readonly Finding[];
  /** Oldest first. */
  readonly timeline: readonly TimelineEvent[];
  readonly differences: readonly RowDifference[];
  readonly attachments: readonly Attachment[];
}

/** A fault of the system is a failure. Any other finding leaves the question open. */
export function verdictOf(findings: readonly Finding[]): Verdict {
  if (findings.length === 0) return 'passed';
  return findings.some(({ blame }) => blame === 'system') ? 'failed' : 'unverified';
}
