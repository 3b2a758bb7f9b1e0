import { type Report, ReportError } from 'statewall/testing';
import 'statewall/testing/vitest';
import { expect, test } from 'vitest';

const passed: Report = {
  title: 'T',
  verdict: 'passed',
  facts: {},
  findings: [],
  timeline: [],
  differences: [],
  attachments: [],
};
const ending = (verdict, blame) =>
  Promise.reject(
    new ReportError({ ...passed, verdict, findings: [{ name: 'once', message: 'Twice.', blame }] }),
  );

test('an unverified run has neither passed nor failed on a rule', async () => {
  await expect(Promise.resolve(passed)).toPass();
  await expect(ending('failed', 'system')).toFailOn('once');
  await expect(ending('failed', 'system')).not.toFailOn('other');
  await expect(expect(ending('unverified', 'harness')).not.toFailOn('once')).rejects.toThrow('shows nothing');
  await expect(expect(ending('unverified', 'harness')).toPass()).rejects.toThrow(
    'once: Twice. (blame: harness)',
  );
  await expect(expect(Promise.reject(new Error('A bug.'))).not.toPass()).rejects.toThrow('A bug.');
});

test("a call's result is applied or rejected", () => {
  const applied = { ok: true, changed: true, replayed: false, to: 'paid' };
  const rejected = { ok: false, code: 'leased', message: 'It is held.' };
  expect(applied).toBeApplied('paid');
  expect(applied).not.toBeApplied('open');
  expect({ ...applied, replayed: true }).not.toBeApplied();
  expect(applied).not.toBeRejected();
  expect(rejected).toBeRejected('leased');
  expect(rejected).not.toBeRejected('forbidden');
  expect(() => expect(rejected).toBeApplied()).toThrow('It is held.');
  expect(() => expect(Promise.resolve(rejected)).not.toBeRejected()).toThrow('await');
});
