import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { pathOf, ReportError, writeReport } from './output.js';
import type { Report, Verdict } from './report.js';

export interface ReportOptions {
  /** A folder that gets the report as HTML and as JSON, whatever the verdict. */
  readonly reports?: string | URL;
  /** Verdicts to return. Any other but `passed` is thrown as a `ReportError`. Default: none. */
  readonly allow?: readonly Exclude<Verdict, 'passed'>[];
}

export const reportOptions = ['reports', 'allow'] as const;

/** How every check ends: its report is kept, and the test fails unless it passed. */
export async function conclude<R extends Report>(
  report: R,
  { reports, allow = [] }: ReportOptions,
  cause?: unknown,
): Promise<R> {
  if (reports) {
    for (const ending of ['.html', '.json'])
      await writeReport(fileFor(reports, report.title, ending), report);
  }
  if (report.verdict === 'passed' || allow.includes(report.verdict)) return report;
  throw Object.assign(new ReportError(report), cause !== undefined && { cause });
}

/** The digest keeps two titles apart that differ only in what a file's name leaves out. */
export function fileFor(folder: string | URL, title: string, ending: string): string {
  const words =
    title
      .toLowerCase()
      .slice(0, 60)
      .match(/[a-z\d]+/g) ?? [];
  const digest = createHash('sha256').update(title).digest('hex').slice(0, 6);
  return join(pathOf(folder), [...words, digest].join('-') + ending);
}
