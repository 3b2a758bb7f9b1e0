import { type RowDifference, showChange, showRow } from './differences.js';
import { style } from './html-style.js';
import type { Attachment, Report, TimelineEvent } from './report.js';

class Markup {
  constructor(readonly text: string) {}
}
type Part = string | number | Markup | readonly Part[];

/** Every value is escaped, unless this made it. */
function html(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(String.raw({ raw: strings }, ...parts.map(render)));
}

function render(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(render).join('');
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** One page that runs no script and loads nothing. */
export function toHtml(reports: readonly Report[]): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${reports.length === 1 ? (reports[0]?.title ?? '') : 'Statewall test report'}</title>
<style>${new Markup(style)}</style>
<main>${reports.map(article)}</main>
</html>
`.text;
}

function article({ title, verdict, facts, findings, timeline, differences, attachments }: Report): Markup {
  const end = timeline.reduce((latest, { at, until = at }) => Math.max(latest, until), 1);
  return html`<article>
<h1><span class="badge ${verdict}">${verdict}</span> ${title}</h1>
<dl>${Object.entries(facts).map(([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>
${table(
  'Findings',
  ['Rule', 'What was found', 'Blame'],
  findings.map(
    ({ name, message, blame }) => html`<tr><th>${name}</th><td>${message}</td><td>${blame}</td></tr>`,
  ),
)}
${table(
  'Timeline',
  ['ms', 'Who', 'Outcome', 'What', `0 to ${end.toFixed(0)} ms`],
  timeline.map((event) => eventRow(event, end)),
)}
${table('State', ['Change', 'Table', 'Row', 'Values'], differences.map(differenceRow))}
${table('Attachments', ['Name', 'Content'], attachments.map(attachmentRow))}
</article>`;
}

function table(heading: string, columns: string[], rows: Markup[]): Part {
  if (rows.length === 0) return '';
  return html`<h2>${heading}</h2><div class="scroll"><table>
<thead><tr>${columns.map((column) => html`<th>${column}</th>`)}</tr></thead><tbody>${rows}</tbody></table></div>`;
}

function eventRow({ at, until = at, source, status, text }: TimelineEvent, end: number): Markup {
  const percent = (time: number) => ((100 * time) / end).toFixed(2);
  return html`<tr class="${status}"><td class="number">${at.toFixed(0)}</td><th>${source}</th>
<td class="mark">${status}</td><td>${text}</td>
<td class="track"><i style="margin-left:${percent(at)}%;width:${percent(until - at)}%"></i></td></tr>`;
}

function differenceRow(difference: RowDifference): Markup {
  const { change, table, key } = difference;
  return html`<tr class="${change}"><td class="mark">${change}</td><th>${table}</th>
<td><code>${showRow(key)}</code></td><td><code>${showChange(difference).join('\n')}</code></td></tr>`;
}

function attachmentRow({ name, body }: Attachment): Markup {
  const content =
    typeof body === 'string'
      ? html`<details><summary>Show</summary><code>${body}</code></details>`
      : html`<a download="${name}" href="data:application/octet-stream;base64,${Buffer.from(body).toString('base64')}">Download ${body.length} bytes</a>`;
  return html`<tr><th>${name}</th><td>${content}</td></tr>`;
}
