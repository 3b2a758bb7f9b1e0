import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import { defineMachine, type Machine, type UntypedDB } from 'statewall';
import { createClient, createWorker } from 'statewall/postgres';
import { testDatabase } from 'statewall/testing';
import { createMachine, transition } from 'xstate';

export const actor = { type: 'user', id: 'u_17' };

const rules = {
  when: { has_amount: { message: 'It has no amount.', check: (eb) => eb('amount', '>', 0) } },
  set: (eb) => ({ steps: eb('steps', '+', 1) }),
};

/** States in a ring, so that `advance` is always legal and a run never uses its rows up. */
export function ring(
  size: number,
  { state = {}, advance = rules as object, others = 0, define = defineMachine } = {},
) {
  const name = (index: number) => `state_${index % size}`;
  const list = <Item>(length: number, item: (index: number) => Item) =>
    Array.from({ length }, (_, index) => item(index));
  return define({
    name: 'order',
    table: 'orders',
    initial: name(0),
    states: Object.fromEntries(list(size, (index) => [name(index), state])),
    events: {
      ...Object.fromEntries(
        list(others, (index) => [
          `skip_${index}`,
          { from: name(index), to: name(index + 2 + Math.floor(index / size)) },
        ]),
      ),
      advance: {
        branches: list(size, (index) => ({ from: name(index), to: name(index + 1) })),
        tool: true,
        ...advance,
      },
    },
  }) as Machine;
}

/** Each timer that fires starts the next, so the backlog keeps its size. */
export const timed = { state: { after: { '1ms': 'advance' } } };
export const timedRing = ring(2, timed);

export const table = (name: string) => `create table ${name} (
  id integer primary key, status text not null default 'state_0', customer_id integer not null default 7,
  amount integer not null default 100, steps integer not null default 0, note text);`;

/** The same rows twice: `orders` under a machine, and `plain_orders` with a hand-written history. */
export async function openShop(url: string, { rows = 100_000, machine = ring(2) } = {}) {
  const database = await testDatabase({
    url,
    machines: [machine],
    setup: `${table('orders')} ${table('plain_orders')}
      create table plain_history (
        id bigserial primary key, order_id integer not null, event text not null, from_state text not null,
        to_state text not null, actor jsonb not null, idempotency_key text not null, at timestamptz not null default now(),
        unique (order_id, idempotency_key));`,
  });
  // What the trigger would write, in bulk: a million rows would take it minutes.
  await database.query(`do $$ begin
    set local session_replication_role = replica;
    insert into orders (id) select generate_series(1, ${rows});
    insert into plain_orders select * from orders;
    insert into statewall.history select entry.*
    from orders, statewall.new_entry(statewall.order_rules(), 'creation', id::text, null, status, null) entry;
    perform statewall.retime_state(statewall.order_rules(), 'state_0') where statewall.order_rules() -> 'timed' <> '[]';
  end $$`);
  await database.query('vacuum analyze');

  const opened: Kysely<UntypedDB>[] = [];
  const open = (delay = 0, options = '') => {
    const pool = new pg.Pool({ connectionString: database.url, options, max: 8, idleTimeoutMillis: 0 }).on(
      'error',
      () => {},
    );
    if (delay > 0) pool.on('connect', (client) => delayQueries(client, delay));
    const db = new Kysely<UntypedDB>({ dialect: new PostgresDialect({ pool }) });
    opened.push(db);
    return db;
  };
  const connect = ({ delay = 0, coalesce = false, settings = '' } = {}) => {
    const db = open(delay, settings);
    const client = createClient({ db, machines: [machine], coalesce });
    return {
      client,
      byHand: (id: number) => byHand(db, id),
      bare: (id: number) => bare(db, 'plain_orders', id, { status: 'state_1' }),
      edit: (table: string, id: number) => bare(db, table, id, { note: 'edited' }),
      async statewall(id: number) {
        await client.transitionOrThrow(machine, id, 'advance', { actor, idempotencyKey: randomUUID() });
        return 1;
      },
      async many(ids: number[]) {
        const results = await client.transitionMany(machine, ids, 'advance', {
          actor,
          idempotencyKey: randomUUID(),
        });
        if (!results.every((result) => result.ok)) throw new Error('A batch was rejected.');
        return ids.length;
      },
    };
  };
  let last = 0;
  return {
    url: database.url as string,
    query: database.query,
    scan: async () => (await database.client.scan(machine)).rows,
    connect,
    /** As a role that owns nothing, and that a policy on both tables holds to one customer. */
    async connectAsTenant() {
      const role = `tenant_${randomUUID().slice(0, 8)}`;
      const policy = (name: string) => `alter table ${name} enable row level security;
        create policy own on ${name} using (customer_id = current_setting('app.customer')::integer);`;
      await database.query(`create role ${role}; ${policy('orders')} ${policy('plain_orders')}
        grant all on orders, plain_orders, plain_history, plain_history_id_seq to ${role};
        select statewall.grant_access('{${role}}')`);
      return connect({ settings: `-c role=${role} -c app.customer=7` });
    },
    worker: () => createWorker({ db: open(), machines: [machine], handler() {} }),
    nextId: () => (last++ % rows) + 1,
    async close() {
      await Promise.all(opened.map((db) => db.destroy()));
      await database.close();
    },
  };
}

// Each query is one round trip.
function delayQueries(client: pg.PoolClient, milliseconds: number) {
  const query = client.query.bind(client) as (...args: unknown[]) => unknown;
  client.query = ((...args: unknown[]) => setTimeout(milliseconds).then(() => query(...args))) as never;
}

const chart = createMachine({
  initial: 'state_0',
  states: { state_0: { on: { advance: 'state_1' } }, state_1: { on: { advance: 'state_0' } } },
});

/** What a careful user writes today with Kysely and XState. */
function byHand(db: Kysely<UntypedDB>, id: number) {
  return db.transaction().execute(async (tx) => {
    const row = await tx
      .selectFrom('plain_orders')
      .selectAll()
      .where('id', '=', id)
      .forUpdate()
      .executeTakeFirstOrThrow();
    const state = chart.resolveState({ value: row.status as string });
    if (!state.can({ type: 'advance' }) || Number(row.amount) <= 0) throw new Error('Illegal transition.');
    const [{ value }] = transition(chart, state, { type: 'advance' });
    await tx
      .updateTable('plain_orders')
      .set({ status: value, steps: Number(row.steps) + 1 })
      .where('id', '=', id)
      .execute();
    const entry = { order_id: id, event: 'advance', from_state: row.status, to_state: value, actor };
    await tx
      .insertInto('plain_history')
      .values({ ...entry, idempotency_key: randomUUID() })
      .execute();
    return 1;
  });
}

async function bare(db: Kysely<UntypedDB>, table: string, id: number, values: object) {
  await db.updateTable(table).set(values).where('id', '=', id).execute();
  return 1;
}
