import { oneRowPerKey, repeatedWebhookChangesNothing } from 'statewall/testing';
import { expect, test } from 'vitest';
import { billing, findingsIn } from './support.js';

const { run, runStep, pay, addReceipt, startWorker } = billing();
const invariants = { repeat: repeatedWebhookChangesNothing() };

test('events come twice, out of order and late, and one that is refused comes again after the others', async () => {
  const received: string[] = [];
  const webhook = (event: string) =>
    received.push(event) > 0 && (event !== 'second' || received.includes('first'));
  const report = await run({ webhook }, async ({ step, webhooks }) => {
    await step('send', async () => {
      webhooks.late('late');
      await webhooks.outOfOrder('first', 'second');
      await webhooks.release();
      webhooks.late('latest');
      await webhooks.twice('double');
    });
  });
  expect(findingsIn(report)).toEqual(['passed']);
  expect(received).toEqual(['second', 'first', 'second', 'late', 'double', 'double', 'latest']);
});

test.each([
  ['a response', () => new Response(null, { status: 503 }), /^failed.*in 3 tries. The answer was 503/],
  ["Playwright's response", () => ({ ok: () => false, status: () => 409 }), /^failed.*The answer was 409/],
  ['an error', () => Promise.reject(new Error('Refused.')), /^failed.*in 3 tries. Refused/],
  ['an answer with no ok', () => ({ statusCode: 500 }), /^unverified.*must give a boolean/],
  ['no answer', () => {}, /^unverified.*must give a boolean/],
  ['no sender', undefined, /^unverified.*Give the workflow webhook/],
])('%s is no acknowledgement', async (_, webhook, reason) => {
  const report = await runStep({ webhook: webhook as never }, ({ webhooks }) => webhooks.deliver('paid'));
  expect(findingsIn(report).join(' ')).toMatch(reason);
});

test('a repeat is not blamed for the work of the first delivery, nor for its logged rejection', async () => {
  const mails: object[] = [];
  startWorker(({ id }) => mails.push({ id }));
  const options = { invariants, probes: { mails: () => mails }, webhook: () => pay().then(() => true) };
  const report = await runStep<string>(options, ({ webhooks }) => webhooks.twice('paid'));
  expect(findingsIn(report)).toEqual(['passed']);
  expect(report.timeline.map(({ text }) => text)).toContainEqual(
    expect.stringContaining('rejected as illegal_transition'),
  );
});

test('a repeat that writes a row fails, unless that table is ignored', async () => {
  const webhook = () => addReceipt().then(() => true);
  const twice = ({ webhooks }) => webhooks.twice({ id: 'evt_1' });
  expect(findingsIn(await runStep({ invariants, webhook }, twice))).toEqual([
    'failed',
    'repeat (system): Repeating {"id":"evt_1"} changed receipts.',
  ]);
  const lenient = { repeat: repeatedWebhookChangesNothing({ ignore: ['receipts'] }) };
  expect(findingsIn(await runStep({ invariants: lenient, webhook }, twice))).toEqual(['passed']);
});

test('a workflow that repeats no webhook has not shown that a repeat is harmless', async () => {
  const report = await runStep<string>({ invariants, webhook: () => true }, ({ webhooks }) =>
    webhooks.deliver('a', 'b'),
  );
  expect(findingsIn(report)).toEqual(['unverified', expect.stringContaining('No webhook was repeated')]);
});

test('oneRowPerKey takes several columns, and passes over NULL', async () => {
  const keys = { key: oneRowPerKey('receipts', 'key'), both: oneRowPerKey('receipts', ['id', 'key']) };
  const report = await runStep({ invariants: keys }, () =>
    Promise.all([null, null, 'a', 'b', 'b'].map(addReceipt)),
  );
  expect(findingsIn(report)).toEqual(['failed', 'key (system): receipts has 2 rows with key="b".']);
});
