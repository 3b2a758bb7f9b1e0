import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { defineMachine } from 'statewall';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { needsChromium, sharedBrowser } from '../../../test/support/browser.js';
import { bin, root, userProject } from '../../../test/support/cli.js';
import { freshDatabase, serverTest } from '../../../test/support/database.js';
import { withTriggersOff } from '../../../test/support/tamper.js';
import { claim, claimsTable, lifecycle, markup } from './machines.js';
import { argument, claims, consoleOver, reviewer } from './support.js';

// Chromium and the command start slowly on a busy machine.
vi.setConfig({ testTimeout: 180_000 });

const newPage = sharedBrowser();
const pageTest = test.extend(needsChromium);
const shownArgument = argument.replace('\u202e', '\\u{202e}');

async function open(url: string) {
  const page = await newPage();
  const link = (name: string | RegExp) => page.getByRole('link', { name }).first();
  const region = (name: string) => page.getByRole('region', { name });
  const shows = (text: string, within = page.getByRole('main')) =>
    expect.poll(() => within.textContent(), { timeout: 20_000 }).toContain(text);
  const hosts = new Set<string>();
  page.on('request', (request) => hosts.add(new URL(request.url()).host));
  await page.goto(url);
  return { page, link, region, shows, hosts };
}

serverTest.extend(needsChromium)('a reviewer follows a rejection to its entity, and approves', async () => {
  const { database, statuses } = await claims();
  const { folder } = userProject({
    'statewall.config.ts': `import { claim } from ${JSON.stringify(join(root, 'packages/console/test/machines.ts'))};
      export default { machines: [claim] };`,
  });
  const command = ['console', '--url', database.url, '--reviewer', 'user:u_17', '--port', '0'];
  const child = spawn(process.execPath, [bin, ...command], { cwd: folder });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [line] = await once(createInterface(child.stdout), 'line');
  const url = new URL(line.replace('The console is at ', ''));

  const { page, link, region, shows, hosts } = await open(url.href);
  await link('Rejections').click();
  await page.getByLabel('Code').selectOption('precondition_failed');
  await link('claim 3').waitFor({ state: 'detached' });
  expect(page.url()).toBe(`${url.origin}/rejections?code=precondition_failed`);
  await link('claim 1').click();
  await page.reload();
  await shows('It has no amount.', region('What it can do now'));
  await shows(shownArgument, page.locator('.timeline [aria-current]'));
  await shows('open', page.locator('svg .current'));

  await link('Approvals').click();
  await link('accept claim 2').click();
  await shows(shownArgument, region('Proposal'));
  await page.getByLabel('Reason').fill('The invoice is attached.');
  await page.getByRole('button', { name: 'Approve' }).click();
  await shows('The change was applied.');

  expect(await statuses()).toEqual(['approved', 'waiting']);
  expect(await database.query('select status, note from claims where id = 2')).toEqual([
    { status: markup, note: argument },
  ]);
  expect((await database.client.history(claim, 2)).at(-1)).toMatchObject({
    actor: { id: 'bot' },
    context: { approval: { by: reviewer, reason: 'The invoice is attached.' } },
  });

  await link(/^claim$/).click();
  await shows(`${markup}1`, region('Lifecycle'));
  await shows('accept 1', region('Lifecycle'));
  await shows(markup, region('Latest activity'));
  expect(await page.locator('main img, main script').count()).toBe(0);
  expect([...hosts]).toEqual([url.host]);

  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
  await link('Rejections').click();
  await shows('The console does not answer.');
});

pageTest('a request is denied by keyboard, and one whose row has changed is not approved', async () => {
  const { database, requests } = await claims();
  const { url, origin } = await consoleOver(database, { reviewer });
  const { page, link, region, shows } = await open(url);
  async function tabTo(target) {
    await target.waitFor();
    for (let presses = 0; !(await target.evaluate((node) => node.matches(':focus'))); presses++) {
      expect(presses).toBeLessThan(10);
      await page.keyboard.press('Tab');
    }
  }
  for (const name of ['Approvals', 'accept claim 2']) {
    await tabTo(link(name));
    await page.keyboard.press('Enter');
  }
  await tabTo(page.getByLabel('Reason'));
  await page.keyboard.type('Too much.');
  await tabTo(page.getByRole('button', { name: 'Deny' }));
  await page.keyboard.press('Enter');
  await shows('Denied', region('Decision'));

  await page.goto(`${origin}/approval?id=${requests[1].id}`);
  await shows('Unchanged since the request');
  await database.query('update claims set amount = 70000 where id = 3');
  await page.getByRole('button', { name: 'Approve' }).click();
  await shows('amount700070000 changed', region('The row'));
  await expect.poll(() => link('Approvals').innerText()).toBe('Approvals');
  expect(await database.client.approvals({ status: 'all' })).toMatchObject([
    { status: 'denied', reason: 'Too much.', decidedBy: reviewer, current: { status: 'open' } },
    { status: 'stale', current: { status: 'open' } },
  ]);
});

pageTest('a read-only console leads from a finding to its write, and shows drift', async () => {
  const { database, requests } = await claims();
  await database.query("update claims set status = 'lapsed' where id = 1");
  await withTriggersOff(database, "update claims set status = 'paid' where id = 1");
  await database.client.scan(claim, { quarantine: true });
  await database.query('alter table claims disable trigger user');
  const { url, origin } = await consoleOver(database);
  const { page, link, region, shows } = await open(url);
  await shows('disabled', page.getByRole('alert'));

  for (const list of ['Scan findings', 'Quarantine']) {
    await link(list).click();
    await shows('Unrecorded, after lapse');
    await link(/^Entry/).click();
    await shows('open → lapsed bypass', page.locator('.timeline [aria-current]'));
    await shows('Not recorded lapsed → paid', region('Timeline'));
  }

  await page.goto(`${origin}/bypasses?actor=nobody`);
  await shows('No bypasses match');
  await link('Clear').click();
  await shows('claim 1');

  await page.goto(`${origin}/approval?id=${requests[0].id}`);
  await shows('This console is read-only');
  expect(await page.getByRole('button').count()).toBe(0);
});

pageTest('a diagram of 30 states opens legibly, with each count beside its own event', async () => {
  const { machine } = lifecycle('ironic_provision_state');
  const database = await freshDatabase({
    machines: [machine],
    setup: `create table ${machine.table} (id integer primary key, status text not null)`,
  });
  await database.client.create(machine, { id: 1 });
  // "clean" and "provide" share an arrow, and "clean" stands first.
  for (const event of ['manage', 'done', 'provide', 'manage', 'provide'])
    await database.client.transitionOrThrow(machine, 1, event);
  const { url, origin } = await consoleOver(database);
  const { page, shows } = await open(url);
  const shared = page.locator('.arrow', { hasText: /clean.*provide/ }).locator('text');
  const smallestText = () =>
    page
      .locator('.diagram text')
      .evaluateAll((texts) =>
        Math.min(
          ...texts.map((text) => Number.parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a),
        ),
      );

  await page.goto(`${origin}/machine?machine=${machine.name}`);
  await expect.poll(() => shared.allTextContents(), { timeout: 20_000 }).toEqual(['clean', 'provide 2']);
  expect(await smallestText()).toBeGreaterThan(11);
  await shows('Scroll to see all 30 states');
  await page.getByRole('button', { name: 'Fit to width' }).click();
  expect(await page.locator('.diagram').evaluate((frame) => frame.scrollWidth - frame.clientWidth)).toBe(0);

  await page.goto(`${origin}/entity?machine=${machine.name}&id=1`);
  await expect.poll(() => shared.allTextContents(), { timeout: 20_000 }).toEqual(['clean', 'provide ×2']);
  const [frame, now] = [
    await page.locator('.diagram').boundingBox(),
    await page.locator('.current').boundingBox(),
  ];
  expect(now.x).toBeGreaterThan(frame.x);
  expect(now.x + now.width).toBeLessThan(frame.x + frame.width);
});

pageTest("a request's expected change is the one that approving it makes", async () => {
  const whole = { message: 'It is a part.', check: (eb, { input }) => eb('amount', '=', input.amount) };
  const payable = defineMachine({
    name: 'claim',
    table: 'claims',
    initial: 'open',
    states: { open: {}, paid: {}, part_paid: {} },
    events: {
      pay: {
        from: 'open',
        branches: [{ to: 'paid', when: { whole } }, { to: 'part_paid' }],
        input: z.object({ amount: z.int() }),
        redact: ['amount'],
        approval: { by: ['user'] },
      },
    },
  });
  const database = await freshDatabase({ machines: [payable], setup: claimsTable });
  const { client } = database;
  const { url, origin } = await consoleOver(database, { reviewer });
  const { page, region, shows } = await open(url);
  async function openRequest(id: number, amount: number) {
    await client.create(payable, { id, amount: 100 });
    const actor = { type: 'agent', id: 'bot' };
    const { approvalId } = await client.transition(payable, id, 'pay', { input: { amount }, actor });
    await page.goto(`${origin}/approval?id=${approvalId}`);
  }

  await openRequest(1, 40);
  await shows('Expected changeopen → part_paid', region('Proposal'));
  await page.getByRole('button', { name: 'Approve' }).click();
  await shows('The change was applied.');
  expect(await database.query('select status from claims')).toEqual([{ status: 'part_paid' }]);

  await openRequest(2, 100);
  await shows('Expected changeopen → paid', region('Proposal'));
  await client.quarantine(payable, 2, { actor: reviewer, reason: 'Under review.' });
  await page.reload();
  await shows('None. It would be rejected now', region('Proposal'));
});
