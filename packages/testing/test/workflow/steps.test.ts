import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineMachine } from 'statewall';
import { createClient } from 'statewall/postgres';
import { formatReport, oneRowPerKey, ReportError, runWorkflow } from 'statewall/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { needsChromium, sharedBrowser } from '../../../../test/support/browser.js';
import { freshDatabase, poolFor, serverTest } from '../../../../test/support/database.js';
import { loggedInAs, sharedRoles } from '../../../../test/support/roles.js';
import { withTriggersOff } from '../../../../test/support/tamper.js';
import { bill, billing, findingsIn } from './support.js';

const { reader } = sharedRoles('reader');
const { database, run, runStep, pay, addReceipt } = billing();
const newPage = sharedBrowser();
const invariants = { one_receipt: oneRowPerKey('receipts', 'key') };

describe('a failure', () => {
  test('names the step that looked fine, the invariant, the rows and the order of events', async () => {
    const reached: string[] = [];
    const report = await run({ invariants }, async ({ step, log }) => {
      await step('first', addReceipt);
      await step('second', async () => {
        log('retrying');
        await pay();
        await addReceipt();
      });
      await step('third', () => reached.push('third'));
    });
    expect(findingsIn(report)).toEqual(['failed', 'one_receipt (system): receipts has 2 rows with key="a".']);
    expect(report.facts).toEqual({
      'Looked fine': 'second',
      'State is compared with': 'the end of "first"',
      'Tables and probes read': 'bills, receipts',
    });
    expect(formatReport(report)).toContain('~ bills id=1 status: "open" → "paid"\n  + receipts id=2 key="a"');
    const order = report.timeline.map(({ source, text }) => `${source}: ${text}`);
    expect(order.filter((line) => !/^(history|outbox)/.test(line))).toEqual([
      'step: first',
      'step: second',
      'log: retrying',
      'invariant: one_receipt',
    ]);
    expect(order.slice(1, -1).filter((line) => /^(history|outbox)/.test(line))).toEqual([
      'history: bill 1: pay, open → paid, via call',
      'outbox: wrote bill.paid of bill 1',
    ]);
    expect(reached).toEqual([]);
  });

  test("comes from the scan for a machine's own invariants and its history", async () => {
    const report = await runStep({}, async () => {
      await database.client.create(bill, { id: 2, amount: -1 });
      await withTriggersOff(database, "update bills set status = 'paid' where id = 1");
    });
    const { violations } = await database.client.scan(bill);
    expect(report.findings.map(({ name }) => name).sort()).toEqual(['history_mismatch', 'is_positive']);
    expect(report.findings.map(({ message }) => message)).toEqual(violations.map(({ message }) => message));
  });

  test("is thrown, with the step's own error as its cause and the invariants that broke meanwhile", async () => {
    const cause = new Error('The button is missing.');
    const error = await runWorkflow({ name: 'Billing', database, invariants }, ({ step }) =>
      step('click', () => Promise.all([addReceipt(), addReceipt()]).then(() => Promise.reject(cause))),
    ).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ReportError);
    expect(error.cause).toBe(cause);
    expect(error.message).toMatch(/Failed step: click.*one_receipt: .*click: The button is missing/s);
  });

  test('stands although the script catches it and repairs the rows', async () => {
    const report = await run({ invariants }, async ({ step }) => {
      await step('twice', () => Promise.all([addReceipt(), addReceipt()])).catch(() => {});
      await database.query('delete from receipts');
    });
    expect(report.verdict).toBe('failed');
  });

  test('is found in what the script does after its last step', async () => {
    const report = await run({ invariants }, ({ step }) => step('once', addReceipt).then(() => addReceipt()));
    expect(report).toMatchObject({ verdict: 'failed', facts: { 'Looked fine': 'The workflow ends' } });
  });
});

describe('it is never a pass', () => {
  const nothing = () => {};
  test.each([
    [
      'a probe throws',
      { probes: { mails: () => Promise.reject(new Error('Down.')) } },
      /environment.*mails: Down/,
    ],
    ['a probe gives no list', { probes: { mails: () => undefined } }, /environment.*list of objects/],
    ['a probe hides a table', { probes: { bills: () => [] } }, /harness.*Rename the probe/],
    [
      'a probe hangs',
      { probes: { mails: () => new Promise(nothing) }, timeout: '50ms' },
      /no answer in 50 ms/,
    ],
    ['a table is missing', { tables: ['nowhere'] }, /environment.*"nowhere" does not exist/],
    [
      'a table is misspelt',
      { invariants: { it: oneRowPerKey('recipts', 'key') } },
      /harness.*There are: bills, receipts/,
    ],
    ['a table is left out', { tables: [], invariants }, /harness.*There are: bills\.$/],
    ['a column is misspelt', { invariants: { it: oneRowPerKey('bills', 'ky') } }, /checker.*has no "ky"/],
    ['no queue is read', { invariants: { it: ({ jobs }) => jobs.length === 0 } }, /harness.*pgBossProbe/],
    ['no cache is read', { invariants: { it: ({ cache }) => cache.length === 0 } }, /harness.*redisProbe/],
    ['an invariant gives nothing', { invariants: { it: nothing } }, /checker.*gave undefined/],
    ['an invariant gives empty text', { invariants: { it: () => '' } }, /checker.*gave ""/],
    ['an invariant throws', { invariants: { it: () => JSON.parse('') } }, /checker.*did not finish/],
    ['the fixture is broken', { invariants: { it: () => false } }, /harness.*does not hold/],
  ])('when %s', async (_, options, reason) => {
    expect(findingsIn(await runStep(options as never, nothing))).toEqual([
      'unverified',
      expect.stringMatching(reason),
    ]);
  });

  test.each([
    ['no step runs', async () => {}, /ran no step/],
    ['a step is not awaited', async ({ step }) => void step('a', () => new Promise(nothing)), /Await it/],
    ['steps are nested', ({ step }) => step('a', () => step('b', nothing)), /began inside "a"/],
    ['a fault never lands', (flow) => flow.step('a', () => flow.failNextCommit('receipts')), /never landed/],
    ['a fault has no table', (flow) => flow.step('a', () => flow.failNextCommit('none')), /does not exist/],
  ])('when %s', async (_, script, reason) => {
    expect(findingsIn(await run({}, script))).toEqual(['unverified', expect.stringMatching(reason)]);
  });

  serverTest('when row-level security hides rows', async () => {
    await database.query(`grant usage on schema statewall to ${reader}`);
    await database.query(`grant select on all tables in schema public, statewall to ${reader}`);
    await database.query('select statewall.switch_row_security()');
    const pool = poolFor(loggedInAs(reader, database));
    const query = async (text, values) => (await pool.query(text, values)).rows;
    const report = await runStep(
      { database: { query, client: createClient({ db: pool, machines: [bill] }) } },
      nothing,
    );
    expect(findingsIn(report)).toEqual([
      'unverified',
      expect.stringMatching(/hides rows of statewall.history/),
    ]);
  });
});

test('failNextCommit fails one transaction at its commit, and leaves nothing behind', async () => {
  const report = await runStep({}, async ({ failNextCommit }) => {
    await failNextCommit('bills');
    let result: unknown;
    const commit = database.db.transaction().execute(async (tx) => {
      result = await database.client.transition(bill, 1, 'pay', { tx });
    });
    await expect(commit).rejects.toThrow('failNextCommit');
    expect(result).toMatchObject({ ok: true });
    expect(await pay()).toMatchObject({ ok: true, changed: true });
  });
  expect(findingsIn(report)).toEqual(['passed']);
  expect(report.timeline.map(({ text }) => text)).toContain('seen: a commit that wrote bills failed');
  expect(await database.query("select from pg_namespace where nspname like 'statewall_fault%'")).toEqual([]);
});

test('logs are read at the end, and reach the report file', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'statewall-report-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const lines: string[] = [];
  await runStep({ reports: folder }, ({ attach }) => {
    attach('app.log', () => lines.join());
    attach('page.png', () => Promise.reject(new Error('The browser has closed.')));
    lines.push('the last line');
    throw new Error('It broke.');
  });
  const [page, json] = readdirSync(folder).sort();
  expect(page).toMatch(/^billing-\w+\.html$/);
  expect(JSON.parse(readFileSync(join(folder, json), 'utf8')).reports[0].attachments).toEqual([
    { name: 'app.log', text: 'the last line' },
    { name: 'page.png (missing)', text: 'The browser has closed.' },
  ]);
});

test.extend(needsChromium)('each step can have a Playwright trace, also one that fails', async () => {
  const page = await newPage();
  const { attachments } = await run({}, async ({ step, trace }) => {
    await step('open', () => trace(page.context()).then(() => page.setContent('<h1>Bills</h1>')));
    await step('fail', () => trace(page.context()).then(() => Promise.reject(new Error('It broke.'))));
  });
  expect(attachments.map(({ name }) => name)).toEqual(['open.trace.zip', 'fail.trace.zip']);
  for (const { body } of attachments)
    expect(Buffer.from(body).toString('latin1')).toMatch(/^PK.*trace\.trace/s);
});

test("on PGlite, it reads a machine's table off the search path, and tables named as Statewall's are", async () => {
  const note = defineMachine({
    name: 'note',
    table: 'Back Office.Notes',
    initial: 'new',
    create: { emit: 'note.made' },
    states: { new: {}, read: { final: true } },
    events: { open: { from: 'new', to: 'read' } },
  });
  const schema = 'Our Wall';
  const own = await freshDatabase({
    url: undefined,
    machines: [note],
    schema,
    setup: `create schema "Back Office"; create table "Back Office"."Notes" (id int primary key, status text);
      create table outbox (line text); create table history (line text)`,
  });
  const { differences } = await runWorkflow({ name: 'Notes', database: { ...own, schema } }, (flow) =>
    flow.step('write', async () => {
      await flow.failNextCommit('outbox');
      await expect(own.query("insert into outbox values ('lost')")).rejects.toThrow('failNextCommit');
      await own.query("insert into outbox values ('kept')");
      await own.client.create(note, { id: 1 });
    }),
  );
  expect(differences.map(({ table }) => table).sort()).toEqual([
    '"Back Office"."Notes"',
    '(history)',
    '(outbox)',
    'outbox',
  ]);
});
