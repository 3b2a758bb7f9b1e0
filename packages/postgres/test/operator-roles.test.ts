import { expect } from 'vitest';
import { ticket, ticketTables } from '../../../test/fixtures/ticket.js';
import { connectionFor, poolFor, serverTest } from '../../../test/support/database.js';
import { loggedInAs, sharedRoles } from '../../../test/support/roles.js';
import { findings, withTriggersOff } from '../../../test/support/tamper.js';
import { createClient } from '../src/index.js';
import { onCall, repairNow, tickets } from './tickets.js';

const { app, operator } = sharedRoles('app', 'operator');

async function damaged(more = '') {
  const database = await tickets(4, ticket, {
    grantTo: [app, operator],
    setup: `${ticketTables}; grant select, insert, update, delete on tickets to ${app}, ${operator}; ${more}`,
  });
  await database.query(
    `grant execute on function statewall.privileged_repair, statewall.privileged_quarantine, statewall.privileged_record_scan to ${operator}`,
  );
  await withTriggersOff(
    database,
    'update tickets set team = 2 where id > 2',
    "update tickets set status = 'closed' where id in (1, 3)",
    'delete from tickets where id = 4',
  );
  const as = (role: string) => {
    const pool = poolFor(loggedInAs(role, database));
    return { pool, client: createClient({ db: pool, machines: [ticket] }) };
  };
  return { database, asApp: as(app), asOperator: as(operator) };
}

serverTest('an application role can look, and only an operator can override', async () => {
  const { database, asApp, asOperator } = await damaged();
  const seen = await asApp.client.scan(ticket);
  expect([findings(seen), seen.recorded]).toEqual([
    ['1 history_mismatch', '3 history_mismatch', '4 missing_row'],
    false,
  ]);
  expect((await asApp.client.audit()).entries).toHaveLength(4);
  expect((await asApp.client.replay(ticket)).entries).toBe(4);
  expect((await asApp.client.stats()).ticket.invariant_violation_scan_hits).toBeNull();

  const request = JSON.stringify(onCall);
  const entity = "row('1', 'closed', 'v', null, null)::statewall.entity";
  for (const attempt of [
    () => asApp.client.repair(ticket, 1, onCall),
    () => asApp.client.quarantine(ticket, 1, onCall),
    () => asApp.client.release(ticket, 1, onCall),
    () => asApp.client.scan(ticket, { quarantine: true }),
    () => asApp.pool.query(`select statewall.record_repair('ticket', ${entity}, 'closed', null)`),
    () =>
      asApp.pool.query(`select statewall.record_quarantine('ticket', 'release', ${entity}, $1)`, [request]),
    () => asApp.pool.query("select statewall.claim_alert('ticket', '{}')"),
    () => asApp.pool.query("select statewall.settle_alert('ticket', '{}')"),
    () => asApp.pool.query("select statewall.hold_scan_turn('ticket', '{}')"),
    () => asApp.pool.query("update statewall.history set via = 'call'"),
    () => asOperator.pool.query('delete from statewall.history'),
    () => asApp.pool.query('truncate statewall.history'),
    () => asApp.pool.query('delete from statewall.tallies'),
  ])
    await expect(attempt(), String(attempt)).rejects.toThrow('permission denied');

  expect(await asOperator.client.scan(ticket, { quarantine: true })).toMatchObject({
    quarantined: 3,
    recorded: true,
  });
  expect((await repairNow(asOperator.client, ticket, [1, 3], { restore: true, release: true })).status).toBe(
    'applied',
  );
  expect((await repairNow(asOperator.client, ticket, 4)).status).toBe('applied');
  expect((await database.client.scan(ticket)).total).toBe(0);
  expect((await database.client.audit({ via: 'repair' })).entries.map(({ role }) => role)).toEqual(
    Array(3).fill(operator),
  );
});

serverTest('under row-level security a role scans, reads and repairs only what it can see', async () => {
  const { asOperator } = await damaged(`alter table tickets enable row level security;
    create policy own on tickets using (team::text = current_setting('app.team', true))`);
  const client = asOperator.client.with({ settings: { 'app.team': 1 } });
  const seen = await client.scan(ticket, { quarantine: true });
  expect(findings(seen)).toEqual(['1 history_mismatch']);
  expect(seen).toMatchObject({ rows: 2, partial: true, recorded: false, quarantined: 1 });
  expect(await client.quarantined(ticket)).toMatchObject([{ id: '1' }]);
  expect((await client.audit({ via: 'direct' })).entries.map(({ id }) => id)).toEqual(['2', '1']);
  expect((await repairNow(client, ticket, 3)).changes[0]).toMatchObject({
    problems: ['it was not found.'],
    recorded: null,
  });
  expect((await repairNow(client, ticket, 1, { restore: true })).status).toBe('applied');
});

serverTest('a row that forced row-level security hides from the owner is not taken for gone', async () => {
  const { database, asOperator } = await damaged();
  await database.query(`alter table tickets enable row level security, force row level security`);
  await database.query(`alter table statewall.history owner to ${operator}`);
  const seen = await asOperator.client.scan(ticket);
  expect([findings(seen), seen.partial]).toEqual([[], true]);
  expect((await repairNow(asOperator.client, ticket, 2)).status).toBe('refused');
});

serverTest.for([
  ['true', 0],
  ['id <= 10', 200],
])('a scan under the policy "%s" does not try it on all history for each batch', async ([policy, most]) => {
  const { database, asOperator } = await damaged(
    `alter table tickets enable row level security; create policy few on tickets using (${policy})`,
  );
  await database.query('insert into tickets (id) select generate_series(5, 300)');
  await database.query(`alter role ${operator} set track_functions = 'pl'`);
  const tx = await connectionFor(loggedInAs(operator, database));
  await tx.query('begin');
  await asOperator.client.scan(ticket, { tx, batchSize: 20 });
  const { rows } = await tx.query(
    "select coalesce(sum(calls), 0)::integer as calls from pg_stat_xact_user_functions where funcname = 'can_read'",
  );
  expect(rows[0].calls).toBeLessThanOrEqual(most);
  expect(rows[0].calls > 0).toBe(most > 0);
});
