import { expect } from 'vitest';
import { connectionFor, serverTest } from '../support/database.js';
import { loggedInAs, sharedRoles } from '../support/roles.js';
import { rowsRead } from '../support/rows-read.js';
import { agent, setups, teams } from './signers.js';

const { app } = sharedRoles('app');
const tables = ['history', 'receipts', 'approvals', 'quarantine', 'signers'];

serverTest.for(Object.entries(setups))(
  "with %s, a listing reads none of the other tenants' records",
  async ([, setup]) => {
    const { database, signer, team } = await teams(app, setup);
    const call = JSON.stringify({
      actor: agent,
      input: { note: 'a' },
      context: { runId: 'run' },
      receipt: { arguments: {} },
    });
    await database.query('insert into signers (id, team) select id, 1 from generate_series(1, 5) id');
    await database.query(
      `select from generate_series(1, 5) id, statewall.signer_transition(id::text, 'cancel', '${call}')`,
    );
    // Copies of the first row's records, some older and some newer than the tenant's own.
    const copies = (
      table,
      more,
    ) => `insert into statewall.${table} select copy.* from statewall.${table} t, generate_series(101, 1600) other,
    jsonb_populate_record(t, jsonb_build_object('entity_id', other::text,
    'tenant', case when t.tenant is not null then '2' end, ${more})) copy where t.entity_id = '1';`;
    const moment = "now() + (other - 800) * interval '1 second'";
    await database.query(`do $$ begin
    set local session_replication_role = replica;
    insert into signers (id, team) select id, 2 from generate_series(101, 1600) id;
    insert into statewall.quarantine select 'signer', id, 'why' from generate_series(101, 1600) id;
    ${copies('history', `'at', ${moment}`)}
    ${copies('receipts', "'seq', 1000 + other")}
    ${copies('approvals', `'id', gen_random_uuid(), 'requested_at', ${moment}`)} end $$`);
    await database.query('analyze');

    const tx = await connectionFor(loggedInAs(app, database));
    await tx.query('begin');
    const own = team(1).with({ tx });
    const isWhole = setup.policy || setup.more.tenant;
    const reads = {
      approvals: [5, () => own.approvals()],
      receipts: [5, () => own.receipts()],
      'receipts of a run': [5, () => own.receipts({ runId: 'run' })],
      history: [2, () => own.history(signer, 1)],
      ...(isWhole && {
        audit: [10, async () => (await own.audit()).entries],
        'audit of a run': [5, async () => (await own.audit({ runId: 'run' })).entries],
        'audit of rejections': [
          5,
          async () => (await own.audit({ outcome: 'rejected', since: new Date(0) })).entries,
        ],
      }),
      ...(setup.policy && {
        quarantined: [0, () => own.quarantined(signer)],
        replay: [5, async () => Array((await own.replay(signer)).entries)],
      }),
      ...(setup.more.tenant && {
        stats: [5, async () => Array((await own.stats()).signer.waiting_approvals)],
      }),
    };
    const total = async () => {
      let sum = 0;
      for (const table of tables) sum += await rowsRead(tx, table);
      return sum;
    };
    for (const [name, [length, read]] of Object.entries(reads)) {
      const before = await total();
      expect(await read(), name).toHaveLength(length);
      expect.soft((await total()) - before, name).toBeLessThan(200);
    }
  },
);

serverTest('pages come in order with none lost, for a tenant with few rows and one with many', async () => {
  const { database, signer, team } = await teams(app, setups['a policy alone']);
  await database.query('insert into signers (id, team) select id, id % 2 from generate_series(1, 2100) id');
  await database.query('delete from signers where team = 0 and id > 20');
  for (const [number, count] of [
    [0, 10],
    [1, 1050],
  ]) {
    const seen = [];
    let after: string | undefined;
    do {
      const page = await team(number).audit({ machine: signer, limit: Math.ceil(count / 3), after });
      seen.push(...page.entries.map(({ id }) => Number(id)));
      after = page.next;
    } while (after);
    expect(seen).toEqual(Array.from({ length: count }, (_, place) => 2 * (count - place) - number));
  }
});
