import { checkClaim } from 'statewall/testing';
import 'statewall/testing/vitest';
import { expect } from 'vitest';
import { serverTest, serverUrl } from '../../test/support/database.js';
import { approvedAtMostOnce, naiveHandler, statewallHandler } from './claim.js';

const lostReply = {
  name: 'lost reply',
  evidence: [expect.stringMatching(/committed \(invoices, payment_orders.*dropped the reply/)],
};

serverTest('the naive handler approves twice when a reply is lost', async () => {
  const report = await checkClaim(approvedAtMostOnce(serverUrl, naiveHandler), { allow: ['failed'] });
  await expect(report).toFailOn('at_most_once');
  expect(report).toMatchObject({ reproducible: true, faults: [lostReply] });
  expect(report.history.map(({ outcome }) => outcome)).toEqual(['unknown', 'ok']);
  expect(report.differences.filter(({ table }) => table === 'payment_orders')).toHaveLength(2);
});

serverTest('with Statewall, an invoice is approved at most once', async () => {
  const report = await checkClaim(approvedAtMostOnce(serverUrl, statewallHandler));
  expect(report.faults[0]).toEqual(lostReply);
  expect(report.faults.map(({ evidence }) => evidence.length)).toEqual([1, 1, 1, 1, 3]);
  expect(report.history.map(({ outcome }) => outcome)).toEqual(['unknown', 'ok']);
  expect(report.differences.filter(({ table }) => table === 'payment_orders')).toHaveLength(1);
});

serverTest("the naive handler's saved failure is a permanent test", async () => {
  const replay = new URL('lost-reply.run.json', import.meta.url);
  await expect(checkClaim(approvedAtMostOnce(serverUrl, naiveHandler), { replay })).toFailOn('at_most_once');
  const { faults } = await checkClaim(approvedAtMostOnce(serverUrl, statewallHandler), { replay });
  expect(faults).toEqual([lostReply]);
});
