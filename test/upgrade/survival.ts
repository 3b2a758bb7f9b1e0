// What `fill` left in a database: reading it, and carrying on with it.
import { expect } from 'vitest';
import { findings } from '../support/tamper.js';
import { agentTools, application, bot, century, clerk, privileged } from './application.js';
import { askForApproval, heldSeat, keyedCalls } from './fill.js';

const ownTables = ['invoices', 'payments', 'seats', 'shipments', 'tickets', 'notes'];

/** The tables that hold users' data, each with an order for its rows. */
const storedTables = {
  approvals: 'id',
  findings: 'machine, entity_id, rule',
  history: 'seq, machine, entity_id',
  idempotency_keys: 'machine, subject, key',
  leases: 'machine, entity_id',
  outbox: 'id',
  quarantine: 'machine, entity_id',
  receipts: 'seq',
  scans: 'machine',
  signing_key: 'key',
  timers: 'machine, entity_id',
};

/** The rows themselves, and the grants that were made by hand. */
export async function readTables({ query, roles }) {
  const read = {};
  for (const table of ownTables) read[table] = await query(`select xmin, * from ${table} t order by t`);
  for (const [table, order] of Object.entries(storedTables))
    read[table] = await query(`select * from statewall.${table} order by ${order}`);
  read.grants = await query(
    `select role, name from unnest($1::text[]) role, unnest($2::text[]) name
     where has_function_privilege(role, name::regproc, 'execute') order by role, name`,
    [Object.values(roles), privileged],
  );
  return read;
}

/** All that a client shows, under the application's role. It writes nothing. */
export async function readAll(library, database) {
  const { machines, invoice, seat, shipment, ticket } = application(library, database.roles);
  const client = library.createClient({ db: database.app, machines });
  const entities = [
    [invoice, [1, 2, 3, 4, 5, 6, 7, 8]],
    [seat, [heldSeat, { venue: 'club', number: 2 }]],
    [shipment, [1, 2]],
    [ticket, [1, 2, 3, 4, 5]],
  ];
  const stats = await client.stats();
  const read = { approvals: await client.approvals({ status: 'all' }), receipts: await client.receipts() };
  for (const [machine, ids] of entities) {
    const {
      scan_age_seconds: _age,
      outbox_lag_seconds: _lag,
      overdue_timers: _late,
      ...counts
    } = stats[machine.name];
    read[machine.name] = {
      counts,
      audit: (await client.audit({ machine })).entries,
      quarantined: await client.quarantined(machine),
      verdicts: (await client.scan(machine)).violations,
      replay: await client.replay(machine),
    };
    for (const id of ids) {
      read[`${machine.name} ${JSON.stringify(id)}`] = {
        now: await client.inspect(machine, id, { actor: bot }),
        history: await client.history(machine, id),
      };
    }
  }
  return read;
}

/** Takes up all that was left open. `told` is what `fill` gave, and `read` what `readAll` gave before the upgrade. */
export async function carryOn(library, database, told, read) {
  const { owner, query } = database;
  const app = application(library, database.roles);
  const { machines, invoice, seat, ticket } = app;
  const client = library.createClient({ db: database.app, machines });
  const operator = library.createClient({ db: database.operator, machines });
  const tools = agentTools(library, client, invoice, 'run-2');

  const topics = [];
  const worker = library.createWorker({
    db: owner,
    machines,
    handler: ({ topic }) => void topics.push(topic),
  });
  await worker.relay();
  expect(topics).toEqual(['shipment.sent']);
  expect(await worker.fireTimers()).toMatchObject({ fired: 1 });
  expect(await client.inspect(seat, heldSeat)).toMatchObject({ state: 'free' });

  const replays = told.keyed.map(({ message: _, ...result }) => ({ ...result, replayed: true }));
  expect(await keyedCalls(library, client, app)).toMatchObject(replays);
  const otherInput = { input: { currency: 'USD' }, actor: clerk, idempotencyKey: 'b' };
  expect(await client.transition(invoice, 2, 'submit', otherInput)).toMatchObject({
    code: 'idempotency_conflict',
  });

  const expectedVersion = read['invoice 2'].now.version;
  expect(await client.transition(invoice, 2, 'approve', { actor: clerk, expectedVersion })).toMatchObject({
    ok: true,
  });

  expect(await askForApproval(client, app)).toMatchObject({ approvalId: told.waiting });
  expect(await client.approve(told.waiting, { actor: clerk })).toMatchObject({
    status: 'approved',
    result: { to: 'approved', row: { approved_by: bot.id } },
  });
  expect(await askForApproval(client, app)).toMatchObject({ replayed: true });
  expect(await tools.approve_invoice({ invoice_id: '4' })).toMatchObject({ code: 'approval_denied' });

  // With another key, the provider would pay twice.
  expect(await tools.send_payment({ invoice: 7 })).toMatchObject({
    output: { idempotencyKey: told.providerKey },
  });

  const { token } = told.lease;
  expect(await client.transition(invoice, 5, 'cancel')).toMatchObject({ code: 'leased' });
  expect(await client.transition(invoice, 5, 'cancel', { lease: token })).toMatchObject({ ok: true });
  const next = await client.acquireLease(invoice, 1, { owner: 'payout', duration: century });
  expect(BigInt(next.token)).toBeGreaterThan(BigInt(token));

  expect(await client.transition(invoice, 6, 'cancel')).toMatchObject({ code: 'quarantined' });
  expect(await operator.release(invoice, 6, { actor: clerk, reason: 'Checked.' })).toEqual(['6']);
  expect(findings(await operator.scan(invoice))).toEqual(['6 positive']);
  expect(findings(await operator.scan(ticket))).toEqual(['2 illegal_history', '5 unknown_state']);

  await library.baseline({ db: owner });
  expect(
    await query("select to_state from statewall.history where machine = 'note' order by entity_id"),
  ).toEqual([{ to_state: 'new' }, { to_state: 'read' }]);
}
