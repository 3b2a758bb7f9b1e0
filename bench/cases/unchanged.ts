import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import pg from 'pg';
import { testDatabase } from 'statewall/testing';
import { buildCommit, firstRelease, root } from '../earlier-build.js';
import { callers, compare } from '../rounds.js';
import { actor, ring, table } from '../shop.js';

const rows = 10_000;

/** What a plain machine pays for the features that came after the commit in BENCH_SINCE. */
export async function* unchanged(url: string) {
  const since = process.env.BENCH_SINCE ?? firstRelease;
  const [was, is] = [await plainMachineOn(buildCommit(since), url), await plainMachineOn(root, url)];
  for (const job of Object.keys(is.jobs) as (keyof typeof is.jobs)[]) {
    const { ratio } = await compare({ was: was.jobs[job], is: is.jobs[job] });
    yield ratio(`rate of ${job} on a plain machine, against ${since}`, 'is', 'was', { atLeast: 0.9 });
  }
  for (const { close } of [was, is]) await close();
}

async function plainMachineOn(statewall: string, url: string) {
  const load = createRequire(join(statewall, 'package.json'));
  const { createClient, migrate } = load('statewall/postgres');
  const order = ring(2, { define: load('statewall').defineMachine });
  const database = await testDatabase({ url, machines: [], setup: table('orders') });
  const db = new pg.Pool({ connectionString: database.url, max: 8, idleTimeoutMillis: 0 });
  await migrate({ db, migrations: [load('statewall/codegen').generateMigration({ machines: [order] })] });
  await db.query(`insert into orders (id) select generate_series(1, ${rows})`);
  await db.query('vacuum analyze');
  const client = createClient({ db, machines: [order] });
  let next = 0;
  const each = (call: (options: object) => Promise<{ ok: boolean }>) =>
    callers(8, async () => Number((await call({ actor, idempotencyKey: randomUUID() })).ok));
  const flipAll = `update orders set status = case status when 'state_0' then 'state_1' else 'state_0' end where id <= ${rows}`;
  return {
    jobs: {
      '`transition`': each((options) => client.transition(order, 1 + (next++ % rows), 'advance', options)),
      '`preview`': each((options) => client.preview(order, 1 + (next++ % rows), 'advance', options)),
      'a direct `UPDATE`': {
        prepare: () => db.query('vacuum'),
        run: async () => Number((await db.query(flipAll)).rowCount),
      },
      '`create`': each((options) => client.create(order, { id: rows + ++next }, options)),
    },
    close: () => db.end().then(database.close),
  };
}
