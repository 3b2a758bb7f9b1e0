import { describe, expect, test } from 'vitest';
import { freshDatabase } from '../support/database.js';
import { refusal } from '../writers/orders.js';
import { documents, family, operator, states, tables } from './documents.js';

const trail = async ({ client }, machine, id) =>
  (await client.history(machine, id))
    .map(({ event, via, code }) => [event, via, code].filter(Boolean).join(' '))
    .slice(1);

test('a plain UPDATE rolls up once all of its rows are recorded', async () => {
  const { database, client, query, envelope, signer } = await documents({}, { count: 3 });
  await query("update signers set status = case id when 21 then 'declined' else 'signed' end where id < 32");
  expect(await states(database)).toMatchObject({ 1: 'completed', 2: 'declined', 22: 'signed', 3: 'sent' });
  expect((await client.history(envelope, 1)).at(-1)).toMatchObject({
    via: 'roll_up',
    actor: null,
    causedBy: { machine: 'signer', id: '12' },
  });
  expect(await query('select from statewall.pending_roll_ups')).toEqual([]);
  expect((await client.scan(signer)).violations).toEqual([]);
});

test("a trigger's own statement leaves the outer one's roll-ups for later", async () => {
  const { database, query } = await documents(
    {},
    {
      setup: `create function stamp() returns trigger language plpgsql as $f$ begin update signers set note = 'seen' where id = new.id; return null; end $f$;
      create trigger stamp after update of status on signers for each row execute function stamp();`,
    },
  );
  await query("update signers set status = 'signed'");
  expect((await states(database))[1]).toBe('completed');
});

test('a plain UPDATE cascades, and is refused as a call is', async () => {
  const { database, client, query, envelope, field } = await documents({ fields: true }, { count: 2 });
  await query('update signers set notary = true where id = 22');
  expect(await refusal(query("update envelopes set status = 'cancelled'"))).toMatchObject({
    code: 'precondition_failed',
    failed: ['no_notary'],
    message:
      'Cannot change envelope 2 from "sent" to "cancelled": signer 22 cannot void with it: A notary is booked.',
  });
  expect((await refusal(query("update envelopes set status = 'completed'"))).failed).toEqual(['rollUp']);
  expect((await refusal(query('insert into signers (id, envelope_id) values (13, 1)'))).failed).toEqual([
    'parentIn',
  ]);
  expect((await refusal(query("update signers set status = 'voided' where id = 11"))).failed).toEqual([
    'parentIn',
  ]);

  await query("update envelopes set status = 'cancelled' where id = 1");
  expect(await states(database)).toMatchObject({ 11: 'voided', 122: 'dropped', 21: 'waiting' });
  expect(await trail(database, field, 122)).toEqual(['drop cascade']);
  await client.quarantine(envelope, 2, operator);
  expect((await refusal(query("update fields set status = 'filled' where id > 200"))).code).toBe(
    'quarantined',
  );
});

test('of two events on one edge, a plain UPDATE takes the one that the family allows', async () => {
  const { database, query, envelope } = await documents(
    {
      envelope: {
        events: {
          lapse: { from: 'draft', to: 'cancelled' },
          withdraw: { from: 'sent', to: 'cancelled' },
          waive: { from: 'sent', to: 'completed' },
        },
      },
      link: { cascade: { cancel: 'void', withdraw: 'void' } },
    },
    { count: 2 },
  );
  await query("update envelopes set status = case id when 1 then 'cancelled' else 'completed' end");
  expect(await states(database)).toMatchObject({ 11: 'voided', 21: 'waiting' });
  expect((await trail(database, envelope, 2)).at(-1)).toBe('waive direct');
  await query('insert into envelopes (id) values (3)');
  expect((await refusal(query("update envelopes set status = 'cancelled' where id = 3"))).message).toContain(
    '"cancel" or "lapse", which cascade differently',
  );
});

describe('a child that goes', () => {
  test('to another parent counts for both, and is judged as a new one', async () => {
    const { database, client, query, signer } = await documents(
      { signer: { create: { parentIn: ['draft', 'sent'] } } },
      { count: 4 },
    );
    await client.transitionMany(signer, [11, 31, 41], 'sign');
    await query('delete from signers where envelope_id = 2');
    await query('update signers set envelope_id = null where id = 12');
    await query('update signers set envelope_id = 2 where id = 31');
    await query('delete from signers where id = 42');
    expect(await states(database)).toMatchObject({
      1: 'completed',
      2: 'completed',
      3: 'sent',
      4: 'completed',
    });
    expect((await refusal(query('update signers set envelope_id = 1 where id = 32'))).failed).toEqual([
      'parentIn',
    ]);
    await client.quarantine(signer, 32, operator);
    expect((await refusal(query('update signers set envelope_id = null where id = 32'))).code).toBe(
      'quarantined',
    );
    await query('delete from envelopes where id = 1');
    expect((await states(database))[11]).toBeUndefined();
  });

  test("by an event's set is a rejection, or has its roll-up listed", async () => {
    const pass = { from: 'waiting', to: 'waiting', set: () => ({ envelope_id: 2 }) };
    const { client, query, signer } = await documents({ signer: { events: { pass } } });
    await query('insert into envelopes (id) values (2)');
    await client.transition(signer, 11, 'sign');
    expect((await client.preview(signer, 12, 'pass')).caused).toMatchObject([{ id: 1, to: 'completed' }]);
    await query("update envelopes set status = 'sent' where id = 2");
    expect(await client.transition(signer, 12, 'pass')).toMatchObject({
      code: 'precondition_failed',
      failed: ['parentIn'],
    });
  });
});

test('in observe mode a plain write is only recorded, and a call does all', async () => {
  const { database, client, query, envelope, signer } = await documents(
    { envelope: { mode: 'observe' }, signer: { mode: 'observe' } },
    { count: 3 },
  );
  await query("update signers set status = 'signed' where envelope_id = 1");
  await query("update envelopes set status = 'cancelled' where id = 2");
  await query("update signers set status = 'signed' where id = 21");
  await query('insert into signers (id, envelope_id) values (23, 2)');
  await query('update signers set envelope_id = 2 where id = 32');
  expect(await states(database)).toMatchObject({ 1: 'sent', 2: 'cancelled', 21: 'signed', 22: 'waiting' });
  expect(
    await query('select entity_id, kind, failed from statewall.history where violation order by seq'),
  ).toEqual([
    { entity_id: '21', kind: 'transition', failed: ['parentIn'] },
    { entity_id: '23', kind: 'creation', failed: ['parentIn'] },
    { entity_id: '32', kind: 'edit', failed: ['parentIn'] },
  ]);
  expect(await client.create(signer, { id: 24, envelope_id: 2 })).toMatchObject({ failed: ['parentIn'] });
  expect((await client.transition(envelope, 3, 'cancel')).caused).toMatchObject([{ id: 31 }]);
});

test('an import takes any rows, and causes nothing', async () => {
  const { database, client, signer } = await documents();
  await client.importRows(signer, [{ id: 13, envelope_id: 1, status: 'declined' }]);
  expect((await states(database))[1]).toBe('sent');
});

test('partitioned children: a move between partitions, and a write that names a later one', async () => {
  const database = await freshDatabase({
    machines: family().machines,
    setup: `${tables} drop table signers cascade;
      create table signers (id integer, envelope_id integer, status text default 'waiting', notary boolean default false) partition by range (envelope_id);
      create table signers_1 partition of signers for values from (1) to (2); create index on signers (id)`,
  });
  const { query } = database;
  await query('create table signers_more partition of signers for values from (2) to (9)');
  await query('insert into envelopes (id) values (1), (2), (3)');
  await query('insert into signers (id, envelope_id) values (11, 1), (12, 1), (21, 2), (22, 2)');
  await query("update envelopes set status = 'sent' where id < 3");
  await query("update signers set status = 'signed' where id = 11");
  expect((await refusal(query('update signers set envelope_id = 2 where id = 12'))).failed).toEqual([
    'parentIn',
  ]);
  await query("update signers_more set status = 'signed'");
  await query('update signers set envelope_id = 3 where id = 12');
  expect(await states(database)).toMatchObject({ 1: 'completed', 2: 'completed', 3: 'draft' });
});
