import { Kysely, PostgresDialect } from 'kysely';
import { expect } from 'vitest';
import { findings, withTriggersOff } from '../../support/tamper.js';
import { clerk } from '../application.js';

/** What an operator does, with the grants that were made by hand under the release. */
export async function operations({ client, operator, database, invoice, shipment, ticket }) {
  const db = new Kysely({ dialect: new PostgresDialect({ pool: database.owner }) });
  const why = { actor: clerk, reason: 'Incident 212' };
  const rows = [{ id: 400, region: 'east', status: 'sent' }];
  await expect(client.importRows(shipment, rows)).rejects.toThrow();
  expect(await operator.importRows(shipment, rows, { actor: clerk })).toEqual(rows);

  await withTriggersOff({ db }, "update shipments set status = 'packed' where id = 400");
  const scan = await operator.scan(shipment, { quarantine: true });
  expect(findings(scan)).toEqual(['400 history_mismatch']);
  expect(scan).toMatchObject({ quarantined: 1, recorded: true });
  expect(await operator.quarantine(shipment, 220, why)).toEqual(['220']);
  expect(await client.quarantined(shipment)).toMatchObject([
    { id: '220', reason: why.reason },
    { id: '400' },
  ]);
  expect(await client.transition(shipment, 220, 'deliver')).toMatchObject({ code: 'quarantined' });
  const free = db
    .selectFrom('shipments')
    .select('id')
    .where('id', '>', 200)
    .where(client.notQuarantined(shipment));
  expect(await free.execute()).toEqual([{ id: 221 }]);
  expect((await client.stats()).shipment).toMatchObject({
    invariant_violation_scan_hits: 1,
    quarantined_entities: 2,
    transition_count: 4,
    bypass_count: 1,
  });
  const { flagged } = client['~views'];
  expect((await flagged('findings', [shipment])).items).toMatchObject([
    { id: '400', rule: 'history_mismatch' },
  ]);
  expect((await flagged('quarantine', [shipment])).items).toHaveLength(2);

  expect(await operator.release(shipment, 220, why)).toEqual(['220']);
  const repair = { ...why, restore: true, release: true };
  const plan = await operator.repair(shipment, 400, repair);
  expect(plan).toMatchObject({ status: 'planned', changes: [{ from: 'packed', to: 'sent' }] });
  expect(await operator.repair(shipment, 400, { ...repair, confirm: plan.confirmation })).toMatchObject({
    status: 'applied',
  });
  expect(await operator.scan(shipment)).toMatchObject({ total: 0 });
  expect(await client.quarantined(shipment)).toEqual([]);

  const page = await client.audit({ machine: invoice, id: 200, limit: 3 });
  expect(page.entries.map(({ event }) => event)).toEqual(['pay', 'approve', 'submit']);
  expect((await client.audit({ machine: invoice, id: 200, after: page.next })).entries).toHaveLength(1);
  expect(await client.stateAt(shipment, 400, new Date('2999-01-01'))).toBe('sent');
  expect(await client.stateAt(shipment, 400, new Date(0))).toBeUndefined();

  // These judge what was written before the rename, and before the edge was declared.
  expect(findings(await client.scan(ticket))).toEqual(['2 illegal_history', '5 unknown_state']);
  expect(await client.replay(invoice)).toMatchObject({ total: 0 });
  expect((await client.replay(ticket)).refused).toMatchObject([{ entry: { from: 'open', to: 'closed' } }]);
}
