import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkClaim, faults, models, testDatabase } from 'statewall/testing';
import 'statewall/testing/vitest';
import { afterAll, expect } from 'vitest';
import { serverTest as test } from '../../../test/support/database.js';
import { insert, payments, payOnce } from './payments.js';

const { direct, paidOnce } = payments();

const folder = mkdtempSync(join(tmpdir(), 'claims-'));
afterAll(() => rmSync(folder, { recursive: true }));

const idle = async () => {};
const nobodyHome = `postgresql://postgres@localhost/postgres?host=${folder}`;
const withoutServer = async () => ({ ...(await paidOnce(payOnce).database()), url: undefined });

test.for([
  ['a worker that never starts', { faults: [faults.killedWorker()] }, 'harness', 'did not land'],
  ['an edit that changes nothing', { faults: [faults.staleReplay(idle)] }, 'harness', 'did not land'],
  ['an agent that never pauses', { faults: [faults.resumedAgent(idle)] }, 'harness', 'run.pause'],
  ['a claim with no fault', { faults: [] }, 'harness', 'no fault'],
  ['a check that gives a number', { check: () => 0 }, 'checker', 'gave 0'],
  [
    'a duplicate that only throws',
    {
      faults: [faults.duplicateDelivery()],
      workload: (run) =>
        run.call(
          { type: 'apply', key: 'b1' },
          async () => (await payOnce(run)) || Promise.reject(new Error('Used up.')),
        ),
    },
    'harness',
    'did not land',
  ],
  ['a workload with no call', { workload: idle }, 'harness', 'No run.call()'],
  [
    'a workload that throws',
    { workload: ({ query }) => query('table nothing') },
    'harness',
    'does not exist',
  ],
  [
    'a call of another model',
    { model: models.log('select 1 as key where false') },
    'harness',
    'no call of the type',
  ],
  ['a model that cannot read', { model: models.ledger('table nothing') }, 'checker', 'does not exist'],
  ['a model with no key', { model: models.ledger('table payments') }, 'checker', 'named "key"'],
  ['a model with other keys', { model: models.ledger('select 7 as key from payments') }, 'checker', '"7"'],
  ['a check that breaks', { check: ({ query }) => query('table nothing') }, 'checker', 'does not exist'],
  ['a server that is down', { database: () => testDatabase({ url: nobodyHome }) }, 'environment', 'ENOENT'],
  ['a database with no server', { database: withoutServer }, 'environment', 'needs a Postgres server'],
])('%s is unverified, and fails the test', async ([, overrides, blame, message]) => {
  await expect(checkClaim(paidOnce(payOnce, overrides))).rejects.toHaveProperty(
    'report',
    expect.objectContaining({
      verdict: 'unverified',
      findings: [expect.objectContaining({ blame, message: expect.stringContaining(message) })],
    }),
  );
});

test('a handler that goes around the proxy is unverified', async () => {
  const report = await checkClaim(
    paidOnce(() => insert(direct)),
    { allow: ['unverified'] },
  );
  expect(report).toMatchObject({ verdict: 'unverified', faults: [{ name: 'lost reply', evidence: [] }] });
});

test('a timeout and a 5xx are unknown, and may have happened', async () => {
  for (const answer of [new Promise(() => {}), new Response(null, { status: 502 })]) {
    const claim = paidOnce(() => answer, {
      timeout: '10ms',
      async workload(run) {
        await run.call({ type: 'apply', key: 'b1' }, () => answer);
        await insert(run);
      },
    });
    expect(await checkClaim(claim, { allow: ['unverified'] })).toMatchObject({
      history: [{ outcome: 'unknown' }],
      findings: [{ blame: 'harness' }],
    });
  }
});

test('a delivery that timed out is waited for, since it may still take effect', async () => {
  let payments = [];
  const claim = paidOnce(undefined, {
    timeout: '20ms',
    model: models.ledger(async () => payments),
    faults: [faults.duplicateDelivery()],
    async workload({ call }) {
      payments = [];
      const pay = () => payments.push({ key: 'b1' });
      let wake: (() => void) | undefined;
      const stalled = () =>
        new Promise<void>((resolve) => {
          wake = resolve;
        }).then(pay);
      await call({ type: 'apply', key: 'b1' }, () =>
        payments.length === 0 ? pay() : wake ? true : stalled(),
      );
      if (wake) setTimeout(wake);
    },
  });
  const report = await checkClaim(claim, { allow: ['failed'] });
  expect(report.history.map(({ outcome }) => outcome)).toEqual(['ok', 'unknown', 'ok']);
  await expect(report).toFailOn('at_most_once');
});

test("a failure that does not come back still fails, as does the user's own check", async () => {
  let runs = 0;
  const report = await checkClaim(paidOnce(payOnce, { check: () => expect(++runs).not.toBe(2) }), {
    allow: ['failed'],
  });
  await expect(report).toFailOn('check');
  expect(report.reproducible).toBe(false);
});

test('calls that overlap are struck one at a time, where the seed says', async () => {
  const claim = paidOnce(undefined, {
    workload: ({ call, query }) =>
      Promise.all(
        [1, 2, 3, 4, 5, 6].map((key) =>
          call({ type: 'apply', key }, () => query('insert into payments values ($1)', [key])),
        ),
      ),
  });
  const struck = async (seed: number) => {
    const { findings, faults } = await checkClaim(claim, { seed, allow: ['failed'] });
    const [, key] = /apply (\d).* 1 row committed/.exec(faults[0].evidence[0]);
    expect(findings).toMatchObject([{ message: `The key ${key} took effect 2 times.` }]);
    return key;
  };
  const first = await struck(1);
  expect(await struck(1)).toBe(first);
  expect(await struck(2)).not.toBe(first);
});

test('a saved failure fails until the code is fixed, and then passes', async () => {
  const reports = join(folder, 'reports');
  const inTwoCommits = async (run) => {
    await run.query("update bills set note = 'paying'");
    return insert(run);
  };
  const both = { faults: [faults.cutBeforeCommit(), faults.lostReply()] };
  await expect(checkClaim(paidOnce(inTwoCommits, both), { reports, seed: 5 })).toFailOn('at_most_once');
  const files = readdirSync(reports).sort();
  expect(files.map((name) => name.replace(/^a-bill-is-paid-once-\w{6}/, ''))).toEqual([
    '.html',
    '.json',
    '.run.json',
  ]);

  const replay = join(folder, 'kept.run.json');
  const edited = readFileSync(join(reports, files[2]), 'utf8').replace('A bill', ' A\u00a0bill');
  writeFileSync(replay, `\ufeff${edited.replace('{', '{ "ticket": 7,').replaceAll('\n', '\r\n')}`);
  await expect(checkClaim(paidOnce(inTwoCommits, both), { replay })).toFailOn('at_most_once');
  expect(await checkClaim(paidOnce(payOnce, both), { replay })).toMatchObject({
    seed: 5,
    faults: [{ name: 'lost reply', evidence: [expect.any(String)] }],
  });

  const first =
    (key) =>
    ({ call, query }) =>
      call({ type: 'apply', key }, () =>
        query('insert into payments select $1::text except table payments', [key]),
      );
  const moved = { workload: (run) => first('b0')(run).then(() => paidOnce(insert).workload(run)) };
  await expect(checkClaim(paidOnce(undefined, moved), { replay })).toFailOn('at_most_once');
  await expect(checkClaim(paidOnce(undefined, { workload: first('b0') }), { replay })).rejects.toThrow(
    'no place like the saved',
  );

  await expect(checkClaim(paidOnce(payOnce, { faults: [] }), { replay })).rejects.toThrow(
    'no longer has the fault',
  );
  await expect(checkClaim(paidOnce(payOnce, { promise: 'Other' }), { replay })).rejects.toThrow(
    'It is a run of',
  );
  await expect(checkClaim(paidOnce(payOnce), { replay: join(reports, files[1]) })).rejects.toThrow(
    'not a saved run',
  );
  writeFileSync(replay, '{"format": 2}');
  await expect(checkClaim(paidOnce(payOnce), { replay })).rejects.toThrow('Upgrade Statewall');
});

test('a claim that is not whole is refused', async () => {
  expect(() => paidOnce(payOnce, { checks: idle })).toThrow('checks is not an option');
  expect(() => paidOnce(payOnce, { owner: '' })).toThrow('needs its owner');
  expect(() => paidOnce(payOnce, { faults: [faults.race] })).toThrow('faults.lostReply()');
  expect(() => paidOnce(payOnce, { faults: [faults.race(), faults.race()] })).toThrow('"race" twice');
  await expect(checkClaim(paidOnce(payOnce), { trials: Number.NaN })).rejects.toThrow('trials must be');
});

test.for([[false], ['Wrong.'], [['Wrong.']]])('a check that gives %j fails', async ([answer]) => {
  await expect(checkClaim(paidOnce(payOnce, { check: () => answer }))).toFailOn('check');
});

test('a report says how many places were struck', async () => {
  const workload = ({ call, query }) =>
    Promise.all(
      ['1', '2', '3', '4'].map((key) =>
        call({ type: 'apply', key }, () =>
          query('insert into payments select $1::text except table payments', [key]),
        ),
      ),
    );
  const claim = paidOnce(undefined, { workload, faults: [faults.duplicateDelivery()] });
  const fact = async (options) => (await checkClaim(claim, options)).facts['Fault "duplicate delivery"'];
  expect(await fact({})).toContain('4 of 4 places');
  expect(await fact({ trials: 1 })).toContain('1 of 4 places');
});
