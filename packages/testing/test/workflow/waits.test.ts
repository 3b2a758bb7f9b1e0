import { Redis } from 'ioredis';
import { toPgBoss } from 'statewall/postgres';
import { nothingUndelivered, outboxBeforePublishing, pgBossProbe, redisProbe } from 'statewall/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serverTest } from '../../../../test/support/database.js';
import { PgBoss } from '../../../../test/support/peers.js';
import { freshRedis, needsRedis } from '../../../../test/support/redis.js';
import { bill, billing, findingsIn } from './support.js';

const { database, run, runStep, pay, addReceipt, startWorker } = billing();
const briefly = { timeout: '1ms' } as const;

test('a wait ends when it sees what it waits for', async () => {
  const report = await runStep({}, async ({ waitFor }) => {
    const [message] = await Promise.all([
      waitFor.message('bill.paid', { where: ({ entityId }) => entityId === '1' }),
      waitFor.state(bill, 1, 'paid'),
      waitFor.until('a receipt', ({ rows }) => rows('receipts').length === 1),
      pay().then(() => addReceipt()),
    ]);
    const [{ envelope }] = await database.query('select statewall.envelope(o) from statewall.outbox o');
    expect(message).toEqual({ ...(envelope as object), deliveredAt: null, error: null });
  });
  expect(findingsIn(report)).toEqual(['passed']);
});

test.each([
  [(waitFor) => waitFor.state(bill, 1, 'open', briefly), 'bill 1 to be open. Last seen: paid'],
  [(waitFor) => waitFor.state(bill, 9, 'paid', briefly), 'bill 9 to be paid. Last seen: no such row'],
  [(waitFor) => waitFor.message('bill.void', briefly), 'a message bill.void. Last seen: bill.paid of bill 1'],
  [
    (waitFor) => waitFor.message('bill.paid', { ...briefly, where: ({ entityId }) => entityId === '2' }),
    'a message bill.paid. Last seen: bill.paid of bill 1',
  ],
  [(waitFor) => waitFor.until('rain', () => 'sunshine', briefly), 'rain. Last seen: sunshine'],
  [
    (waitFor) => waitFor.settled(briefly),
    'everything to settle. Last seen: bill.paid of bill 1 is still in the outbox (no worker has tried it)',
  ],
])('a timeout says what it last saw (%#)', async (wait, message) => {
  const report = await runStep({}, ({ waitFor }) => pay().then(() => wait(waitFor)));
  expect(findingsIn(report)).toEqual(['failed', `timeout (system): Waited 1 ms for ${message}`]);
});

describe('settling', () => {
  test("waits for a probe's pending items, and for state that still changes", async () => {
    let reads = 0;
    const read = () => [{ busy: ++reads < 5, progress: Math.min(reads, 8) }];
    const report = await runStep(
      { probes: { work: { read, pending: ({ busy }) => busy } } },
      async ({ waitFor }) => {
        expect((await waitFor.settled()).rows('work')).toEqual([{ busy: false, progress: 8 }]);
      },
    );
    expect(findingsIn(report)).toEqual(['passed']);
    const stuck = { read: () => [{ id: 7 }], pending: () => true };
    const { findings } = await runStep({ probes: { stuck } }, ({ waitFor }) => waitFor.settled(briefly));
    expect(findings[0]?.message).toContain('stuck has {"id":7}');
  });

  test('waits for a timer that is due', async () => {
    onTestFinished(async () => void (await database.query('delete from statewall.timers')));
    await database.query("insert into statewall.timers values ('bill', '1', '1d', 'open', 'pay', now())");
    const { findings } = await runStep({}, ({ waitFor }) => waitFor.settled(briefly));
    expect(findings[0]?.message).toContain('the timer for pay of bill 1 is due');
  });

  test.each([
    [true, 'settle'],
    [false, 'The workflow ends'],
  ])(
    'is when a settled invariant is checked, against the state in which it last held (%s)',
    async (waits, name) => {
      const invariants = {
        no_receipt: { settled: true, check: ({ rows }) => rows('receipts').length === 0 },
      };
      const report = await run({ invariants }, async ({ step, waitFor }) => {
        await step('write', addReceipt);
        await step('settle', () => waits && waitFor.settled());
      });
      expect(report).toMatchObject({
        verdict: 'failed',
        facts: { 'Looked fine': name, 'State is compared with': 'the start' },
        differences: [{ table: 'receipts', change: 'added' }],
      });
    },
  );

  test('nothingUndelivered names a message that its handler refuses', async () => {
    startWorker(() => Promise.reject(new Error('The broker is down.')));
    const report = await runStep({ invariants: { delivered: nothingUndelivered() } }, async ({ waitFor }) => {
      await pay();
      await waitFor.message('bill.paid', { where: ({ error }) => error !== null });
      await waitFor.settled(briefly);
    });
    expect(findingsIn(report)[1]).toMatch(/^delivered \(system\): bill.paid of bill 1 .*The broker is down/);
  });
});

test('outboxBeforePublishing reads any broker through a probe', async () => {
  const published: { id: string }[] = [];
  startWorker(({ id }) => published.push({ id }));
  const invariants = { first: outboxBeforePublishing({ probe: 'broker', id: 'id' }) };
  const report = await run({ probes: { broker: () => published }, invariants }, async ({ step, waitFor }) => {
    await step('relayed', () => pay().then(() => waitFor.settled()));
    await step('direct', () => published.push({ id: 'mine' }));
  });
  expect(findingsIn(report)).toEqual([
    'failed',
    'first (system): {"id":"mine"} has no message in the outbox.',
  ]);
});

describe('pg-boss', () => {
  async function startBoss(schema: string) {
    const boss = await new PgBoss({
      connectionString: database.url,
      schema,
      supervise: false,
      schedule: false,
    }).start();
    onTestFinished(() => boss.stop({ graceful: false }));
    for (const queue of ['bill.paid', 'other']) await boss.createQueue(queue, { name: queue, retryLimit: 0 });
    return { boss, jobs: pgBossProbe({ schema }) };
  }

  serverTest(
    'a job is followed from the outbox to its end, and one for next week holds nothing up',
    async () => {
      const { boss, jobs } = await startBoss('boss_one');
      startWorker(toPgBoss(boss));
      const invariants = {
        first: outboxBeforePublishing({ queues: ['bill.paid'] }),
        done: nothingUndelivered(),
      };
      const report = await runStep({ jobs, invariants }, async ({ waitFor }) => {
        await boss.send('other', {}, { startAfter: 7 * 86_400 });
        await pay();
        const { id } = await waitFor.job('bill.paid', { state: 'waiting' });
        const timeoutOf = async (wait) =>
          (await runStep({ jobs }, (own) => wait(own.waitFor))).findings[0]?.message;
        expect(await timeoutOf((own) => own.settled(briefly))).toContain('has bill.paid waiting');
        await boss.fetch('bill.paid');
        expect(await timeoutOf((own) => own.job('bill.paid', briefly))).toContain(
          'Last seen: bill.paid active; other scheduled',
        );
        await boss.complete('bill.paid', id);
        expect(await waitFor.job('bill.paid')).toMatchObject({ id, data: { to: 'paid' } });
      });
      expect(findingsIn(report)).toEqual(['passed']);
    },
  );

  serverTest('a job with no message, and a job that failed, break the ready invariants', async () => {
    const { boss, jobs } = await startBoss('boss_two');
    const invariants = { first: outboxBeforePublishing(), done: nothingUndelivered() };
    const report = await runStep({ jobs, invariants }, async ({ waitFor }) => {
      const id = (await boss.send('other', {})) as string;
      await boss.fetch('other');
      await boss.fail('other', id, new Error('No such field.'));
      await waitFor.settled();
    });
    expect(findingsIn(report)).toEqual([
      'failed',
      expect.stringMatching(/^first \(system\): The job \S+ in other has no message in the outbox/),
      'done (system): A job is undone: other failed (No such field.).',
    ]);
  });
});

describe('Redis', () => {
  const redisTest = test.extend(needsRedis);

  redisTest('every type of key reads the same through node-redis and a prefixed ioredis', async () => {
    const { redis, socket } = await freshRedis();
    const prefixed = new Redis({ path: socket, keyPrefix: 'app:' });
    onTestFinished(() => prefixed.disconnect());
    const commands = [
      'set a é',
      'hset b f 1',
      'rpush c y x',
      'sadd d y x',
      'zadd e 2 m',
      'xadd f 1-1 k v',
      'set z 1',
    ];
    for (const command of commands) await redis.sendCommand(command.split(' '));
    for (const client of [redis, prefixed]) {
      expect(await redisProbe(client, { match: '[a-f]' }).read(database.query)).toEqual([
        { key: 'a', value: 'é' },
        { key: 'b', value: { f: '1' } },
        { key: 'c', value: ['y', 'x'] },
        { key: 'd', value: ['x', 'y'] },
        { key: 'e', value: { m: '2' } },
        { key: 'f', value: [['1-1', ['k', 'v']]] },
      ]);
    }
  });

  redisTest('a key counts as gone only if it was there, and the server still answers', async () => {
    const { redis } = await freshRedis();
    const outcome = async (action) => {
      await redis.set('catalog', 'old');
      return findingsIn(await runStep({ cache: redisProbe(redis) }, ({ waitFor }) => action(waitFor))).join(
        ' ',
      );
    };
    expect(
      await outcome((waitFor) => Promise.all([waitFor.cacheKeyGone('catalog'), redis.del('catalog')])),
    ).toBe('passed');
    expect(await outcome((waitFor) => waitFor.cacheKeyGone('catalog', briefly))).toMatch(
      /^failed .*Last seen: "old"/,
    );
    expect(await outcome((waitFor) => waitFor.cacheKeyGone('catalogue'))).toMatch(
      /^unverified .*Keys seen: "catalog"/,
    );
    expect(await outcome((waitFor) => redis.close().then(() => waitFor.cacheKeyGone('catalog')))).toMatch(
      /^unverified unread state \(environment\)/,
    );
  });
});

test('a wait that is caught or left behind does not pass', async () => {
  const caught = await runStep({}, ({ waitFor }) => waitFor.state(bill, 1, 'paid', briefly).catch(() => {}));
  expect(caught).toMatchObject({ verdict: 'failed', findings: [{ name: 'timeout' }] });
  const left = await runStep({}, ({ waitFor }) => void waitFor.state(bill, 1, 'paid'));
  expect(findingsIn(left)).toEqual(['unverified', expect.stringContaining('Await it')]);
});

test('a check that would examine nothing does not pass', async () => {
  const invariants = { first: outboxBeforePublishing({ queues: ['bill.payed'] }) };
  const misspelt = await runStep({ jobs: { read: () => [] }, invariants }, pay);
  expect(findingsIn(misspelt)).toEqual(['unverified', expect.stringContaining('"bill.payed"')]);
  for (const where of [undefined, { probe: 'broker', id: 'id' }]) {
    const silent = { jobs: { read: () => [] }, probes: { broker: () => [] } };
    const report = await runStep(
      { ...silent, invariants: { first: outboxBeforePublishing(where) } },
      () => {},
    );
    expect(findingsIn(report)).toEqual(['unverified', expect.stringContaining('Nothing was published')]);
  }
  const opaque = await runStep({ probes: { bank: () => [{ held: new Map() }] } }, pay);
  expect(findingsIn(opaque)).toEqual(['unverified', expect.stringContaining('a Map')]);
  await expect(runStep({ invariant: {} } as never, pay)).rejects.toThrow('invariant is not an option');
});
