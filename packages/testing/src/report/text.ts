import { showChange, showRow } from './differences.js';
import type { Report } from './report.js';

const mostLines = 60;
const signs = { added: '+', removed: '-', changed: '~' };

/** A report for a terminal. Long sections are cut; the other formats hold everything. */
export function toText(report: Report): string {
  const { title, verdict, facts, findings, timeline, differences, attachments } = report;
  const width = timeline.reduce((most, { source }) => Math.max(most, source.length), 0);
  return [
    `${verdict.toUpperCase()}: ${title}`,
    ...Object.entries(facts).map(([label, value]) => `  ${label}: ${value}`),
    ...section(
      'Findings',
      findings.map(({ name, message, blame }) => `${name}: ${message} (blame: ${blame})`),
    ),
    ...section(
      'Timeline',
      timeline.map(({ at, source, status, text }) =>
        [`${at.toFixed(0).padStart(5)} ms`, source.padEnd(width), status.padEnd(7), text].join('  '),
      ),
    ),
    ...section(
      'State',
      differences.map((difference) =>
        [
          signs[difference.change],
          difference.table,
          showRow(difference.key),
          showChange(difference).join(', '),
        ]
          .filter(Boolean)
          .join(' '),
      ),
    ),
    ...section(
      'Attachments',
      attachments.map(({ name, body }) => `${name} (${Buffer.byteLength(body)} bytes)`),
    ),
  ]
    .map(inert)
    .join('\n');
}

function section(heading: string, lines: string[]): string[] {
  const cut = lines.length - mostLines;
  const shown = cut > 0 ? lines.toSpliced(mostLines / 2, cut, `… ${cut} more`) : lines;
  return lines.length > 0 ? ['', heading, ...shown.map((line) => `  ${line}`)] : [];
}

/** Stored text must not move the cursor, reverse the line or forge another. */
const inert = (line: string): string =>
  line.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (character) =>
    character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
