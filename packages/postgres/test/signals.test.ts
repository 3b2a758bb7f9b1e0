import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { expect, onTestFinished, test } from 'vitest';
import { invoice, invoiceTables } from '../../../test/fixtures/invoice.js';
import { defineTicket, ticket } from '../../../test/fixtures/ticket.js';
import { root } from '../../../test/support/cli.js';
import { connectionFor, freshDatabase, serverTest } from '../../../test/support/database.js';
import { rowsRead } from '../../../test/support/rows-read.js';
import { withTriggersOff } from '../../../test/support/tamper.js';
import { setClockAhead } from '../../../test/support/time.js';
import { createWorker } from '../src/index.js';
import { tickets } from './tickets.js';

test('the counters count what committed, and outlive pruning', async () => {
  const observed = defineTicket({ mode: 'observe' });
  const { client, query, db } = await tickets(5, observed);
  await client.transitionMany(observed, [1, 2, 3], 'solve');
  await client.transition(observed, 1, 'solve');
  await client.transition(observed, 99, 'solve');
  await client.preview(observed, 4, 'solve');
  await client.preview(observed, 4, 'close');
  await query("update tickets set status = 'closed' where id = 5");
  const undone = db.transaction().execute(async (tx) => {
    await client.transition(observed, 4, 'solve', { tx });
    await client.transition(observed, 4, 'solve', { tx });
    throw new Error('Roll back.');
  });
  await expect(undone).rejects.toThrow('Roll back.');
  await client.flush();
  await query("delete from statewall.history where outcome = 'rejected' and entity_id = '1'");
  await client.scan(observed);

  const counted = {
    illegal_transition_attempt_count: 3,
    transition_count: 4,
    bypass_count: 1,
    invariant_violation_scan_hits: 1,
  };
  expect((await client.stats()).ticket).toMatchObject({ ...counted, write_path_bypass_rate: 0.25 });
  await query("update statewall.tallies set at = at - interval '2 hours'");
  await query('select statewall.fold_tallies()');
  expect((await client.stats()).ticket).toMatchObject({ ...counted, write_path_bypass_rate: 0 });
});

test('what the signals are read from stays small as history grows', async () => {
  const { client, query } = await tickets(4500);
  await query("update tickets set status = 'solved', answer = 'x'");
  const size = async () => (await query('select from statewall.tallies')).length;
  expect(await size()).toBeLessThan(4096);
  expect((await client.stats()).ticket).toMatchObject({ transition_count: 4500, write_path_bypass_rate: 1 });
});

test('and also when the entries have every second number, as those of calls with a key do', async () => {
  const { client, query } = await tickets(0);
  await query("select statewall.tally('ticket', 'calls', seq) from generate_series(1, 9999, 2) seq");
  expect((await query('select from statewall.tallies')).length).toBeLessThan(4096);
  expect((await client.stats()).ticket.transition_count).toBe(5000);
});

serverTest('reading them touches no history, no delivered message and no timer to come', async () => {
  const busy = defineTicket({
    create: { emit: 'ticket.opened' },
    states: { open: { after: { '1d': 'solve' } }, solved: {}, closed: {} },
  });
  const database = await tickets(300, busy);
  await database.query("update statewall.outbox set delivered_at = now() where entity_id <> '300'");
  await database.query('vacuum analyze');
  const tx = await connectionFor(database);
  await tx.query('begin');
  const read = async () => {
    const counts = [];
    for (const table of ['history', 'outbox', 'timers']) counts.push(await rowsRead(tx, table));
    return counts.reduce((sum, count) => sum + count);
  };
  const before = await read();
  expect((await database.client.with({ tx }).stats()).ticket.outbox_lag_seconds).toBeGreaterThan(0);
  expect((await read()) - before).toBeLessThan(10);
});

serverTest('counting makes no writer wait for another, nor for a fold', async () => {
  const database = await tickets(3);
  await database.client.transition(ticket, 3, 'solve');
  const [first, second] = [await connectionFor(database), await connectionFor(database)];
  for (const [index, tx] of [first, second].entries()) {
    await tx.query("begin; set local lock_timeout = '1s'");
    expect((await database.client.transition(ticket, index + 1, 'solve', { tx })).ok).toBe(true);
    await tx.query('select statewall.fold_tallies()');
  }
  for (const tx of [first, second]) await tx.query('commit');
  expect((await database.client.stats()).ticket.transition_count).toBe(3);
});

test('the gauges show what waits', async () => {
  const database = await freshDatabase({ machines: [invoice], setup: invoiceTables });
  const { client } = database;
  const { row } = await client.create(invoice, { amount: 5000, purchase_order_id: 1 });
  await client.transition(invoice, row.id, 'approve', { actor: { type: 'agent', id: 'bot' } });
  expect((await client.stats()).invoice).toMatchObject({ waiting_approvals: 1, overdue_timers: 0 });
  await setClockAhead(database, '15d');
  const later = (await client.stats()).invoice;
  expect(later).toMatchObject({ waiting_approvals: 0, overdue_timers: 1 });
  expect(later.outbox_lag_seconds / 86_400).toBeCloseTo(15);

  const worker = createWorker({ db: database.db, machines: [invoice], handler: () => {} });
  await worker.fireTimers();
  await worker.relay();
  expect((await client.stats()).invoice).toMatchObject({ outbox_lag_seconds: 0, overdue_timers: 0 });
});

function running(options) {
  const controller = new AbortController();
  const done = createWorker(options).run(controller.signal);
  const stop = () => {
    controller.abort();
    return done;
  };
  onTestFinished(stop);
  return stop;
}

test('workers take turns at the scheduled scan, and a dead one loses its turn', async () => {
  const database = await tickets(2);
  const { db, query, client } = database;
  await withTriggersOff(database, "update tickets set status = 'lost' where id = 2");
  const take = async (every = 0) =>
    (
      await query(
        "select statewall.hold_scan_turn('ticket', jsonb_build_object('holder', gen_random_uuid(), 'every', $1::integer)) as held",
        [every],
      )
    )[0].held;
  expect([await take(), await take()]).toEqual([true, false]);
  await setClockAhead(database, '2m');

  const [alerts, errors] = [[], []];
  const scan = { quarantine: true, onViolation: ({ id }) => alerts.push(id) };
  const stops = [1, 2].map(() =>
    running({ db, machines: [ticket], scan, onError: (error) => errors.push(error) }),
  );
  await expect
    .poll(() => query('select from statewall.scan_turns where ended_at is not null'), { timeout: 20_000 })
    .toHaveLength(1);
  await Promise.all(stops.map((stop) => stop()));
  expect([alerts, errors]).toEqual([['2'], []]);
  expect((await client.stats()).ticket).toMatchObject({
    invariant_violation_scan_hits: 1,
    quarantined_entities: 1,
  });
  expect([await take(3_600_000), await take(0)]).toEqual([false, true]);
});

async function scrape(machine) {
  const { db, client } = await tickets(1, machine);
  await client.transition(machine, 1, 'close');
  await client.scan(machine);
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  const options = { db, machines: [machine], metrics: { port } };
  await expect(createWorker(options).run(new AbortController().signal)).rejects.toThrow(
    /Cannot serve metrics.*127\.0\.0\.1/,
  );
  await once(probe.close(), 'close');

  running(options);
  const url = `http://127.0.0.1:${port}`;
  await expect.poll(async () => (await fetch(url)).status, { timeout: 20_000 }).toBe(404);
  return (await fetch(`${url}/metrics`)).text();
}

test('the worker serves every signal that the alert rules read', async () => {
  const text = await scrape(ticket);
  expect(text).toContain('\nstatewall_illegal_transition_attempt_total{machine="ticket"} 1\n');
  const rules = readFileSync(join(root, 'monitoring/alerts.yml'), 'utf8');
  for (const name of rules.match(/statewall_\w+/g)) expect(text).toContain(`\n${name}{machine="ticket"} `);
});

test('promtool accepts the metrics and the alert rules', async ({ skip }) => {
  const promtool = (args: string[], input?: string) =>
    spawnSync('promtool', args, { input, cwd: join(root, 'monitoring'), encoding: 'utf8' });
  skip(process.env.CI !== 'true' && promtool(['--version']).error !== undefined, 'needs promtool');
  for (const { status, stdout, stderr } of [
    promtool(['check', 'metrics'], await scrape(ticket)),
    promtool(['check', 'rules', 'alerts.yml']),
    promtool(['test', 'rules', 'alerts.test.yml']),
  ])
    expect(status, stdout + stderr).toBe(0);
});

test('calls are spans once an SDK is set up, and a rejection is no error', async () => {
  const { client, query } = await tickets(1);
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  onTestFinished(() => trace.disable());

  await trace.getTracer('test').startActiveSpan('request', async (span) => {
    await client.transition(ticket, 1, 'solve');
    span.end();
  });
  await client.transition(ticket, 1, 'solve');
  await query('alter table tickets rename to gone');
  await expect(client.scan(ticket)).rejects.toThrow();

  const [applied, request, rejected, failed] = exporter.getFinishedSpans();
  expect(applied).toMatchObject({
    name: 'statewall.transition',
    parentSpanContext: { spanId: request.spanContext().spanId },
    attributes: {
      'statewall.machine': 'ticket',
      'statewall.id': '1',
      'statewall.event': 'solve',
      'statewall.to': 'solved',
    },
  });
  expect(rejected).toMatchObject({
    status: { code: 0 },
    attributes: { 'statewall.code': 'illegal_transition' },
  });
  expect(failed).toMatchObject({ name: 'statewall.scan', status: { code: 2 } });
});
