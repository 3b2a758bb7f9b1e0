import { defineMachine } from 'statewall';
import { generateMigration } from 'statewall/codegen';
import { describe, expect, test } from 'vitest';
import { defineTicket, ticket, ticketTables } from '../../../test/fixtures/ticket.js';
import {
  connectionFor,
  freshDatabase,
  poolFor,
  serverTest,
  waitForBlocked,
} from '../../../test/support/database.js';
import { findings, withTriggersOff } from '../../../test/support/tamper.js';
import { createClient, migrate } from '../src/index.js';
import { tickets } from './tickets.js';

test('it finds each thing that was done with triggers off, whatever the batch size', async () => {
  const database = await tickets(12, ticket, { schema: 'Audit Wall' });
  const { client, query } = database;
  await client.transition(ticket, 1, 'solve');
  await client.transition(ticket, 1, 'solve');
  await client.transition(ticket, 'no such id', 'solve');
  await query('delete from tickets where id in (2, 3)');
  await query('insert into tickets (id) values (3)');
  await client.importRows(ticket, [{ id: 13, status: 'closed' }]);
  expect(await client.scan(ticket)).toMatchObject({ rows: 12, violations: [], total: 0, partial: false });

  await withTriggersOff(
    database,
    "update tickets set status = 'closed' where id = 4",
    "update tickets set status = 'lost' where id = 5",
    'update tickets set status = null where id = 6',
    'delete from tickets where id in (7, 8)',
    'insert into tickets (id) values (2), (14)',
    "update tickets set status = 'solved', answer = 'x' where id = 9",
  );
  await query('insert into tickets (id) values (8)');
  await client.transition(ticket, 9, 'close');
  await query("update tickets set status = 'solved', answer = 'x', price = 0 where id = 10");

  for (const batchSize of [1, 3, 5000]) {
    expect(findings(await client.scan(ticket, { batchSize }))).toEqual([
      '10 priced',
      '14 no_history',
      '2 no_history',
      '4 history_mismatch',
      '5 unknown_state',
      '6 null_state',
      '7 missing_row',
      '8 illegal_history',
      '9 illegal_history',
    ]);
  }
  expect((await client.scan(ticket)).violations).toContainEqual({
    id: '4',
    rule: 'history_mismatch',
    message: 'ticket 4: it is "closed", but its history ends at "open".',
  });
});

test('in observe mode it finds broken row rules and the illegal writes that were let through', async () => {
  const observed = defineTicket({ mode: 'observe' });
  const { client, query } = await tickets(6, observed);
  await query("update tickets set status = 'solved' where id = 1");
  await query("update tickets set status = 'closed', seat = 1 where id = 2");
  await query('update tickets set seat = 1 where id in (3, 4, 5)');
  expect(findings(await client.scan(observed, { batchSize: 2 }))).toEqual([
    '1 requires:answer',
    '2 forbids:seat',
    '2 illegal_history',
    '3 one_per_seat',
    '4 one_per_seat',
    '5 one_per_seat',
  ]);
});

test('a write that was observed is no finding once its edge has been declared', async () => {
  const database = await freshDatabase({ setup: ticketTables });
  const draft = generateMigration({
    machines: [defineTicket({ mode: 'observe', initial: 'closed', events: {} })],
  });
  await migrate({ db: database.db, migrations: [draft] });
  await database.query("insert into tickets (id, status) values (1, 'open'), (2, 'open')");
  await database.query("update tickets set status = 'solved', answer = 'Yes.' where id = 1");
  await database.query("update tickets set status = 'closed' where id = 2");
  await migrate({
    db: database.db,
    migrations: [draft, generateMigration({ machines: [ticket] }, draft.snapshot)],
  });
  expect(findings(await database.client.scan(ticket))).toEqual(['2 illegal_history']);
});

test('a path is judged by the definition of its time, and rows older than the machine are no finding', async () => {
  const database = await freshDatabase({
    setup: `${ticketTables}; insert into tickets (id, status) values (1, 'closed'), (2, 'open')`,
  });
  const lax = defineTicket({
    events: { solve: { from: 'open', to: 'solved' }, close: { from: '*', to: 'closed' } },
  });
  const first = generateMigration({ machines: [lax] });
  const second = generateMigration({ machines: [ticket] }, first.snapshot);
  await database.query(first.sql);
  await database.query("update tickets set status = 'closed' where id = 2");
  expect(findings(await database.client.scan(lax))).toEqual([]);

  await migrate({ db: database.db, migrations: [first, second] });
  expect(findings(await database.client.scan(ticket))).toEqual([]);

  await database.query(
    `update statewall.history set definition_version = statewall.definition_of('ticket') ->> 'version'`,
  );
  expect(findings(await database.client.scan(ticket))).toEqual(['2 illegal_history']);
});

test('counts are exact where the list is capped', async () => {
  const database = await tickets(30);
  await withTriggersOff(
    database,
    "update tickets set status = 'lost' where id <= 20",
    'delete from tickets where id > 25',
  );
  const seen = [];
  const result = await database.client.scan(ticket, {
    limit: 3,
    batchSize: 10,
    onProgress: (now) => seen.push(now),
  });
  expect(result).toMatchObject({ rows: 25, total: 25, counts: { unknown_state: 20, missing_row: 5 } });
  expect(result.violations).toHaveLength(3);
  expect(seen[0]).toEqual({ pass: 'rows', rows: 10, total: 10 });
  expect(seen.at(-1)).toEqual({ pass: 'done', rows: 25, total: 25 });

  await expect(database.client.scan(ticket, { batchSize: 0 })).rejects.toThrow('batchSize must be');
  await expect(database.client.with({ scope: { team: 1 } }).scan(ticket)).rejects.toThrow('scope');
  await expect(database.client.scan(defineTicket({ name: 'other' }))).rejects.toThrow('statewall generate');
});

test('it finds what partitions did, with a composite key, mapped states and a collation', async () => {
  const job = defineMachine({
    name: 'job',
    table: 'Jobs',
    key: ['tenant', 'id'],
    initial: 'new',
    states: { new: { value: 0 }, done: { value: 1 } },
    events: { finish: { from: 'new', to: 'done' } },
  });
  const { client, query } = await freshDatabase({
    machines: [job],
    setup: `create table "Jobs" (tenant text collate "POSIX", id bigint, part integer, status integer default 0) partition by list (part);
      create table one partition of "Jobs" for values in (1); create table two partition of "Jobs" for values in (2);
      create table three (like "Jobs"); insert into three values ('a', 1, 3, 0), ('o''b', 9007199254740993, 3, 1), ('c', null, 3, 0)`,
  });
  await query(`insert into "Jobs" values ('a', 1, 1), ('a', 2, 1), ('b', 1, 2)`);
  await query('alter table "Jobs" detach partition two');
  await query('alter table "Jobs" attach partition three for values in (3)');
  const result = await client.scan(job, { batchSize: 1 });
  expect(findings(result)).toEqual([
    'a/1 duplicate_key',
    'b/1 missing_row',
    'c/ null_key',
    "o'b/9007199254740993 no_history",
  ]);
  expect(result.violations.find(({ rule }) => rule === 'missing_row').id).toEqual({ tenant: 'b', id: '1' });
});

describe('beside writers', () => {
  serverTest('it raises no false alarm', async () => {
    const { client, query } = await tickets(40);
    let writes = 0;
    let scanning = true;
    const churn = async (id: number) => {
      for (; scanning; writes++) {
        await client.transition(ticket, id, 'solve');
        await query('delete from tickets where id = $1', [id]);
        await query('insert into tickets (id) values ($1)', [id]);
      }
    };
    const writers = [5, 20, 35].map(churn);
    const found = [];
    for (let scans = 0; scans < 8 || writes < 60; scans++)
      found.push(...findings(await client.scan(ticket, { batchSize: 15 })));
    scanning = false;
    await Promise.all(writers);
    expect(found).toEqual([]);
  });

  serverTest('it waits for no row lock, and is not fooled by a TRUNCATE that it waited for', async () => {
    const database = await tickets(3);
    const writer = await connectionFor(database);
    await writer.query("begin; update tickets set status = 'solved', answer = 'x'");
    expect(await database.client.scan(ticket)).toMatchObject({ rows: 3, total: 0 });

    await writer.query('truncate tickets');
    const waiting = database.client.scan(ticket);
    await waitForBlocked(database);
    await writer.query('commit');
    expect(await waiting).toMatchObject({ rows: 0, total: 0 });
  });

  serverTest('it reads from a database that cannot be written', async () => {
    const database = await tickets(3);
    await withTriggersOff(database, 'delete from tickets where id = 2');
    const replica = poolFor(database, { options: '-c default_transaction_read_only=on' });
    expect(findings(await database.client.scan(ticket, { replica }))).toEqual(['2 missing_row']);
    expect(replica.totalCount).toBe(1);
    expect(findings(await createClient({ db: replica, machines: [ticket] }).scan(ticket))).toEqual([
      '2 missing_row',
    ]);
  });
});
