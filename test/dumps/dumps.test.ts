import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { nextMigration, readMigrations } from 'statewall/codegen';
import { createClient, createWorker, migrate } from 'statewall/postgres';
import { expect } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { run } from '../support/cli.js';
import { freshDatabase, serverTest } from '../support/database.js';
import { postgresProgram } from '../support/private-server.js';
import { withRoles } from '../support/roles.js';
import { approveFirst, readAll, refundMachine, refundTable, role } from './refund.js';

const here = import.meta.dirname;
const versions = readdirSync(here).filter((name) => /^\d/.test(name));

// The new event makes a migration necessary even for the dump of this version.
const refund = refundMachine({ withdraw: { from: 'requested', to: 'settled' } });
const machines = [refund];

withRoles([role]);

async function rowCounts({ query }): Promise<Record<string, number>> {
  const tables = await query("select tablename from pg_tables where schemaname = 'statewall'");
  const count = async ({ tablename }) => [
    tablename,
    (await query(`select from statewall.${tablename}`)).length,
  ];
  return Object.fromEntries(await Promise.all(tables.map(count)));
}

async function restored(version: string) {
  const database = await freshDatabase({});
  const args = ['-X', '-v', 'ON_ERROR_STOP=1', '-f', 'dump.sql', `--dbname=${database.url}`];
  expect(await run(postgresProgram('psql'), args, join(here, version))).toMatchObject({
    code: 0,
    stderr: '',
  });
  return database;
}

serverTest("this version's dump has rows in each of Statewall's tables (if not: npm run dump)", async () => {
  const tables = Object.keys(await rowCounts(await freshDatabase({ machines, setup: refundTable })));
  const counts = await rowCounts(await restored(manifest.version));
  expect(tables).toContain('history');
  expect(tables.filter((table) => !counts[table])).toEqual([]);
});

serverTest.for(versions)(
  'the dump of %s restores, migrates, reads back whole and carries on',
  async (version) => {
    const database = await restored(version);
    const { db, query } = database;
    const before = await rowCounts(database);
    const folder = join(here, version, 'migrations');
    const next = nextMigration({ machines, grantTo: role }, folder);
    expect(await migrate({ db, migrations: [...readMigrations(folder), next] })).toEqual([next.name]);
    expect(await query('select * from statewall.drift()')).toEqual([]);
    const after = await rowCounts(database);
    expect(Object.keys(before).filter((table) => !(after[table] >= before[table]))).toEqual([]);

    // Later versions may add fields.
    const client = createClient({ db, machines });
    const read = JSON.parse(readFileSync(join(here, version, 'read.json'), 'utf8'));
    expect(await readAll(client, refund)).toMatchObject(read);

    expect(await approveFirst(client, refund)).toMatchObject({ replayed: true, to: 'approved' });
    expect(await client.transition(refund, 3, 'withdraw')).toMatchObject({ code: 'leased' });
    expect(await client.transition(refund, 4, 'withdraw')).toMatchObject({ ok: true });
    expect(await client.transition(refund, 5, 'withdraw')).toMatchObject({ code: 'quarantined' });
    // A restore changes every row's version, so a request that was waiting fails safe.
    const approvals = await client.approvals({ status: 'all' });
    expect(approvals.map(({ status }) => status).sort()).toEqual(['denied', 'stale']);

    const topics: string[] = [];
    const worker = createWorker({ db, machines, handler: ({ topic }) => void topics.push(topic) });
    await worker.relay();
    expect(topics).toEqual(['refund.sent']);
    expect(await worker.fireTimers()).toMatchObject({ fired: 1 });
    await expect(query("update refunds set status = 'sent' where id = 1")).rejects.toMatchObject({
      code: 'SW001',
    });
    expect((await client.scan(refund)).violations).toMatchObject([{ id: '5', rule: 'positive' }]);
  },
);
