import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatReport, type Report, ReportError, writeReport } from 'statewall/testing';
import { expect, onTestFinished, test } from 'vitest';
import { freshDatabase } from '../../../test/support/database.js';
import { rowDifferences, snapshotTables } from '../src/report/index.js';

const hostile = '<script>"\x1b[2J\nPASSED';
const report: Report = {
  title: hostile,
  verdict: 'failed',
  facts: { [hostile]: hostile },
  findings: [{ name: hostile, message: hostile, blame: 'system' }],
  timeline: [{ at: 1, until: 4, source: hostile, text: hostile, status: 'unknown' }],
  differences: [
    { table: hostile, key: { id: 1n }, change: 'changed', before: { a: 1 }, after: { a: hostile } },
  ],
  attachments: [
    { name: hostile, body: hostile },
    { name: 'trace.zip', body: Uint8Array.of(1, 2, 3) },
  ],
};

test('two snapshots give each row that came, went or changed', async () => {
  const { query } = await freshDatabase({
    setup: `create table "Odd bills" (id bigint primary key, status text, whole int);
      insert into "Odd bills" values (9007199254740992, 'open', 1), (9007199254740993, 'open', 1), (3, 'open', 1);
      create table notes (body text); insert into notes values ('same')`,
  });
  const before = await snapshotTables(query);
  await query(`update "Odd bills" set status = 'paid' where id = 9007199254740993`);
  await query('delete from "Odd bills" where id = 3');
  await query(`insert into notes values ('same')`);
  const table = '"Odd bills"';
  expect(rowDifferences(before, await snapshotTables(query))).toEqual([
    {
      table,
      key: { id: '9007199254740993' },
      change: 'changed',
      before: { status: 'open' },
      after: { status: 'paid' },
    },
    { table, key: { id: 3 }, change: 'removed', before: { status: 'open', whole: 1 }, after: {} },
    { table: 'notes', key: {}, change: 'added', before: {}, after: { body: 'same' } },
  ]);
  expect(Object.keys(await snapshotTables(query, ['notes']))).toEqual(['notes']);
  await expect(snapshotTables(query, ['nothing'])).rejects.toThrow('"nothing" does not exist');
});

test('stored text stays text in a terminal and on a page', () => {
  expect(formatReport(report)).not.toContain('\x1b');
  expect(formatReport(report)).not.toMatch(/^PASSED/m);
  expect(formatReport(report, 'html')).not.toContain('<script');
  expect(formatReport(report, 'html')).toContain('base64,AQID');
  expect(new ReportError(report).message).toMatch(/^FAILED: <script>/);
});

test('a terminal gets both ends of a long timeline', () => {
  const timeline = Array.from({ length: 100 }, (_, at) => ({
    at,
    source: 'a',
    text: `#${at}`,
    status: 'ok' as const,
  }));
  expect(formatReport({ ...report, timeline })).toMatch(/#29\n {2}… 40 more\n.*#70\n/);
});

test("a file's name picks its format", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'report-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await writeReport(join(folder, 'new/report.json'), report);
  expect(JSON.parse(readFileSync(join(folder, 'new/report.json'), 'utf8'))).toMatchObject({
    format: 1,
    reports: [{ verdict: 'failed', attachments: [{ text: hostile }, { base64: 'AQID' }] }],
  });
  await expect(writeReport(join(folder, 'report.pdf'), report)).rejects.toThrow('.html, .json or .txt');
});
