import { assertState } from 'statewall';
import { expect } from 'vitest';
import { subscription, subscriptionTables } from '../../../test/fixtures/subscription.js';
import { projectOver } from '../../../test/support/cli.js';
import { freshDatabase, serverTest } from '../../../test/support/database.js';
import { findings, withTriggersOff } from '../../../test/support/tamper.js';

// The steps of docs/runbook.md.
serverTest('a handful of 40,000 subscriptions are found, set aside and repaired', async () => {
  const database = await freshDatabase({
    machines: [subscription],
    setup: `${subscriptionTables};
      insert into subscriptions (id, status, payment_id) select n, 'active', 'pay_' || n from generate_series(1, 39990) n`,
  });
  const { db, client, query } = database;
  await query('insert into subscriptions (id) select generate_series(39991, 40000)');
  const { statewall } = projectOver(database, 'subscription');

  // A check constraint holds with triggers off too, so a load that breaks one has dropped it first.
  const [rule] = await query(`select conname, pg_get_constraintdef(oid) as text from pg_constraint
    where conrelid = 'subscriptions'::regclass and contype = 'c' and pg_get_constraintdef(oid) like '%payment_id%'`);
  await withTriggersOff(
    database,
    `alter table subscriptions drop constraint "${rule.conname}"`,
    "update subscriptions set status = 'actve' where id = 17",
    'update subscriptions set status = null where id = 5000',
    'update subscriptions set payment_id = null where id = 5001',
    'update subscriptions set price = 0 where id = 9931',
    'delete from subscriptions where id = 20000',
    "update subscriptions set status = 'cancelled' where id in (39992, 39993)",
    "insert into subscriptions (id, status, payment_id) values (40001, 'active', 'pay_y')",
    `alter table subscriptions add constraint "${rule.conname}" ${rule.text} not valid`,
  );

  const nightlyJob = async () => {
    const due = await db
      .selectFrom('subscriptions')
      .selectAll()
      .where('status', '=', 'active')
      .where(client.notQuarantined(subscription))
      .execute();
    for (const row of due) assertState(subscription, row, 'active');
    return due.length;
  };
  await expect(nightlyJob()).rejects.toThrow(/subscription 5001 .*requires:payment_id/);

  const scan = await statewall('scan', '--quarantine', '--json');
  expect([scan.code, findings(JSON.parse(scan.stdout))]).toEqual([
    1,
    [
      '17 unknown_state',
      '20000 missing_row',
      '39992 history_mismatch',
      '39993 history_mismatch',
      '40001 no_history',
      '5000 null_state',
      '5001 requires:payment_id',
      '9931 priced',
    ],
  ]);
  const closed = JSON.parse((await statewall('quarantined', 'subscription', '--json')).stdout);
  expect(closed.map(({ id }) => id).join()).toBe('17,20000,39992,39993,40001,5000,5001,9931');
  expect(await nightlyJob()).toBe(39_990 - 5);

  const onCall = { actor: { type: 'user', id: 'u_17' }, reason: 'Incident 212', release: true };
  const restore = ['repair', 'subscription', '17', '5000', '39992', '39993', '--restore', '--release'];
  const author = ['--actor', 'user:u_17', '--reason', onCall.reason];
  const plan = await statewall(...restore, ...author);
  expect(plan.stdout).toContain('subscription 17: "actve" → "active" [fixes unknown_state]');
  expect(await query('select status from subscriptions where id = 17')).toEqual([{ status: 'actve' }]);
  const applied = await statewall(...restore, ...author, '--confirm', /--confirm (\w+)/.exec(plan.stdout)[1]);
  expect(applied).toMatchObject({ code: 0, stdout: expect.stringContaining('Repaired and released.') });
  for (const [ids, set] of [
    [5001, { payment_id: 'pay_5001' }],
    [9931, { price: 900 }],
    [[20000, 40001], {}],
  ]) {
    const { confirmation } = await client.repair(subscription, ids, { ...onCall, set });
    await client.repair(subscription, ids, { ...onCall, set, confirm: confirmation });
  }

  expect(await statewall('scan')).toMatchObject({
    code: 0,
    stdout: 'subscription: 40,000 rows, no violations.\n',
  });
  expect((await client.stats()).subscription).toMatchObject({
    invariant_violation_scan_hits: 0,
    quarantined_entities: 0,
  });
  expect(await nightlyJob()).toBe(39_990);
});
