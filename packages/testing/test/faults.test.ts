import { once } from 'node:events';
import { createServer } from 'node:http';
import postgres from 'postgres';
import { defineMachine } from 'statewall';
import { checkClaim, faults, models, testDatabase } from 'statewall/testing';
import 'statewall/testing/vitest';
import { expect } from 'vitest';
import { serverUrl, serverTest as test } from '../../../test/support/database.js';
import { insert, payments, payOnce } from './payments.js';

const { direct, paidOnce } = payments();

/** The fault must land on both, and break only the first. */
async function tellsApart(broken, sound, rule: string, evidence: RegExp) {
  const reports = [await checkClaim(broken, { allow: ['failed'], trials: 9 }), await checkClaim(sound)];
  await expect(reports[0]).toFailOn(rule);
  expect(reports[0].reproducible).toBe(true);
  for (const { faults } of reports) expect(faults[0].evidence.at(-1)).toMatch(evidence);
}

const under = (fault, pay, overrides = {}) => paidOnce(pay, { faults: [fault], ...overrides });

test('a lost reply from an HTTP service', async () => {
  const served = (pay) =>
    under(faults.lostReply(), pay, {
      async workload(run) {
        // The service's own connection is not the run's, so only its HTTP reply can be lost.
        const server = createServer(async (_request, response) => {
          response.writeHead((await pay(direct)) ? 200 : 409, { connection: 'close' }).end();
        });
        await once(server.listen(0, '127.0.0.1'), 'listening');
        run.defer(() => server.close());
        const url = await run.proxy(`http://127.0.0.1:${server.address().port}`);
        await run.call({ type: 'apply', key: 'b1' }, () =>
          fetch(`${url}/pay`, { method: 'POST', body: 'b1' }),
        );
      },
    });
  await tellsApart(served(insert), served(payOnce), 'at_most_once', /dropped the reply to: POST \/pay/);
});

test('a lost reply to a driver that prepares in two steps, after a long result', async () => {
  const pay = async (run) => {
    const sql = postgres(run.url, { max: 1, fetch_types: false });
    run.defer(() => sql.end({ timeout: 0 }));
    await sql`select repeat('Z', ${300_000}::integer)`;
    await sql`insert into payments values (${'b1'})`;
  };
  await expect(checkClaim(paidOnce(pay))).toFailOn('at_most_once');
});

const swallowing = async (run) => {
  await run.db
    .transaction()
    .execute((tx) => tx.insertInto('payments').values({ bill: 'b1' }).execute())
    .catch(() => {});
};

test('a connection that is cut before the commit', async () => {
  const fault = faults.cutBeforeCommit();
  await tellsApart(
    under(fault, swallowing),
    under(fault, payOnce),
    'no_lost_acknowledgement',
    /never got: (commit|with)/,
  );
});

test('a killed backend', async () => {
  const fault = faults.killedBackend();
  await tellsApart(
    under(fault, swallowing),
    under(fault, payOnce),
    'no_lost_acknowledgement',
    /backend \d+ was terminated/,
  );
});

test('a killed worker', async () => {
  const working = (script: string, until?: string) =>
    under(faults.killedWorker(), undefined, {
      model: models.queue(
        "select bill as key from payments union all select id from bills where state = 'queued'",
      ),
      async workload({ call, query, exec }) {
        const program = `const db = new (require('pg').Client)(process.env.DATABASE_URL);
          db.connect().then(async () => { ${script} })`;
        await call({ type: 'enqueue', key: 'b1' }, () => query("update bills set state = 'queued'"));
        await call({ type: 'work', key: 'bills' }, () => exec(process.execPath, ['-e', program], { until }));
      },
    });
  const take = "update bills set state = 'taken' where state = 'queued' returning id";
  await tellsApart(
    working(`for (const { id } of (await db.query("${take}")).rows) await db.query('insert into payments values ($1)', [id]);
      await db.end();`),
    working(
      `await db.query("with job as (${take}) insert into payments table job")`,
      'select exists (table payments)',
    ),
    'no_lost_acknowledgement',
    /process \d+ died of SIGKILL/,
  );
});

test('a duplicate delivery', async () => {
  const fault = faults.duplicateDelivery();
  await tellsApart(under(fault, insert), under(fault, payOnce), 'at_most_once', /delivered again/);
});

test('a race', async () => {
  const checkThenInsert = async (run) => (await run.query('table payments')).length === 0 && insert(run);
  const fault = faults.race();
  await tellsApart(
    under(fault, checkThenInsert),
    under(fault, payOnce),
    'at_most_once',
    /\d+ and \d+ waited together/,
  );
});

test('a stale replay after a human edit', async () => {
  const syncing = (condition: string) =>
    under(
      faults.staleReplay(({ call, query }, key) =>
        call({ type: 'write', key, value: 'edited', human: true }, () =>
          query("update bills set note = 'edited'"),
        ),
      ),
      undefined,
      {
        model: models.register('select id as key, note as value from bills'),
        async workload({ call, query }) {
          await call({ type: 'write', key: 'b1', value: 'synced' }, () =>
            query(`update bills set note = 'synced' where ${condition}`),
          );
          await call(
            { type: 'read', key: 'b1' },
            async () => (await query('select note from bills'))[0].note,
          );
        },
      },
    );
  await tellsApart(syncing('true'), syncing("note = 'first'"), 'human_edit_wins', /changed 1 row, and then/);
});

test('an agent that is resumed after a rejection', async () => {
  const fault = faults.resumedAgent(({ call, query }, key) =>
    call({ type: 'cancel', key, caller: 'reviewer' }, () => query("update bills set state = 'rejected'")),
  );
  const agent = (pay) => async (run) => {
    const [seen] = await run.query('table bills');
    await run.pause('b1');
    return seen.state === 'open' && pay(run);
  };
  await tellsApart(under(fault, agent(insert)), under(fault, agent(payOnce)), 'cancel_holds', /was resumed/);
});

test('a holder that is paused past its lease', async () => {
  const job = defineMachine({
    name: 'job',
    table: 'jobs',
    initial: 'open',
    states: { open: {} },
    events: { note: { from: 'open', to: 'open', set: (_eb, { actor }) => ({ noted_by: actor.id }) } },
  });
  const setup =
    "create table jobs (id int primary key, status text, noted_by text); insert into jobs values (1, 'open')";
  const acquire = ({ call, client }, caller: string) =>
    call({ type: 'acquire', key: 1, caller }, () =>
      client.acquireLease(job, 1, { owner: caller, duration: '30s' }),
    );
  const holding = (write) =>
    under(
      faults.pausedHolder(async (run) => {
        await run.clock.advance('31s');
        await acquire(run, 'second');
      }),
      undefined,
      {
        database: () => testDatabase({ url: serverUrl, setup, machines: [job] }),
        model: models.lock('select id as key, noted_by as value from jobs where noted_by is not null', {
          lease: '30s',
        }),
        async workload(run) {
          const { token } = await acquire(run, 'first');
          await run.pause(1);
          await run.call({ type: 'write', key: 1, value: 'first', caller: 'first' }, () => write(run, token));
        },
      },
    );
  await tellsApart(
    holding(({ query }) => query("update jobs set noted_by = 'first'")),
    holding(({ client }, lease) =>
      client.transition(job, 1, 'note', { lease, actor: { type: 'user', id: 'first' } }),
    ),
    'only_the_holder_writes',
    /second acquired 1 3\d{4} ms after first/,
  );
});

test('a race behind an earlier write', async () => {
  const audited = async (run) => {
    await run.query("insert into bills values (gen_random_uuid(), 'audit')");
    return payOnce(run);
  };
  const { faults: tried } = await checkClaim(under(faults.race(), audited));
  expect(tried[0].evidence).toContainEqual(expect.stringMatching(/waited together to write payments$/));
});
