import { createTools } from 'statewall/agents';
import { createWorker } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { freshDatabase, serverTest } from '../support/database.js';
import { sharedRoles } from '../support/roles.js';
import { findings, withTriggersOff } from '../support/tamper.js';
import { agent, placesOf, setups, signersTable, signerWith, teams, user } from './signers.js';

const { app } = sharedRoles('app');
const signer = signerWith();
const note = { input: { note: 'OLD' } };
const retention = { history: '7y', receipts: '90d', approvals: '90d' };
const yearsAgo = (years: number) => new Date(Date.now() - years * 365.25 * 86_400_000);
const prune = ({ db }, more = {}) => createWorker({ db, machines: [signer], retention, ...more }).prune();

/** Moves all that is recorded into the past. */
function age({ query }, by = '8 years') {
  return query(`do $$ begin
    update statewall.history set at = at - interval '${by}';
    update statewall.receipts set at = at - interval '${by}';
    update statewall.approvals set requested_at = requested_at - interval '${by}', decided_at = decided_at - interval '${by}'; end $$`);
}

async function withPast() {
  const database = await freshDatabase({ machines: [signer], setup: signersTable });
  const { client, query } = database;
  await query("insert into signers (id, email) select id, 'a' from generate_series(1, 4) id");
  await client.transition(signer, 1, 'sign', { actor: user, ...note });
  await query('delete from signers where id = 3');
  const cancel = createTools(client, { actor: agent, scope: 'all' }).find(
    ({ name }) => name === 'cancel_signer',
  );
  await client.deny((await cancel.execute({ signer_id: '2', note: 'OLD' })).approvalId, { actor: user });
  await client.transition(signer, 4, 'cancel', { actor: agent, input: { note: 'waiting' } });
  await age(database);
  await client.transition(signer, 2, 'lapse');
  return database;
}

test('pruned history leaves a starting point, so the scan, stateAt and replay stay right or say so', async () => {
  const database = await withPast();
  const { client } = database;
  expect(await prune(database, { retention: {} })).not.toHaveProperty('history');
  expect(await client.stateAt(signer, 1, yearsAgo(9))).toBeUndefined();
  expect(await prune(database)).toMatchObject({ history: 9, receipts: 1, approvals: 1 });
  expect(await prune(database)).toMatchObject({ history: 0, receipts: 0, approvals: 0 });
  expect(await placesOf(database, 'OLD')).toEqual([]);
  expect(await client.approvals()).toMatchObject([{ entityId: '4' }]);

  expect(await client.history(signer, 1)).toMatchObject([{ kind: 'baseline', to: 'signed', actor: null }]);
  expect(await client.history(signer, 2)).toMatchObject([
    { kind: 'baseline', to: 'invited' },
    { to: 'lapsed' },
  ]);
  expect(await client.history(signer, 3)).toEqual([]);
  const statesAt = (time) => Promise.all([1, 2, 3].map((id) => client.stateAt(signer, id, time)));
  expect(await statesAt(yearsAgo(5))).toEqual(['signed', 'invited', undefined]);
  for (const id of [1, 3])
    await expect(client.stateAt(signer, id, yearsAgo(9))).rejects.toThrow('cannot be known');
  expect(await client.replay(signer)).toMatchObject({ entries: 1, prunedUntil: expect.any(Date) });
  expect(await client.replay(signer, { since: yearsAgo(1) })).not.toHaveProperty('prunedUntil');

  await database.query('insert into signers (id) values (3)');
  expect(findings(await client.scan(signer))).toEqual([]);
  await withTriggersOff(
    database,
    "update signers set status = 'void' where id = 1",
    'delete from signers where id = 4',
  );
  expect(findings(await client.scan(signer))).toEqual(['1 history_mismatch', '4 missing_row']);

  await age(database);
  await prune(database);
  expect(await client.history(signer, 2)).toMatchObject([{ kind: 'baseline', to: 'lapsed' }]);
});

test('the archive gets all that goes, and nothing goes if it fails', async () => {
  const database = await withPast();
  const stored = async () => {
    const rows =
      await database.query(`select 'history' as kind, to_jsonb(t) as record from statewall.history t where kind <> 'baseline'
      union all select 'receipts', to_jsonb(t) from statewall.receipts t union all select 'approvals', to_jsonb(t) from statewall.approvals t`);
    return rows;
  };
  const before = await stored();
  const failures = [() => Promise.reject(new Error('The bucket is full.')), () => new Promise(() => {})];
  for (const archive of failures)
    await expect(prune(database, { archive, handlerTimeout: '20ms' })).rejects.toThrow('The archive failed');
  expect(await stored()).toEqual(before);

  const archived = [];
  await prune(database, {
    archive: ({ kind, records }) => archived.push(...records.map((record) => ({ kind, record }))),
  });
  const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  expect(archived).toHaveLength(11);
  expect(sorted([...archived, ...(await stored())])).toEqual(sorted(before));
});

serverTest(
  'two workers prune a history of many batches at once, and one starting point is left',
  async () => {
    const database = await freshDatabase({ machines: [signer], setup: signersTable });
    await database.query('insert into signers (id) select generate_series(1, 1300)');
    await database.query("update signers set status = 'lapsed'");
    await age(database);
    const counts = await Promise.all([prune(database), prune(database)]);
    expect(counts[0].history + counts[1].history).toBe(2600);
    expect(
      await database.query('select kind, to_state, count(*)::int from statewall.history group by 1, 2'),
    ).toEqual([{ kind: 'baseline', to_state: 'lapsed', count: 1300 }]);
  },
);

serverTest("pruning shows no tenant the receipts of an id's earlier life", async () => {
  const { database, signer, team } = await teams(app, setups['a policy alone']);
  for (const number of [1, 2]) {
    await database.query('delete from signers');
    await team(number).create(signer, { id: 1 });
    const tools = createTools(team(number), { actor: agent, scope: 'all' });
    for (const note of ['a', 'b'])
      await tools
        .find(({ name }) => name === 'annotate_signer')
        .execute({ signer_id: '1', note: note + number });
  }
  for (const _ of [1, 2]) {
    await team(2).transition(signer, 1, 'annotate', note);
    await age(database);
    await prune(database, { retention: { history: '7y' } });
    expect((await team(2).receipts()).map((receipt) => receipt.arguments.note)).toEqual(['a2', 'b2']);
  }
});
