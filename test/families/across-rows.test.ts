import { sql } from 'kysely';
import { defineMachine } from 'statewall';
import { createClient } from 'statewall/postgres';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { connectionFor, freshDatabase, poolFor, serverTest, waitForBlocked } from '../support/database.js';
import { refusal } from '../writers/orders.js';
import { ada } from './documents.js';

const others = (customer, states) =>
  sql`(select coalesce(sum(amount), 0) from loans other where other.customer = ${customer} and other.id <> loans.id and other.status in (${sql.join(states)}))`;
const cap = (states, customerOf = () => sql`loans.customer`) => ({
  capped: {
    message: 'Over 100.',
    check: (_, context) => sql`${others(customerOf(context), states)} + amount <= 100`,
  },
});

const loanWith = (more = {}) =>
  defineMachine({
    name: 'loan',
    table: 'loans',
    initial: 'asked',
    states: { asked: {}, paid: {} },
    events: {
      pay: { from: 'asked', to: 'paid', lockBy: ['customer'], when: cap(['paid']) },
      assign: {
        from: 'asked',
        to: 'paid',
        lockBy: 'customer',
        input: z.object({ customer: z.number() }),
        when: cap(['paid'], ({ input }) => input.customer),
        set: (_, { input }) => ({ customer: input.customer }),
      },
    },
    ...more,
  });

async function loans(more = {}, rows = '') {
  const loan = loanWith(more);
  const setup =
    "create table loans (id integer primary key, customer numeric, amount integer default 60, status text default 'asked', extra json)";
  const database = await freshDatabase({ machines: [loan], setup });
  if (rows) await database.query(`insert into loans (id, customer) values ${rows}`);
  return { loan, database, client: database.client, query: database.query };
}

describe('lockBy', () => {
  const ways = {
    'a call': ({ client, loan }) => client.transition(loan, 2, 'pay'),
    'a batch': async ({ client, loan }) => (await client.transitionMany(loan, [2, 3], 'pay'))[0],
    'a plain UPDATE': ({ query }) => refusal(query("update loans set status = 'paid' where id = 2")),
    'a call that brings its row to that value': ({ client, loan }) =>
      client.transition(loan, 3, 'assign', { input: { customer: 7 } }),
  };

  serverTest.for(Object.keys(ways))('makes %s wait, and see the one before', async (way) => {
    const all = await loans({}, '(1, 7), (2, 7.0), (3, 8), (4, 9)');
    const tx = await connectionFor(all.database);
    await tx.query('begin');
    await all.client.transition(all.loan, 1, 'pay', { tx });
    expect(await all.client.transition(all.loan, 4, 'pay')).toMatchObject({ ok: true });
    const second = ways[way](all);
    await waitForBlocked(all.database);
    await tx.query('commit');
    expect((await second).failed).toEqual(['capped']);
  });

  serverTest('lets one of eight through, for events and for create, with no deadlock', async () => {
    const { database, loan, query } = await loans(
      { create: { lockBy: 'customer', when: cap(['asked']) } },
      '(1, 1), (2, 2)',
    );
    const client = createClient({
      db: poolFor(database, { max: 8 }),
      machines: [loan],
      retries: 0,
      coalesce: true,
    });
    const eight = (call) => Promise.all(Array.from({ length: 8 }, (_, index) => call(index)));
    expect(
      (await eight((index) => client.create(loan, { id: 10 + index, customer: 7 }))).filter(({ ok }) => ok),
    ).toHaveLength(1);
    await client.importRows(
      loan,
      Array.from({ length: 16 }, (_, index) => ({ id: 20 + index, customer: [3, 4, 4, 3][index % 4] })),
    );
    await eight((index) => client.transitionMany(loan, [20 + 2 * index, 21 + 2 * index], 'pay'));
    expect(await query("select customer from loans where status = 'paid' order by 1")).toEqual([
      { customer: '3' },
      { customer: '4' },
    ]);
  });

  serverTest('fails a snapshot that misses the turn before', async () => {
    const { database, client, loan } = await loans({}, '(1, 7), (2, 7)');
    const tx = await connectionFor(database);
    await tx.query('begin isolation level repeatable read; select 1');
    await client.transition(loan, 1, 'pay');
    await expect(client.transition(loan, 2, 'pay', { tx })).rejects.toMatchObject({ code: '40001' });
  });

  test('needs a column that can be compared', async () => {
    await expect(loans({ create: { lockBy: 'extra' } })).rejects.toThrow(
      'locks by "extra", whose values Postgres cannot hash',
    );
  });
});

describe('create', () => {
  const create = {
    input: z.object({ amount: z.number().max(1000).optional() }),
    when: {
      small: { message: 'Too much.', check: (eb) => eb('amount', '<', 50) },
      round: { message: 'Not round.', check: (_, { input }) => sql`${input.amount} % 10 = 0` },
    },
  };

  test('has conditions that see the new row with its defaults, and the input', async () => {
    const { client, query, loan } = await loans({ create });
    expect(await client.create(loan, { id: 1 })).toMatchObject({
      code: 'precondition_failed',
      failed: ['small', 'round'],
      message: 'Cannot create loan: Too much. Not round.',
    });
    expect(await client.create(loan, { id: 1, amount: 2000 })).toMatchObject({
      code: 'invalid_input',
      failed: ['amount'],
    });
    expect(await client.create(loan, { id: 1, amount: 20 })).toMatchObject({ ok: true });

    expect((await refusal(query('insert into loans (id) values (2)'))).failed).toEqual(['small']);
    await query('insert into loans (id, amount) values (3, 21)');
    await client.importRows(loan, [{ id: 4 }]);
    expect(await query('select array_agg(id order by id) as ids from loans')).toEqual([{ ids: [1, 3, 4] }]);
  });

  test.for(['enforce', 'observe'])('has actors, and a plain INSERT has none: %s', async (mode) => {
    const own = { own: { message: 'Not yours.', check: (eb, { actor }) => eb('customer', '=', actor.id) } };
    const { client, query, loan } = await loans({ mode, create: { actors: ['user'], when: own } });
    expect(await client.create(loan, { id: 1, customer: 7 })).toMatchObject({
      code: 'forbidden',
      failed: ['actors'],
    });
    expect(await client.create(loan, { id: 1, customer: 7 }, { actor: ada })).toMatchObject({
      failed: ['own'],
    });
    expect(
      await client.create(loan, { id: 1, customer: 7 }, { actor: { type: 'user', id: '7' } }),
    ).toMatchObject({ ok: true });
    const insert = query('insert into loans (id) values (2)');
    const { code } =
      mode === 'enforce'
        ? await refusal(insert)
        : await insert.then(async () => (await client.history(loan, 2))[0]);
    expect(code).toBe('forbidden');
  });

  test('rules that are new show in a replay, and what they let through in the report', async () => {
    const { client, query } = await loans(
      { mode: 'observe', create: { when: { small: create.when.small } } },
      '(1, 7)',
    );
    expect(await query("select kind, failed from statewall.observed_writes('loan', null)")).toEqual([
      { kind: 'creation', failed: ['small'] },
    ]);
    expect(JSON.stringify(await client.replay(loanWith({ create })))).toMatch(/"create: round"/);
    expect(JSON.stringify(await client.replay(loanWith({ create: { actors: ['user'] } })))).toContain(
      'create is closed to writes with no actor',
    );
  });

  test('is refused while the database lacks the rules that the code has', async () => {
    const { database } = await loans();
    const loan = loanWith({ create });
    const client = createClient({ db: database.db, machines: [loan] });
    expect(await client.create(loan, { id: 1 })).toMatchObject({ code: 'definition_mismatch' });
  });
});
