import { randomUUID } from 'node:crypto';
import { defineMachine } from 'statewall';
import { generateMigration } from 'statewall/codegen';
import { createClient, migrate, status } from 'statewall/postgres';
import { onTestFinished } from 'vitest';
import { connectionFor, freshDatabase, serverUrl, template } from '../support/database.js';

export const ordersTable = (type = 'text') =>
  `create table orders (id serial primary key, status ${type} not null, total integer default 10, ref text);`;

/** An order goes from `first` to `second` to "done". */
export function order({ first = 'open', second = 'paid', states = {}, events = {}, ...rest } = {}) {
  return defineMachine({
    name: 'order',
    table: 'orders',
    initial: first,
    states: { [first]: {}, [second]: {}, done: {}, ...states },
    events: { pay: { from: first, to: second }, finish: { from: second, to: 'done' }, ...events },
    ...rest,
  });
}

/** A database whose definitions a test changes, one migration at a time. */
export async function evolving(setup = ordersTable(), options = {}) {
  const database = await freshDatabase({ setup, template: options.schema ? undefined : template });
  const { db, query } = database;
  const applied = [];
  let config = { machines: [], ...options };
  const next = (...machines) => generateMigration({ ...config, machines }, applied.at(-1)?.snapshot);
  const sw = `"${options.schema ?? 'statewall'}"`;
  return {
    ...database,
    applied,
    next,
    async apply(...machines) {
      const migration = next(...machines);
      await migrate({ db, migrations: [migration], schema: config.schema });
      applied.push(migration);
      config = { ...config, machines };
      return createClient({ db, machines, schema: config.schema });
    },
    findings: async () => (await status({ db, config })).findings,
    stored: async (table = 'orders') =>
      (await query(`select status::text from ${table} order by id`)).map((row) => row.status),
    /** One entity's applied entries, as "via: from > to". */
    path: async (id) =>
      (
        await query(
          `select format('%s: %s > %s', via, from_state, to_state) as step from ${sw}.history
           where entity_id = $1 and outcome = 'applied' order by seq`,
          [String(id)],
        )
      ).map((row) => row.step),
  };
}

/** A role for the running test. Ask for it before the database, so that it is dropped after. */
export async function freshRole() {
  const role = `statewall_change_${randomUUID().slice(0, 8)}`;
  const admin = await connectionFor({ url: serverUrl });
  await admin.query(`create role ${role}`);
  onTestFinished(() => admin.query(`drop role ${role}`));
  return role;
}
