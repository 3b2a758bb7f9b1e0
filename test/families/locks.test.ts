import { createClient, createWorker } from 'statewall/postgres';
import { expect } from 'vitest';
import { connectionFor, poolFor, serverTest, waitForBlocked } from '../support/database.js';
import { rowsRead } from '../support/rows-read.js';
import { ada, documents, lines, operator, signerDefinition, states } from './documents.js';

async function begun(database, isolation = 'read committed') {
  const tx = await connectionFor(database);
  await tx.query(`begin isolation level ${isolation}; select 1`);
  return tx;
}

const isFree = async ({ query }, table, id) =>
  (await query(`select from ${table} where id = ${id} for update skip locked`)).length === 1;

serverTest.for(['a call', 'a plain UPDATE'])(
  'of two who sign at once, the second completes it: %s',
  async (way) => {
    const { database, client, signer } = await documents();
    const tx = await begun(database);
    await client.transition(signer, 11, 'sign', { tx });
    const second =
      way === 'a call'
        ? client.transition(signer, 12, 'sign')
        : database.query("update signers set status = 'signed' where id = 12");
    await waitForBlocked(database);
    await tx.query('commit');
    await second;
    expect((await states(database))[1]).toBe('completed');
  },
);

serverTest('no child acts under a parent that has just closed, and no new one is missed', async () => {
  const { database, client, query, envelope, signer } = await documents({
    link: { cascade: { cancel: 'void' } },
  });
  await query('insert into envelopes (id) values (2)');
  const tx = await begun(database);
  await client.transition(envelope, 1, 'decline', { tx, actor: { type: 'nobody', id: 'n' } });
  await client.create(signer, { id: 21, envelope_id: 2 }, { tx });
  const waiting = [client.transition(signer, 11, 'sign'), client.transition(envelope, 2, 'cancel')];
  await waitForBlocked(database, 2);
  await tx.query('commit');
  expect(await Promise.all(waiting)).toMatchObject([{ failed: ['parentIn'] }, { caused: [{ id: 21 }] }]);
});

serverTest.for(['repeatable read', 'serializable'])(
  'at %s, a snapshot that misses a relative fails',
  async (isolation) => {
    const { database, client, query, envelope, signer } = await documents();
    await query('insert into envelopes (id) values (2)');
    const [signing, cancelling] = [await begun(database, isolation), await begun(database, isolation)];
    await client.transition(signer, 11, 'sign');
    await client.create(signer, { id: 21, envelope_id: 2 });
    await expect(client.transition(signer, 12, 'sign', { tx: signing })).rejects.toMatchObject({
      code: '40001',
    });
    await expect(client.transition(envelope, 2, 'cancel', { tx: cancelling })).rejects.toMatchObject({
      code: '40001',
    });
  },
);

serverTest('each way to a row waits for the root first, and holds nothing below it meanwhile', async () => {
  const { database, client, field, signer } = await documents({
    fields: true,
    signer: { events: { refuse: { ...signerDefinition.events.refuse, approval: { by: ['admin'] } } } },
  });
  const { approvalId } = await client.transition(signer, 11, 'refuse', { actor: ada });
  const tx = await begun(database);
  await tx.query('select from envelopes for update');
  const waiting = [
    client.transition(field, 111, 'fill'),
    client.transitionMany(field, [112, 111], 'fill'),
    client.create(field, { id: 113, signer_id: 11 }),
    client.deny(approvalId, { actor: { type: 'admin', id: 'a' } }),
    client.acquireLease(field, 121, { owner: 'job', duration: '1ms' }),
    client.quarantine(field, 122, operator),
  ];
  await waitForBlocked(database, waiting.length);
  await tx.query(
    'select from signers, fields for update nowait; insert into fields (id) values (113); rollback',
  );
  await Promise.all(waiting);
});

serverTest('batches lock their roots in one order, whatever that of their own ids', async () => {
  const { database, client, query, signer } = await documents({}, { count: 0 });
  await query('insert into envelopes (id) values (1), (2)');
  await query('insert into signers (id, envelope_id) values (1, 2), (2, 1)');
  const tx = await begun(database);
  await tx.query('select from envelopes where id = 1 for update');
  const batch = client.transitionMany(signer, [1, 2], 'void');
  await waitForBlocked(database);
  expect(await isFree(database, 'envelopes', 2)).toBe(true);
  await tx.query('commit');
  expect(await batch).toMatchObject([{ ok: true }, { ok: true }]);
});

serverTest(
  'a family that stays locked costs a batch only its own rows, and a timer passes it over',
  async () => {
    const { database, machines, signer } = await documents(
      { signer: { states: { waiting: { after: { '1h': 'refuse' } } } } },
      { count: 3 },
    );
    const tx = await begun(database);
    await tx.query('select from envelopes where id = 1 for update');
    const impatient = createClient({ db: poolFor(database), machines, lockTimeout: '20ms' });
    expect(await impatient.transitionMany(signer, [11, 21, 'x'], 'sign')).toMatchObject([
      { code: 'lock_timeout' },
      { ok: true },
      { code: 'not_found' },
    ]);
    await database.clock.advance('1h', { timers: false });
    expect(await createWorker({ db: poolFor(database), machines }).fireTimers()).toEqual({
      fired: 2,
      rejected: 0,
      postponed: 0,
    });
    expect(await states(database)).toMatchObject({ 1: 'sent', 2: 'declined', 3: 'declined' });
  },
);

serverTest('a call that waited while its row was moved locks the new parent before the row', async () => {
  const { database, client, query, signer } = await documents({ signer: { create: {} } }, { count: 2 });
  const [mover, gate, holder] = [await begun(database), await begun(database), await begun(database)];
  await mover.query('update signers set envelope_id = 2 where id = 11');
  // The gate is ahead of the call for the old parent, and lets it go once the new one is held.
  const held = [gate, holder].map((tx, index) =>
    tx.query('select from envelopes where id = $1 for no key update', [index + 1]),
  );
  await waitForBlocked(database, 2);
  const call = client.transition(signer, 11, 'sign');
  await waitForBlocked(database, 3);
  await mover.query('commit');
  await Promise.all(held);
  await gate.query('commit');
  const blockedBy = 'select from pg_stat_activity where $1 = any (pg_blocking_pids(pid))';
  await expect.poll(async () => (await query(blockedBy, [holder.processID])).length).toBe(1);
  expect(await isFree(database, 'signers', 11)).toBe(true);
  await holder.query('commit');
  expect(await call).toMatchObject({ ok: true });
});

serverTest('calls at all levels of many families at once never deadlock', async () => {
  const { database, machines, envelope, signer, field } = await documents({ fields: true }, { count: 20 });
  const client = createClient({ db: poolFor(database, { max: 8 }), machines, retries: 0, coalesce: true });
  const ids = Array.from({ length: 20 }, (_, index) => index + 1);
  await Promise.all(
    ids.flatMap((id) => [
      client.transitionMany(field, [id * 100 + 22, id * 100 + 21, (21 - id) * 100 + 11], 'fill'),
      id % 3 === 0 && client.transition(envelope, id, 'cancel'),
      client.transition(field, id * 100 + 12, 'fill'),
      id % 3 === 1 && client.transition(signer, id * 10 + 1, 'refuse'),
    ]),
  );
  expect(await database.query("select id from envelopes where status = 'sent'")).toEqual([]);
  for (const machine of machines) expect((await client.scan(machine)).violations).toEqual([]);
});

serverTest('a cascade is one UPDATE, and a roll-up reads few of many siblings', async () => {
  const { database, client, query, envelope, signer } = await documents({}, { count: 0 });
  await query('insert into envelopes (id) values (1), (2)');
  await query('insert into signers (id, envelope_id) select n, 1 + n % 2 from generate_series(1, 600) n');
  await query("update envelopes set status = 'sent'");
  await query("update signers set status = 'signed' where envelope_id = 1 and id > 4");
  await query('vacuum analyze signers');
  const tx = await begun(database);
  const before = await rowsRead(tx, 'signers');
  await client.transition(signer, 2, 'sign', { tx });
  expect(lines((await client.transition(signer, 4, 'sign', { tx })).caused)).toEqual(['envelope 1 complete']);
  expect((await rowsRead(tx, 'signers')) - before).toBeLessThan(50);

  expect((await client.transition(envelope, 2, 'cancel', { tx })).caused).toHaveLength(300);
  expect(
    (await tx.query("select distinct xmin::text, cmin::text from signers where status = 'voided'")).rows,
  ).toHaveLength(1);
});

serverTest("a root is locked before its own turns, since a child's call has it before them too", async () => {
  const complete = { from: 'sent', to: 'completed', lockBy: 'team' };
  const { database, client, envelope, signer } = await documents({ envelope: { events: { complete } } });
  const tx = await begun(database);
  await client.transition(signer, 11, 'sign', { tx });
  const waiting = createClient({ db: poolFor(database), machines: [envelope], retries: 0 }).transition(
    envelope,
    1,
    'complete',
  );
  await waitForBlocked(database);
  expect(lines((await client.transition(signer, 12, 'sign', { tx })).caused)).toEqual([
    'envelope 1 complete',
  ]);
  await tx.query('commit');
  expect(await waiting).toMatchObject({ code: 'illegal_transition' });
});

serverTest('a cascade ends at the first child that refuses, and waits for no other', async () => {
  const { database, client, query, envelope } = await documents();
  await query('update signers set notary = true where id = 11');
  const [holder, tx] = [await begun(database), await begun(database)];
  await holder.query('select from signers where id = 12 for update');
  await tx.query("set local lock_timeout = '1h'");
  expect(await client.transition(envelope, 1, 'cancel', { tx })).toMatchObject({ failed: ['no_notary'] });
});

serverTest.for([
  ['roll-ups', { envelope: { events: { complete: { from: 'sent', to: 'completed', lockBy: 'team' } } } }],
  ['cascades', { signer: { events: { void: { from: 'waiting', to: 'voided', lockBy: 'team' } } } }],
])('two batches whose %s take turns in opposite orders do not deadlock', async ([kind, changes]) => {
  const { database, query, machines, envelope, signer } = await documents(changes, { count: 5 });
  await query('delete from signers where id % 10 = 2');
  await query("update envelopes set team = case when id in (1, 4) then 'a' else 'b' end");
  await query('update signers set team = envelopes.team from envelopes where envelopes.id = envelope_id');
  const client = createClient({ db: poolFor(database), machines, retries: 0 });
  const batch = (ids, options = {}) =>
    kind === 'cascades'
      ? client.transitionMany(envelope, ids, 'cancel', options)
      : client.transitionMany(
          signer,
          ids.map((id) => 10 * id + 1),
          'sign',
          options,
        );
  // The turn of b is held, so that the second batch is first in line for it, and the first gets that of a.
  const tx = await begun(database);
  await batch([5], { tx });
  const second = batch([3, 4]);
  await waitForBlocked(database);
  const first = batch([1, 2]);
  await waitForBlocked(database, 2);
  await tx.query('commit');
  expect((await Promise.all([first, second])).flat().map(({ caused }) => caused.length)).toEqual([
    1, 1, 1, 1,
  ]);
});
