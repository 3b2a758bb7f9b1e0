import { spawnSync } from 'node:child_process';
import { generateMigration } from 'statewall/codegen';
import { baseline, createClient, createWorker, migrate, status } from 'statewall/postgres';
import { expect, onTestFinished, test } from 'vitest';
import { freshDatabase, poolFor, serverTest } from '../support/database.js';
import { postgresProgram, startPrivateServer } from '../support/private-server.js';
import { loggedInAs, sharedRoles } from '../support/roles.js';
import { setClockAhead } from '../support/time.js';
import { agent, ownTeam, signersPolicy, signersTable, signerWith, tenant, user } from './signers.js';

const { app, owner, worker } = sharedRoles('app', 'owner', 'worker');
const clean = { ok: true, findings: [] };

/** A database whose owner is no superuser, with a function that migrates it to a config. */
async function project(tables: string) {
  const database = await freshDatabase({});
  await database.query(`alter database ${new URL(database.url).pathname.slice(1)} owner to ${owner}`);
  const db = poolFor(loggedInAs(owner, database));
  await db.query(`${tables}; grant all on signers to ${app}, ${worker}`);
  let snapshot: Parameters<typeof generateMigration>[1];
  const next = (config) => {
    const migration = generateMigration(config, snapshot);
    snapshot = migration.snapshot;
    return migration;
  };
  const install = (config) => migrate({ db, migrations: [next(config)] });
  const pool = poolFor(loggedInAs(app, database));
  const team = (signer, number) =>
    createClient({ db: pool, machines: [signer] }).with({ settings: { 'app.team': number } });
  return { database, db, pool, next, install, team };
}

const forced = `${signersTable} ${signersPolicy} alter table signers force row level security`;
const perTeamIds = `create table signers (team int default ${ownTeam}, id int, status text default 'invited', email text, note text, primary key (team, id))`;

test.for([
  ['a primary key', perTeamIds],
  ['a table partitioned by tenant', `${perTeamIds} partition by list (team); ${signersPolicy}`],
])('a first install stops at a key that is only part of %s', async ([, setup]) => {
  await expect(freshDatabase({ machines: [signerWith()], setup })).rejects.toMatchObject({
    code: 'SW002',
    hint: expect.stringContaining("key: ['team', 'id']"),
  });
  await freshDatabase({ machines: [signerWith({ key: ['team', 'id'], tenant })], setup });
});

serverTest(
  'where such a key is installed, migrations go on, status reports it, and no replay crosses over',
  async () => {
    const { database, db, pool, install, team } = await project(
      `${perTeamIds}; create unique index for_now on signers (id); ${signersPolicy}`,
    );
    await install({ machines: [signerWith()], grantTo: app });
    await db.query('drop index for_now');
    const signer = signerWith({ deletable: ['void'] });
    const config = { machines: [signer], grantTo: app };
    await install(config);
    expect((await status({ db: pool, config })).findings).toMatchObject([
      { machine: 'signer', fix: expect.stringMatching(/key: \['team', 'id'\].*new name/) },
    ]);

    const create = (number) => team(signer, number).create(signer, { id: 1 }, { idempotencyKey: 'c' });
    const lapse = (number) => team(signer, number).transition(signer, 1, 'lapse', { idempotencyKey: 'k' });
    await create(1);
    await database.query('insert into signers (team, id) values (2, 1)');
    await lapse(1);
    for (const call of [create, lapse]) {
      expect(await call(2)).toMatchObject({ code: 'idempotency_conflict' });
      expect(await call(1)).toMatchObject({ replayed: true, row: { team: 1 } });
    }
  },
);

serverTest('adding tenant to a live machine fills it in, under forced policies too', async () => {
  const { database, db, next, install, team } = await project(forced);
  const [plain, signer] = [signerWith(), signerWith({ tenant })];
  await install({ machines: [plain], grantTo: app });
  const create = (machine, number, id) =>
    team(machine, number).create(machine, { id }, { idempotencyKey: 'k' });
  await create(plain, 1, 1);
  await database.query('insert into signers (id, team) select id, 2 from generate_series(2, 2100) id');
  const call = { actor: agent, input: { note: 'a' }, receipt: { arguments: {} } };
  await database.query("select from statewall.signer_transition('1', 'cancel', $1)", [JSON.stringify(call)]);
  await team(plain, 2).transition(plain, 1, 'lapse');
  await database.query('delete from signers where id = 2');

  const config = { machines: [signer], grantTo: app };
  await db.query(next(config).sql);
  await database.query('delete from signers where id = 3');
  expect((await status({ db, config })).findings).toMatchObject([{ kind: 'baseline', problem: 'pending' }]);
  const lists = async (one) =>
    [(await one.audit()).entries, await one.receipts(), await one.approvals()].map(({ length }) => length);
  expect(await lists(team(signer, 1))).toEqual([2, 1, 1]);
  expect(
    await lists(createClient({ db: database.db, machines: [signer] }).with({ scope: { team: 1 } })),
  ).toEqual([2, 1, 1]);

  await baseline({ db });
  expect(await status({ db, config })).toEqual(clean);
  expect(await lists(team(signer, 1))).toEqual([2, 1, 1]);
  expect(await team(signer, 2).history(signer, 3)).toHaveLength(2);
  expect(
    await database.query(
      'select entity_id, kind, code from statewall.history where tenant is null order by seq',
    ),
  ).toEqual([
    { entity_id: '2', kind: 'creation', code: null },
    { entity_id: '1', kind: 'transition', code: 'not_found' },
    { entity_id: '2', kind: 'deletion', code: null },
  ]);
  expect(await database.query("select entity_id from statewall.outbox where not payload ? 'tenant'")).toEqual(
    [{ entity_id: '2' }],
  );
  expect(
    await database.query("select from pg_class where relname = 'signers' and relforcerowsecurity"),
  ).toHaveLength(1);
  await database.query('delete from signers where id = 1');
  expect(await create(signer, 1, 1)).toMatchObject({ replayed: true });
  expect(await create(signer, 2, 5000)).toMatchObject({ ok: true, replayed: false });
});

serverTest('a key of create still answers once tenant is taken off again', async () => {
  const { install, team } = await project(forced);
  for (const [signer, replayed] of [
    [signerWith({ tenant }), false],
    [signerWith(), true],
  ]) {
    await install({ machines: [signer], grantTo: app });
    expect(await team(signer, 1).create(signer, { id: 1 }, { idempotencyKey: 'k' })).toMatchObject({
      replayed,
    });
  }
});

test('a tenant column that cannot be spelt one way is refused', async () => {
  const setup = signersTable.replace(`team int default ${ownTeam}`, 'team numeric');
  await expect(freshDatabase({ machines: [signerWith({ tenant })], setup })).rejects.toThrow(
    'has the type numeric',
  );
  expect(() => signerWith({ tenant: { column: 'team', setting: 'team' } })).toThrow('with a dot in it');
});

const forcedParts = `
  create table signers (id int primary key, team int, status text default 'invited', email text, note text) partition by hash (id);
  ${[0, 1].map((part) => `create table signers_${part} partition of signers for values with (modulus 2, remainder ${part});`).join('')}
  ${signersPolicy} ${signersPolicy.replaceAll('signers', 'signers_0')} alter table signers_0 force row level security`;

serverTest.for([
  ['a table', forced],
  ['a partition', forcedParts],
])("the owner's TRUNCATE is judged and recorded where %s hides rows from it", async ([, tables]) => {
  const { database, db, install } = await project(tables);
  await install({ machines: [signerWith({ tenant, deletable: ['lapsed'] })] });
  await database.query('insert into signers (id, team) select id, id from generate_series(1, 6) id');
  await expect(db.query('truncate signers')).rejects.toMatchObject({ code: 'SW001' });
  await database.query("update signers set status = 'lapsed'");
  if (tables === forcedParts)
    await expect(db.query('truncate signers_0')).rejects.toThrow('does not say which');
  await db.query('truncate signers');
  expect(
    await database.query(
      "select entity_id, tenant from statewall.history where kind = 'deletion' order by 1",
    ),
  ).toEqual(['1', '2', '3', '4', '5', '6'].map((id) => ({ entity_id: id, tenant: id })));
  expect(await database.query('select from statewall.moves')).toEqual([]);
});

serverTest('a backup works while no other role reads, and then migrate and status name the fix', async () => {
  // Such a role belongs to the whole server, and would be in every other test's status.
  const server = startPrivateServer();
  onTestFinished(server.stop);
  const db = poolFor(server);
  await db.query(
    `${signersTable} create role backup login in role pg_read_all_data; create role app; create role reader`,
  );
  const dump = () =>
    spawnSync(postgresProgram('pg_dump'), [server.url.replace('postgres@', 'backup@')], { stdio: 'ignore' })
      .status;
  const [machines, warnings] = [[signerWith()], []];
  const first = generateMigration({ machines });
  await migrate({ db, migrations: [first], onWarning: (warning) => warnings.push(warning) });
  expect([dump(), warnings]).toEqual([0, []]);

  await db.query('grant select on statewall.history to reader');
  expect((await status({ db, config: { machines } })).findings).toContainEqual(
    expect.objectContaining({ name: 'statewall.history', problem: 'disabled' }),
  );

  const config = { machines, grantTo: 'app' };
  await migrate({
    db,
    migrations: [first, generateMigration(config, first.snapshot)],
    onWarning: (warning) => warnings.push(warning),
  });
  expect(dump()).toBe(1);
  expect(await status({ db, config })).toEqual({ ...clean, warnings });
  await db.query(warnings[0].fix.split(': ')[1]);
  expect(dump()).toBe(0);
  expect(await status({ db, config })).toEqual(clean);
});

serverTest(
  "a worker that owns nothing does every job, and fires each tenant's timers under its policy",
  async () => {
    const { database, db, pool, install, team } = await project(forced);
    const signer = signerWith({ tenant });
    const config = { machines: [signer], grantTo: app, worker: { role: worker } };
    await install(config);
    for (const id of [1, 2, 3, 4, 5]) await team(signer, id % 2).create(signer, { id }, { actor: user });
    await db.query('select statewall.reinstall()');
    await setClockAhead(database, '8d');

    const topics = [];
    const options = {
      machines: [signer],
      ...config.worker,
      handler: ({ topic }) => topics.push(topic),
      retention: { history: '1d' },
    };
    const own = poolFor(loggedInAs(worker, database));
    const running = createWorker({ db: own, ...options });
    expect(await running.fireTimers()).toEqual({ fired: 5, rejected: 0, postponed: 0 });
    expect(await running.relay()).toEqual({ delivered: 5, failed: 0 });
    expect([(await running.stuck()).total.messages, await running.retry()]).toEqual([0, 0]);
    expect(await running.prune()).toMatchObject({ history: 10 });

    await db.query(`create policy scans on signers for select to ${worker} using (true)`);
    const stop = new AbortController();
    const errors = [];
    const run = createWorker({ db: own, ...options, onError: (error) => errors.push(error) }).run(
      stop.signal,
    );
    await expect
      .poll(() => database.query('select rows::int, hits::int from statewall.scans'))
      .toEqual([{ rows: 5, hits: 0 }]);
    stop.abort();
    await run;
    expect(errors).toEqual([]);

    await expect(own.query('delete from statewall.history')).rejects.toThrow('permission denied');
    const forged = `select statewall.announce(statewall.signer_rules(), statewall.new_intent('record_scan')), set_config('app.team', '1', true);
    update signers set status = 'invited'`;
    await expect(own.query(forged)).rejects.toMatchObject({ code: 'SW001' });
    await expect(pool.query("select statewall.prune('history', '0', 1)")).rejects.toThrow(
      'permission denied',
    );
    await install({ machines: [signer], grantTo: [app, worker] });
    await expect(createWorker({ db: own, ...options }).relay()).rejects.toThrow('worker.role');
  },
);
