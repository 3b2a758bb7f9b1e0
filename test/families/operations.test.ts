import { defineMachine } from 'statewall';
import { generateMigration } from 'statewall/codegen';
import { createClient, createWorker, migrate, status } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { describeChanges } from '#codegen';
import { freshDatabase } from '../support/database.js';
import { findings } from '../support/tamper.js';
import {
  documents,
  envelopeDefinition,
  family,
  lines,
  link,
  operator,
  signerDefinition,
  states,
  tables,
} from './documents.js';

async function repaired(client, machine, ids, options = {}) {
  const plan = await client.repair(machine, ids, { ...operator, ...options });
  const done = await client.repair(machine, ids, { ...operator, ...options, confirm: plan.confirmation });
  expect([done.status, done.caused]).toEqual(['applied', plan.caused]);
  return lines(done.caused);
}

test('the scan finds the families of a live table that are out of step, and repair mends them', async () => {
  const { envelope, signer, machines } = family();
  const database = await freshDatabase({
    machines,
    setup: `${tables}
      insert into envelopes (id, status, held) values (1, 'sent', false), (2, 'cancelled', false), (3, 'completed', false), (4, 'sent', true), (5, 'sent', false);
      insert into signers (id, envelope_id, status) values (11, 1, 'signed'), (21, 2, 'waiting'), (22, 2, 'signed'), (31, 3, 'waiting'), (41, 4, 'signed'), (51, 5, 'waiting')`,
  });
  const { client } = database;
  expect(findings(await client.scan(envelope))).toEqual(['1 behind_children']);
  expect(findings(await client.scan(signer))).toEqual(['21 behind_parent', '31 behind_parent']);

  expect(await database.query("select rule, ids from statewall.observed_rows('signer')")).toEqual([
    { rule: 'behind_parent', ids: ['21'] },
    { rule: 'behind_parent', ids: ['31'] },
  ]);
  await client.scan(envelope, { quarantine: true });
  expect(await client.quarantined(envelope)).toEqual([]);

  await client.quarantine(envelope, 1, operator);
  expect(await repaired(client, envelope, 1, { release: true })).toEqual(['envelope 1 complete']);
  expect(await repaired(client, signer, 21)).toEqual(['signer 21 void']);
  expect((await client.repair(signer, 31, operator)).changes[0].problems).toEqual([
    'afterwards it would break behind_parent: it is "waiting", but its envelope is "completed".',
  ]);
  expect(await repaired(client, signer, [31, 51], { to: 'signed' })).toEqual(['envelope 5 complete']);
  expect(await states(database)).toMatchObject({ 1: 'completed', 21: 'voided', 5: 'completed' });
  for (const machine of machines) expect(findings(await client.scan(machine))).toEqual([]);
});

test('a child that the rules let come after its parent had closed is no finding', async () => {
  const { client, envelope, signer } = await documents({ signer: { create: {} } });
  await client.transition(envelope, 1, 'cancel');
  await client.create(signer, { id: 13, envelope_id: 1 });
  await client.importRows(signer, [{ id: 14, envelope_id: 1 }]);
  expect(findings(await client.scan(signer))).toEqual(['14 behind_parent']);
});

test('a parent that was reopened is no finding, and a repair says what stops a roll-up', async () => {
  const { client, query, envelope, signer } = await documents(
    { envelope: { states: { completed: {} }, events: { reopen: { from: 'completed', to: 'sent' } } } },
    { count: 2 },
  );
  await client.transitionMany(signer, [11, 12], 'sign');
  await client.transition(envelope, 1, 'reopen');
  await query('update signers set notary = true where id = 22');
  await client.transition(signer, 21, 'refuse');
  expect(findings(await client.scan(envelope))).toEqual(['2 behind_children']);
  expect((await client.repair(envelope, 2, operator)).changes[0].problems).toEqual([
    'Cannot decline envelope 2: signer 22 cannot void with it: A notary is booked.',
  ]);
});

test('a link can be added and taken away, also for code that knows only the parent', async () => {
  const { envelope, signer, machines } = family();
  const { sign, refuse } = signerDefinition.events;
  const alone = defineMachine({
    ...signerDefinition,
    create: {},
    events: { sign: { ...sign, parentIn: undefined }, refuse: { ...refuse, parentIn: undefined } },
  });
  const database = await freshDatabase({ setup: `${tables} drop index signers_envelope_id_status_idx` });
  const { db, query } = database;
  const first = generateMigration({ machines: [envelope, alone] });
  const second = generateMigration({ machines }, first.snapshot);
  await migrate({ db, migrations: [first] });
  await query('insert into envelopes (id) values (1), (2)');
  await query('insert into signers (id, envelope_id) values (11, 1), (21, 2)');
  await migrate({ db, migrations: [first, second] });
  const client = createClient({ db, machines: [envelope] });
  expect(lines((await client.transition(envelope, 1, 'cancel')).caused)).toEqual(['signer 11 void']);

  const { ok, warnings } = await status({ db, config: { machines: [signer, envelope] } });
  expect([ok, warnings.length]).toEqual([true, 1]);
  await query(warnings[0].fix.replace('Run: ', ''));
  expect(await status({ db, config: { machines } })).toEqual({ ok: true, findings: [] });

  await query(second.down);
  expect(await client.transition(envelope, 2, 'cancel')).not.toHaveProperty('caused');
  expect((await states(database))[21]).toBe('waiting');
});

test.for([
  [
    { by: 'note' },
    'The link of the machine "signer" to its parent does not fit the database: operator does not exist: text = integer',
  ],
  [{ by: 'nope' }, 'has no column "nope"'],
])('a link that does not fit the tables stops the migration: %j', async ([changed, message]) => {
  await expect(documents({ link: changed })).rejects.toThrow(message);
});

test('the worker forgets old turns', async () => {
  const { database, query, machines } = await documents({}, { count: 2 });
  await query(
    "update statewall.turns set taken_at = now() - interval '25 hours' where key = statewall.turn_of('envelope', '1')",
  );
  await createWorker({ db: database.db, machines }).prune();
  expect(await query("select key = statewall.turn_of('envelope', '2') as kept from statewall.turns")).toEqual(
    [{ kept: true }],
  );
});

test.for([
  [
    { link: { cascade: { cancel: 'void' } } },
    true,
    `Rows no longer take "void" with their parent's "decline".`,
  ],
  [
    { link: { rollUp: { complete: link.rollUp.complete } } },
    true,
    'The parent no longer takes "decline" when any of its children are "declined".',
  ],
  [
    { link: { by: 'other_id' } },
    true,
    'Rows belong to "envelope" by "other_id" in place of "envelope" by "envelope_id".',
  ],
  [{ signer: { create: {} } }, true, 'Creating a row no longer needs its parent to be "draft".'],
  [
    { signer: { create: { parentIn: ['draft', 'sent'] } } },
    true,
    'Creating a row now also goes with a parent that is "sent".',
  ],
  [
    { signer: { create: { parentIn: 'draft', actors: ['user'] } } },
    false,
    'Creating a row may now be called only by "user".',
  ],
  [
    { signer: { events: { sign: { ...signerDefinition.events.sign, lockBy: 'team' } } } },
    false,
    'Event "sign" now takes turns by "team".',
  ],
])('diff says what loosens: %#', ([changes, loosens, text]) => {
  const { snapshot } = generateMigration({ machines: family().machines });
  expect(describeChanges({ machines: family(changes).machines }, snapshot)).toEqual([
    { machine: 'signer', loosens, text },
  ]);
});

test.for([
  [{ link: { by: ['a', 'b'] } }, 'parent.by has 2 columns, but the key of "envelope" is "id".'],
  [{ link: { machine: envelopeDefinition } }, 'parent.machine must be the result of defineMachine'],
  [
    { link: { cascade: { cancl: 'void' } } },
    'parent.cascade names the unknown event "cancl". Did you mean "cancel"?',
  ],
  [{ link: { cascade: { cancel: 'viod' } } }, 'parent.cascade.cancel names the unknown event "viod".'],
  [
    { link: { rollUp: { complete: { all: ['sined'] } } } },
    'parent.rollUp.complete.all names the unknown state "sined".',
  ],
  [{ link: { rollUp: { complete: {} } } }, 'parent.rollUp.complete needs either all or any.'],
  [{ signer: { create: { parentIn: 'waiting' } } }, 'create.parentIn names the unknown state "waiting".'],
  [{ signer: { name: 'envelope' } }, 'A machine above it is named "envelope" too.'],
  [{ envelope: { create: { parentIn: 'draft' } } }, 'create.parentIn needs a parent.'],
  [
    { signer: { events: { void: { from: 'waiting', to: 'voided', guards: { ok: () => true } } } } },
    'would cause "void" of "signer", but an event with guards cannot',
  ],
  [
    { envelope: { events: { complete: { from: 'sent', to: 'completed', approval: { by: ['admin'] } } } } },
    'an event with approval cannot',
  ],
])('a definition that cannot work says why: %#', ([changes, message]) => {
  expect(() => family(changes)).toThrow(message);
});

test('a config needs the parent of each machine', () => {
  expect(() => generateMigration({ machines: [family().signer] })).toThrow(
    'machines has "signer", but not its parent "envelope".',
  );
});
