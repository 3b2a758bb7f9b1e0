// The life of a database under a release. Its entities have ids below 100.
import { expect } from 'vitest';
import {
  agentTools,
  application,
  bot,
  century,
  clerk,
  editions,
  grantsByHand,
  tables,
} from './application.js';
import { runSql } from './databases.js';
import { generate } from './libraries.js';

export const heldSeat = { venue: 'Zoë\'s "hall"', number: 1 };

/** Calls that have keys, and so can be made again after the upgrade. */
export async function keyedCalls(library, client, { invoice, seat, ticket }) {
  const tools = agentTools(library, client, invoice, 'run-1');
  const submit = { input: { pin: '1234' }, actor: clerk, context: { from: '灯\n\\' }, idempotencyKey: 'b' };
  const sold = { venue: 'club', number: 2 };
  return [
    await client.create(invoice, { id: 2, amount: 200 }, { actor: clerk, idempotencyKey: 'a' }),
    await client.transition(invoice, 2, 'submit', submit),
    await client.transition(seat, sold, 'sell', { input: { holder: 'ann' }, idempotencyKey: 'c' }),
    await client.transition(ticket, 4, 'solve', { idempotencyKey: 'd' }),
    await tools.submit_invoice({ invoice_id: '1' }, { callId: 'call-1' }),
  ];
}

export const askForApproval = (client, { invoice }) =>
  client.transition(invoice, 3, 'approve', { actor: bot, input: { pin: '4321' }, idempotencyKey: 'e' });

/** Installs the release, writes its migrations to the folder, and uses it. Gives what its callers were told. */
export async function fill(release, database, folder: string) {
  const { roles, owner, query } = database;
  const migrationsTo = (edition) => generate(release, application(release, roles, edition).config, folder);
  await query(tables(roles));
  await query(`
    insert into invoices (id, amount) values (1, 50);
    insert into tickets values (1, 'open'), (2, 'open'), (3, 'open'), (4, 'open'), (5, 'lost');
    insert into notes values (1, 'new'), (2, 'read')`);

  await release.migrate({ db: owner, migrations: migrationsTo(editions.first) });
  await query(grantsByHand(roles));
  // The next edition declares the edge that ticket 1 takes back. None declares that of ticket 2.
  await query(`
    update tickets set status = 'done' where id in (1, 3);
    update tickets set status = 'open' where id = 1;
    update tickets set status = 'closed' where id = 2`);

  await release.migrate({ db: owner, migrations: migrationsTo(editions.renamed) });
  const told = await use(release, database, application(release, roles, editions.renamed));

  // This leaves the baseline of the notes to be written.
  await runSql(database, migrationsTo(editions.released));
  await leaveNotes(database);
  return told;
}

async function use(release, database, app) {
  const { owner, query } = database;
  const { machines, invoice, seat, shipment } = app;
  const client = release.createClient({ db: database.app, machines });
  const tools = agentTools(release, client, invoice, 'run-1');
  await query(`
    insert into invoices (id, amount) values (3, 3000), (4, 4000), (5, 500), (6, -1), (7, 70), (8, 80);
    delete from invoices where id = 8;
    insert into seats values ('club', 2);
    insert into shipments values (1, 'east'), (2, 'east');
    update shipments set region = 'west', status = 'sent' where id = 1`);
  const keyed = await keyedCalls(release, client, app);
  expect(keyed).toMatchObject(keyed.map(() => ({ ok: true, replayed: false })));
  await client.transitionMany(invoice, [3, 4, 7], 'submit');
  await client.transition(invoice, 2, 'pay');

  const { approvalId: waiting } = await askForApproval(client, app);
  const { approvalId: denied } = await tools.approve_invoice({ invoice_id: '4' });
  await client.deny(denied, { actor: clerk, reason: 'Too much.' });
  await tools.send_payment({ invoice: 7, fail: true });
  const [{ providerKey }] = await client.receipts({ machine: invoice, id: 7 });
  const lease = await client.acquireLease(invoice, 5, { owner: 'payout', duration: century });

  client.logRefusals(database.app);
  await expect(database.app.query('delete from invoices where id = 2')).rejects.toThrow();
  await client.flush();

  const stop = new AbortController();
  const scan = { quarantine: true, onViolation: () => stop.abort() };
  await release.createWorker({ db: owner, machines: [invoice], scan }).run(stop.signal);
  for (const machine of machines) await release.createClient({ db: owner, machines }).scan(machine);
  await release.createWorker({ db: owner, machines, handler: () => {} }).relay();

  // After the workers, so that a message and a timer are left waiting.
  await client.transitionOrThrow(shipment, 2, 'send');
  await client.create(seat, heldSeat);
  await client.transitionOrThrow(seat, heldSeat, 'hold');
  return { keyed, waiting, lease, providerKey };
}

/** Notes in these two tables hardly ever outlive their statement. A later release may not have them. */
async function leaveNotes({ query }) {
  await query(`do $$ begin
    if to_regclass('statewall.kept_places') is not null then
      insert into statewall.kept_places values ('shipment', '99', 'packed', '{1}', now());
    end if;
    if to_regclass('statewall.turns') is not null then
      insert into statewall.turns values (1);
      insert into statewall.pending_roll_ups values (null, 1, 'shipment', '99', '{}');
    end if;
    if to_regclass('statewall.moves') is not null then
      insert into statewall.moves (machine, entity_id) values ('shipment', '99');
    end if;
  end $$`);
}
