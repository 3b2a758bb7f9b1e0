import { createTools, wrapTool } from 'statewall/agents';
import { createClient, createWorker } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { userProject } from '../support/cli.js';
import { connectionFor, freshDatabase, poolFor, serverTest, waitForBlocked } from '../support/database.js';
import { sharedRoles } from '../support/roles.js';
import {
  agent,
  operator,
  placesOf,
  setups,
  signersTable,
  signerWith,
  teams,
  tenant,
  user,
} from './signers.js';

const { app } = sharedRoles('app');
const signer = signerWith({ tenant });
const fresh = (machine = signer) => freshDatabase({ machines: [machine], setup: signersTable });
const workerOf = ({ db }, handler) => createWorker({ db, machines: [signer], handler, onError() {} });
const pathOf = (entries) =>
  entries.map(({ seq, at, kind, outcome, event, from, to, code }) => ({
    seq,
    at,
    kind,
    outcome,
    event,
    from,
    to,
    code,
  }));

/** Puts `text` wherever a caller can, in calls by `asker` that `reviewer` decides. */
async function spread(database, id, text, asker = agent, reviewer = user) {
  const { client } = database;
  const call = { actor: asker, context: { text }, input: { note: text } };
  const tools = createTools(client, { actor: asker, scope: 'all' });
  const tool = (name, note, more = {}) =>
    tools.find((each) => each.name === `${name}_signer`).execute({ signer_id: String(id), note, ...more });
  await client.create(
    signer,
    { id, team: 1, email: text },
    { actor: asker, context: { text }, idempotencyKey: `create ${id}` },
  );
  await workerOf(database, () => {}).relay();
  const { version } = await client.inspect(signer, id);
  expect(await tool('annotate', text, { version })).toMatchObject({ ok: true });
  await tool('sign', `no ${text}`);
  await client.deny((await tool('cancel', text)).approvalId, { actor: reviewer, reason: `Not for ${text}.` });
  await database.query('update statewall.timers set last_error = $1 where entity_id = $2', [
    text,
    String(id),
  ]);
  const lease = await client.acquireLease(signer, id, { owner: asker.id, duration: '1m' });
  await client.transition(signer, id, 'annotate', call);
  await client.releaseLease(signer, id, { token: lease.token });
  return call;
}

test("erase leaves none of an entity's content in any column of any table, and the path stays", async () => {
  const database = await fresh();
  const { client, query } = database;
  await spread(database, 2, 'KEPT');
  await spread(database, 3, 'SECRET');
  await spread(database, 4, 'SECRET');
  await query('delete from signers where id = 4');
  const call = await spread(database, 1, 'SECRET');
  const sign = () => client.transition(signer, 1, 'sign', { ...call, idempotencyKey: 'k' });
  await sign();
  await workerOf(database, ({ data }) => Promise.reject(new Error(`No ${data.email}`))).relay();
  const { approvalId } = await client.transition(signer, 1, 'cancel', call);
  const plan = { ...operator, set: { note: 'SECRET 2' } };
  await client.repair(signer, 3, { ...plan, confirm: (await client.repair(signer, 3, plan)).confirmation });
  await client.quarantine(signer, 3, { ...operator, reason: 'SECRET' });
  expect(await placesOf(database, 'SECRET')).toEqual([
    ...['arguments', 'context', 'input', 'reason', 'sealed', 'seen'].map((column) => `approvals.${column}`),
    ...[
      'history.context',
      'history.input',
      'history.message',
      'idempotency_keys.result',
      'outbox.last_error',
    ],
    ...['outbox.payload', 'quarantine.reason', 'receipts.receipt', 'timers.last_error'],
  ]);
  const [path, kept] = [pathOf(await client.history(signer, 1)), await placesOf(database, 'KEPT')];

  const erase = () =>
    client.erase(signer, [1, 3, 4, 9], { ...operator, set: { email: 'erased', note: null } });
  expect(await erase()).toEqual({ erased: ['1', '3', '4'], notFound: ['9'], pendingMessages: 1 });
  expect(await placesOf(database, 'SECRET')).toEqual([]);
  expect(await placesOf(database, 'KEPT')).toEqual(kept);
  expect(await query('select status, email, note from signers where id = 1')).toEqual([
    { status: 'signed', email: 'erased', note: null },
  ]);
  await erase();
  const history = await client.history(signer, 1);
  expect(pathOf(history.slice(0, -1))).toEqual(path);
  expect(history.at(-1)).toMatchObject({
    kind: 'erasure',
    actor: operator.actor,
    message: operator.reason,
    input: { columns: ['note', 'email'] },
    tenant: '1',
  });
  expect((await client.scan(signer)).violations).toEqual([]);
  expect(await client.stateAt(signer, 4, new Date())).toBeUndefined();
  expect(await client.approve(approvalId, { actor: user })).toMatchObject({ code: 'approval_closed' });
  await expect(query("update signers set email = 'x' where id = 1")).rejects.toMatchObject({ code: 'SW001' });

  const create = (id) =>
    client.create(signer, { id, team: 1, email: 'SECRET' }, { actor: agent, idempotencyKey: `create ${id}` });
  expect(await sign()).toMatchObject({ ok: true, replayed: true, row: { email: 'erased' } });
  expect(await create(1)).toMatchObject({ ok: true, replayed: true, row: { id: 1, email: 'erased' } });
  expect(await create(4)).toMatchObject({ ok: true, replayed: true, row: { id: 4, email: null } });
  expect(await placesOf(database, 'SECRET')).toEqual([]);

  const messages = [];
  const worker = workerOf(database, (message) => messages.push(message));
  await worker.retry();
  await worker.relay();
  expect(messages).toEqual([
    expect.objectContaining({ topic: 'signed', erased: true, data: { id: 1, status: 'signed' } }),
  ]);
});

test("a wrapped tool's body that has run is still known to have, after an erasure", async () => {
  const { client, query } = await fresh();
  await client.create(signer, { id: 1 });
  const keys = [];
  const execute = async (_, { idempotencyKey }) => {
    keys.push(idempotencyKey);
    if (keys.length === 1) await query("update signers set note = 'changed under the body'");
  };
  const wrap = [
    wrapTool(signer, 'lapse', { name: 'lapse', inputSchema: { type: 'object' }, id: () => 1, execute }),
  ];
  const lapse = createTools(client, { actor: agent, scope: 'all', wrap }).find(
    ({ name }) => name === 'lapse',
  );
  await lapse.execute({});
  const pending = () => client['~tools'].standing(signer, 1, ['lapse']);
  const before = await pending();
  await client.erase(signer, 1, operator);
  expect(await pending()).toEqual(before);
  expect(before.get('lapse')).toMatchObject({ unrecorded: true, providerKey: keys[0] });
});

test.for([
  [{ email: null }, 'Cannot erase signer 1'],
  [{ note: 'bad' }, 'would break the rule "fine_note"'],
  [{ status: 'void' }, 'cannot write the key or the state'],
  [{ team: 2 }, 'cannot write the tenant'],
  [{ mail: 'x' }, 'no column "mail"'],
])('erase with set %j is refused, and changes nothing', async ([set, message]) => {
  const invariants = {
    fine_note: { in: ['signed'], message: 'Bad.', check: (eb) => eb('note', 'is distinct from', 'bad') },
  };
  const machine = signerWith({ tenant, invariants });
  const database = await fresh(machine);
  await database.client.importRows(machine, [{ id: 1, status: 'signed', email: 'a' }], {
    context: { text: 'SECRET' },
  });
  await expect(database.client.erase(machine, 1, { ...operator, set })).rejects.toThrow(message);
  expect(await database.client.history(machine, 1)).toMatchObject([{ context: { text: 'SECRET' } }]);
});

test("eraseActor replaces one person's id wherever it stands, and nobody else's", async () => {
  const database = await fresh();
  const { client } = database;
  const person = { type: 'user', id: 'ann+1@a.example' };
  await spread(database, 1, 'text', { ...agent, onBehalfOf: person }, { type: 'user', id: 'boss' });
  await spread(database, 2, `for ${person.id}.`, agent, person);
  const [{ id: denied }] = await client.approvals({ machine: signer, id: 2, status: 'denied' });
  await client.deny(denied, { actor: user });
  await client.transition(signer, 2, 'sign', { actor: person, input: { note: 'a' }, idempotencyKey: 'k' });
  const { approvalId } = await client.transition(signer, 1, 'cancel', {
    actor: { ...agent, onBehalfOf: person.id },
    input: { note: 'a' },
  });
  await client.acquireLease(signer, 1, { owner: person.id, duration: '1m' });
  await client.transition(signer, 1, 'lapse', { context: { [person.id]: 1 } });
  await client.quarantine(signer, 1, { actor: person, reason: `Ask ${person.id}` });
  expect((await placesOf(database, person.id)).length).toBeGreaterThan(13);

  const { alias, pendingMessages } = await client.eraseActor(person, {
    actor: person,
    reason: `${person.id} asked.`,
  });
  expect(await placesOf(database, person.id)).toEqual([]);
  expect(pendingMessages).toBe(1);
  expect(await client.approval(denied)).toMatchObject({ decidedBy: { type: 'user', id: alias } });
  expect(await client.approval(approvalId)).toMatchObject({
    status: 'stale',
    requestedBy: { ...agent, onBehalfOf: alias },
  });
  expect((await client.audit({ limit: 1 })).entries).toMatchObject([
    { kind: 'erasure', message: `${alias} asked.` },
  ]);
  expect((await client.scan(signer)).violations).toEqual([]);
  expect(
    await client.transition(signer, 2, 'sign', { actor: person, input: { note: 'a' }, idempotencyKey: 'k' }),
  ).toMatchObject({ replayed: true });
});

test.for([
  ['7', ['17', '7']],
  ['ann', ['joann', 'ann.lee@a.example', 'ann-2']],
  ['a"b\\(', ['a"b']],
  ['invited', []],
])('erasing the user %s leaves alike ids, values and states alone', async ([id, others]) => {
  const { client } = await fresh();
  await client.create(signer, { id: 7 }, { actor: { type: 'user', id } });
  const actors = [
    { type: 'agent', id },
    ...others.filter((other) => other !== id).map((other) => ({ type: 'user', id: other })),
  ];
  for (const actor of actors)
    await client.transition(signer, 7, 'annotate', { actor, input: { note: others.join(' ') } });
  const [, ...before] = await client.history(signer, 7);
  const { alias } = await client.eraseActor({ type: 'user', id }, operator);
  const [first, ...after] = await client.history(signer, 7);
  expect(first).toMatchObject({ actor: { id: alias }, to: 'invited' });
  expect(after).toEqual(before);
});

serverTest.for(Object.entries(setups))(
  'with %s, erasure is privileged, and keeps to the tenant',
  async ([, setup]) => {
    const { database, signer, team } = await teams(app, setup);
    for (const id of [1, 2])
      await team(id).create(signer, { id }, { actor: user, context: { text: `TEAM ${id}` } });
    const calls = [() => team(1).erase(signer, [1, 2], operator), () => team(1).eraseActor(user, operator)];
    const canErase = setup.policy || setup.more.tenant;
    for (const call of calls)
      await expect(call()).rejects.toThrow(canErase ? 'permission denied' : 'with a scope cannot');
    if (!canErase) return;
    await expect(team(1).erase(signer, 1, { reason: 'x' })).rejects.toThrow('without an actor and a reason');

    await database.query(`grant execute on function statewall.privileged_erase to ${app}`);
    expect(await calls[0]()).toMatchObject({ erased: ['1'], notFound: ['2'] });
    if (setup.more.tenant) await calls[1]();
    else await expect(calls[1]()).rejects.toThrow('Use a role that sees every row');
    expect(await placesOf(database, 'TEAM 1')).toEqual([]);
    expect(await team(2).history(signer, 2)).toMatchObject([{ actor: user, context: { text: 'TEAM 2' } }]);
  },
);

serverTest(
  'only a role that may erase can change a frozen column in its name, and none can change a state',
  async () => {
    const { database, pool } = await teams(app, setups['a scope alone']);
    await database.client.importRows(signerWith(), [{ id: 1, email: 'a', status: 'signed' }]);
    const forge = (set) =>
      pool.query(
        `select statewall.announce(statewall.signer_rules(), statewall.new_intent('erase')); update signers set ${set}`,
      );
    await expect(forge("email = 'b'")).rejects.toMatchObject({ code: 'SW001' });
    await expect(pool.query(`select statewall.erase_batch('signer', '{}')`)).rejects.toThrow(
      'permission denied',
    );
    await database.query(`grant execute on function statewall.privileged_erase to ${app}`);
    await expect(forge("status = 'invited'")).rejects.toMatchObject({ code: 'SW001' });
  },
);

serverTest(
  'a long history is erased in batches that hold no row of the user, and a second run finishes after a crash',
  async () => {
    const database = await fresh();
    await database.client.create(
      signer,
      { id: 1, email: 'SECRET' },
      { actor: user, context: { text: 'SECRET' } },
    );
    await database.query(`insert into statewall.history select copy.* from statewall.history h, generate_series(1, 4500) place,
    jsonb_populate_record(h, jsonb_build_object('seq', h.seq + place, 'kind', 'transition', 'event', 'annotate', 'from_state', 'invited')) copy`);
    await database.query("select setval('statewall.history_seq', 5000)");
    const holder = await connectionFor(database);
    await holder.query('begin; select from statewall.history order by seq desc limit 1 for update');
    const client = createClient({ db: poolFor(database), machines: [signer] });
    const erase = () => client.erase(signer, 1, { ...operator, set: { email: 'erased' } });
    const crashed = erase().catch((error) => error);
    await waitForBlocked(database);
    await database.query('select from signers for update nowait');
    expect(await database.query('select from statewall.history where context is not null')).toHaveLength(501);
    await database.query(
      "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'",
    );
    expect(await crashed).toBeInstanceOf(Error);
    await holder.query('rollback');

    await erase();
    expect(await placesOf(database, 'SECRET')).toEqual([]);
    expect(await database.query("select from statewall.history where kind = 'erasure'")).toHaveLength(1);
    await client.eraseActor(user, operator);
    expect(await placesOf(database, '"ann"')).toEqual([]);
  },
);

serverTest("the commands erase and erase-actor, and a tenant's audit and stats", async () => {
  const database = await fresh();
  await database.client.create(signer, { id: 1, team: 1, email: 'SECRET' }, { actor: user });
  const { statewall } = userProject({
    'statewall.config.ts': `export { default } from './machines.js';`,
    'machines.ts': `import { defineMachine } from 'statewall';
      export default { machines: [defineMachine({ name: 'signer', table: 'signers', tenant: { column: 'team' }, initial: 'invited', states: { invited: {} }, events: {} })] };`,
  });
  const flags = ['--actor', 'user:dpo', '--reason', 'Asked for.', '--url', database.url];
  expect(await statewall('erase', 'signer', '1', '2', '--set', 'email=erased', ...flags)).toMatchObject({
    code: 1,
    stdout:
      'signer 2 was not found.\nErased 1 entity. 1 message will still leave, without what was erased.\n',
  });
  expect(await statewall('erase-actor', 'user:ann', ...flags)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('is now erased-'),
  });
  expect([await placesOf(database, 'SECRET'), await placesOf(database, '"ann"')]).toEqual([[], []]);
  const read = async (command, team) =>
    JSON.parse((await statewall(command, '--scope', `team=${team}`, '--json', '--url', database.url)).stdout);
  expect([(await read('audit', 1)).entries.length, (await read('audit', 2)).entries.length]).toEqual([2, 0]);
  expect([
    (await read('stats', 1)).signer.outbox_lag_seconds > 0,
    (await read('stats', 2)).signer.outbox_lag_seconds,
  ]).toEqual([true, 0]);
});

test('a retry after an erasure shows no later row with that id, and stores nothing again', async () => {
  const database = await fresh();
  const team = (number) => database.client.with({ scope: { team: number } });
  const create = () => team(1).create(signer, { id: 1, email: 'SECRET' }, { idempotencyKey: 'k' });
  const annotate = createTools(team(1), { actor: agent, scope: 'all' }).find(
    ({ name }) => name === 'annotate_signer',
  );
  const call = () => annotate.execute({ signer_id: '1', note: 'SECRET', version }, { callId: 'c' });
  const { version } = await create();
  await call();
  await expect(team(1).erase(signer, 1, { ...operator, set: { note: undefined } })).rejects.toThrow(
    'set.note is undefined',
  );
  await team(1).erase(signer, 1, { ...operator, set: { email: null, note: null } });
  expect(await call()).toMatchObject({ ok: true });
  expect(await placesOf(database, 'SECRET')).toEqual([]);
  expect(await database.client.replay(signer)).toMatchObject({ entries: 2, total: 0 });

  await database.query("update signers set team = 2, note = 'of the other'");
  expect(await create()).toMatchObject({ replayed: true, row: { team: 1, note: null } });
});

test('erase finds the calls that missed a row, however they spelt its id', async () => {
  const machine = signerWith({ key: ['team', 'id'] });
  const setup =
    "create table signers (team int, id uuid, status text default 'invited', email text, note text, primary key (team, id))";
  const database = await freshDatabase({ machines: [machine], setup });
  const id = { team: 1, id: 'aaaaaaaa-0000-0000-0000-000000000000' };
  await database.client.create(machine, id);
  await database.query('delete from signers');
  const late = (given) =>
    database.client.transition(machine, given, 'annotate', { input: { note: 'SECRET' } });
  await late(id);
  // As release 0.0.0 filed it.
  await database.query(
    "update statewall.history set entity_id = replace(entity_id, ' ', '') where code = 'not_found'",
  );
  await late({ team: '01', id: id.id.toUpperCase() });
  expect(await database.client.history(machine, id)).toHaveLength(3);
  await database.client.erase(machine, id, operator);
  expect(await placesOf(database, 'SECRET')).toEqual([]);
});

serverTest(
  'a tenant erases its deleted rows once their history is pruned, and is told of a row that it cannot see',
  async () => {
    const { database, signer, team } = await teams(app);
    await database.query(`grant execute on function statewall.privileged_erase to ${app}`);
    for (const id of [1, 2])
      await team(id).create(signer, { id, email: `TEAM ${id}` }, { idempotencyKey: 'k' });
    await database.query('delete from signers');
    await createWorker({ db: database.db, machines: [signer], retention: { history: '0s' } }).prune();
    expect(await team(1).erase(signer, [1, 2], operator)).toEqual({
      erased: ['1'],
      notFound: ['2'],
      pendingMessages: 1,
    });
    expect([await placesOf(database, 'TEAM 1'), await placesOf(database, 'TEAM 2')]).toEqual([
      [],
      ['idempotency_keys.result', 'outbox.payload'],
    ]);

    await database.query('insert into signers (id, team) values (3, 1)');
    await database.query('create policy not_three on signers as restrictive using (id <> 3)');
    await expect(team(1).erase(signer, 3, operator)).rejects.toThrow('row-level security hides its row');
    expect(await team(2).erase(signer, 3, operator)).toMatchObject({ notFound: ['3'] });
  },
);

serverTest("in the caller's transaction, erasure needs no second connection", async () => {
  const database = await fresh();
  const db = poolFor(database, { max: 1 });
  const client = createClient({ db, machines: [signer] });
  await client.create(signer, { id: 1 });
  const tx = await db.connect();
  try {
    await tx.query('begin');
    await client.transition(signer, 1, 'sign', { tx, actor: user, input: { note: 'no SECRET' } });
    await client.erase(signer, 1, { ...operator, tx });
    await client.eraseActor(user, { ...operator, tx });
    await tx.query('commit');
  } finally {
    tx.release();
  }
  await client.flush();
  expect([await placesOf(database, 'SECRET'), await placesOf(database, '"ann"')]).toEqual([[], []]);
});
