import pg from 'pg';
import { defineMachine } from 'statewall';
import { createClient } from 'statewall/postgres';
import { testDatabase } from 'statewall/testing';
import { callers, compare } from '../rounds.js';
import { actor } from '../shop.js';

const entries = Number(process.env.BENCH_HISTORY ?? 1_000_000);
const [ownRows, entriesOfRow] = [200, 10];

const ticketWith = (tenant?: { column: string; setting: string }) =>
  defineMachine({
    name: 'ticket',
    table: 'tickets',
    tenant,
    initial: 'open',
    states: { open: {} },
    events: {
      touch: { from: 'open', to: 'open' },
      refund: { from: 'open', to: 'open', approval: { for: ['user'], by: ['user'] } },
    },
  });

/** Team 1's records, then so many newer entries of team 2's, with a receipt and a request for each of its rows. */
async function openDesk(url: string, machine: ReturnType<typeof ticketWith>, foreign: number) {
  const database = await testDatabase({
    url,
    machines: [machine],
    grantTo: 'desk',
    setup: `create table tickets (id integer primary key, team integer not null, status text not null default 'open');
      create index on tickets (team); grant all on tickets to desk; alter table tickets enable row level security;
      create policy own on tickets using (team = current_setting('app.team')::integer)`,
  });
  const options = JSON.stringify({ actor, receipt: { arguments: {} } });
  const others = `generate_series(1001, ${1000 + foreign / entriesOfRow}) other`;
  const copies = (table: string, changes: string) => `insert into statewall.${table}
    select (copy).* from (select jsonb_populate_record(t::statewall.${table}, jsonb_build_object('entity_id', other::text,
      'tenant', case when tenant is not null then '2' end, ${changes})) as copy
    from (select * from statewall.${table} where entity_id = '1' limit ${table === 'history' ? entriesOfRow : 1}) t, ${others} offset 0) copied;`;
  const place = "'seq', nextval('statewall.history_seq'), 'at', clock_timestamp()";
  await database.query(`do $$ begin
    insert into tickets select id, 1 from generate_series(1, ${ownRows}) id;
    perform statewall.ticket_transition(id::text, 'touch') from tickets, generate_series(3, ${entriesOfRow});
    perform statewall.ticket_transition(id::text, 'refund', '${options}') from tickets;
    set local session_replication_role = replica;
    insert into tickets select other, 2 from ${others};
    ${copies('history', place)} ${copies('receipts', place)}
    ${copies('approvals', "'id', gen_random_uuid(), 'requested_at', now() - interval '1 minute'")} end $$`);
  await database.query('vacuum analyze');
  const db = new pg.Pool({ connectionString: database.url, options: '-c role=desk', max: 1 });
  const client = createClient({ db, machines: [machine] }).with({ settings: { 'app.team': 1 } });
  return { client, close: () => db.end().then(database.close) };
}

export async function* tenants(url: string) {
  const admin = new pg.Pool({ connectionString: url });
  await admin.query('create role desk').finally(() => admin.end());
  for (const tenant of [{ column: 'team', setting: 'app.team' }, undefined]) {
    const machine = ticketWith(tenant);
    const [alone, among] = [await openDesk(url, machine, 0), await openDesk(url, machine, entries)];
    const reads = {
      audit: ({ client }: typeof alone) => client.audit(),
      approvals: ({ client }: typeof alone) => client.approvals(),
      receipts: ({ client }: typeof alone) => client.receipts(),
      history: ({ client }: typeof alone) => client.history(machine, 1),
      ...(tenant && { stats: ({ client }: typeof alone) => client.stats() }),
    };
    for (const [name, read] of Object.entries(reads)) {
      const way = (desk: typeof alone) => callers(1, () => read(desk).then(() => 1), 200);
      const { ratio } = await compare({ alone: way(alone), among: way(among) });
      const what = `time of \`${name}\` beside ${entries.toLocaleString('en')} foreign entries, ${tenant ? 'with' : 'without'} \`tenant\``;
      yield ratio(what, 'alone', 'among', { atMost: 2 });
    }
    for (const desk of [alone, among]) await desk.close();
  }
}
