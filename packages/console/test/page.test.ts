import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test, vi } from 'vitest';
import { needsChromium, sharedBrowser } from '../../../test/support/browser.js';
import { bin, root, userProject } from '../../../test/support/cli.js';
import { serverTest } from '../../../test/support/database.js';
import { withTriggersOff } from '../../../test/support/tamper.js';
import { claim, markup } from './machines.js';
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
