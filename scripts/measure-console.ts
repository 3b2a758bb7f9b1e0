// Times the console's reads over a million entries of history, on a Postgres of its own.
import pg from 'pg';
import { type Client, createClient } from 'statewall/postgres';
import { testDatabase } from 'statewall/testing';
import { ticket, ticketTables } from '../test/fixtures/ticket.js';
import { startPrivateServer } from '../test/support/private-server.js';
import { withTriggersOff } from '../test/support/tamper.js';

const machines = [ticket];
const reads: Record<string, (views: Client['~views']) => Promise<unknown>> = {
  'latest activity': (views) => views.activity({ kind: 'all', machines, limit: 8 }),
  'a page of rejections': (views) => views.activity({ kind: 'rejections', machines }),
  'a filter that nothing matches': (views) => views.activity({ kind: 'rejections', machines, actor: 'none' }),
  'traffic on edges': (views) => views.traffic(ticket),
  'counts on states': (views) => views.counts(ticket),
  'an entity and its timeline': (views) => views.entity(ticket, '7').then(() => views.timeline(ticket, '7')),
};

// Five entries for each ticket, all within a day. One entry in a hundred is a rejection.
const filling = [
  'insert into tickets (id, team) select n, n % 100 from generate_series(1, 200000) n',
  `insert into statewall.history (machine, entity_id, seq, at, transaction, violation, kind, outcome, event,
     from_state, to_state, via, actor, role, application)
   select 'ticket', (n + 4) / 5, n, now() - (1000000 - n) * interval '50 ms', '1', false, 'transition',
     case when n % 101 = 0 then 'rejected' else 'applied' end, 'reopen', 'solved', 'open', 'call',
     jsonb_build_object('type', 'user', 'id', 'u_' || n % 977), 'app', ''
   from generate_series(1, 1000000) n`,
];

/** The median of five runs of each read, in milliseconds. */
async function measure(url: string | undefined, role: string): Promise<Record<string, number | undefined>> {
  const db = new pg.Pool({ connectionString: url, options: `-c role=${role}` });
  const views = createClient({ db, machines })['~views'];
  const medians: Record<string, number | undefined> = {};
  for (const [name, read] of Object.entries(reads)) {
    const times: number[] = [];
    while (times.length < 5) {
      const start = performance.now();
      await read(views);
      times.push(Math.round(performance.now() - start));
    }
    medians[name] = times.sort((a, b) => a - b)[2];
  }
  await db.end();
  return medians;
}

const server = startPrivateServer();
if (!server) throw new Error('No Postgres was found. Install it, and run this again.');
try {
  const setup = `${ticketTables}; create role app; grant select on tickets to app`;
  const database = await testDatabase({ url: server.url, machines, grantTo: ['app'], setup });
  await withTriggersOff(database, ...filling);
  await database.query('vacuum analyze');
  console.log('The owner', await measure(database.url, 'none'));
  console.log('A role in grantTo', await measure(database.url, 'app'));
  await database.query('alter table tickets enable row level security');
  await database.query('create policy own_team on tickets using (team = 7)');
  console.log('A role that sees one row in a hundred', await measure(database.url, 'app'));
  await database.close();
} finally {
  server.stop();
}
