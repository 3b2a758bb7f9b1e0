import { CamelCasePlugin } from 'kysely';
import { defineMachine, setup } from 'statewall';
import { checkClaim, models, proveMachine, walkMachine } from 'statewall/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { freshDatabase, sharedDatabase } from '../../../test/support/database.js';

const tables = `create table orders (id serial primary key, status text not null, items int not null default 0,
  rush boolean not null default false, payment text)`;
const when = (check) => ({ holds: { message: 'It does not hold.', check } });
const definition = {
  name: 'order',
  table: 'orders',
  initial: 'cart',
  states: { cart: {}, placed: {}, rushed: { final: true }, paid: { requires: ['payment'], final: true } },
  events: {
    add: { from: 'cart', to: 'cart', set: (eb) => ({ items: eb('items', '+', 1) }), tool: true },
    place: {
      when: { has_items: { message: 'The cart is empty.', check: (eb) => eb('items', '>', 0) } },
      branches: [
        { from: 'cart', to: 'rushed', when: when((eb) => eb('rush', '=', true)) },
        { from: 'cart', to: 'placed' },
      ],
    },
    pay: {
      from: 'placed',
      to: 'paid',
      ignoreIn: ['paid'],
      input: z.object({ payment: z.string() }),
      set: (_eb, { input }) => ({ payment: input.payment }),
      actors: ['agent'],
      approval: { for: ['agent'], by: ['user'] },
      tool: true,
    },
  },
};
const order = defineMachine(definition);
const fixtures = { row: ({ goal }) => ({ rush: goal?.to === 'rushed' }), inputs: { pay: { payment: 'p' } } };
const allow = ['failed', 'unverified'] as const;
const names = ({ findings }) => findings.map(({ name, blame }) => `${blame}: ${name}`);
const database = sharedDatabase({ setup: tables, machines: [order] });

describe('a proof', () => {
  test('finds a way past conditions and approval, and counts each layer', async () => {
    const { facts } = await proveMachine(order, { database, ...fixtures });
    expect(facts).toEqual({
      'Edges walked': '4 of 4',
      'Illegal events refused by the function': '9 of 9',
      'Illegal events refused by a tool': '6 of 6',
      'Illegal writes caught by the trigger': '9 of 9',
    });
    const tools = await database.query(
      "select from statewall.history where via = 'tool' and outcome = 'rejected'",
    );
    expect(tools).toHaveLength(5);
  });

  test('does not pass what it could not exercise', async () => {
    const error = await proveMachine(order, { database, row: () => ({}) }).catch((error) => error);
    expect(error.report.verdict).toBe('unverified');
    expect(names(error.report)).toEqual(
      expect.arrayContaining([
        'harness: edge cart -place-> rushed',
        'harness: edge placed -pay-> paid',
        'harness: tool pay in cart',
        'harness: trigger paid -> cart',
      ]),
    );
    expect(error.message).toContain('invalid_input');
  });

  test('names a row factory that does not fit the table', async () => {
    const report = await proveMachine(order, { database, row: () => ({ items: null }), allow });
    expect(report.findings[0]).toMatchObject({
      blame: 'harness',
      message: expect.stringContaining('factory'),
    });
  });

  test('fails on a trigger that is off, though a constraint refuses the same write', async () => {
    const database = await freshDatabase({ setup: tables, machines: [order] });
    await database.query('alter table orders disable trigger "0_statewall_record_update_order"');
    const report = await proveMachine(order, { database, ...fixtures, allow });
    expect(names(report)).toContain('system: trigger cart -> paid');
    expect(report.verdict).toBe('failed');
  });

  test('fails on a database that has an edge which the definition has lost', async () => {
    const add = { ...definition.events.add, from: ['cart', 'placed'] };
    const looser = defineMachine({ ...definition, events: { ...definition.events, add } });
    const old = await freshDatabase({ setup: tables, machines: [looser] });
    const database = { ...old, client: { ...old.client, machines: [order] } };
    expect(names(await proveMachine(order, { database, ...fixtures, allow }))).toContain(
      'system: edge cart -add-> cart',
    );
  });

  test('lets the fixtures add the child rows that an invariant needs', async () => {
    const check = (eb) =>
      eb.exists(eb.selectFrom('lines').selectAll().whereRef('order_id', '=', 'orders.id'));
    const machine = defineMachine({
      ...definition,
      invariants: { lined: { message: 'No line.', in: ['paid'], check } },
    });
    const database = await freshDatabase({
      setup: `${tables}; create table lines (order_id int)`,
      machines: [machine],
    });
    const { findings } = await proveMachine(machine, { database, ...fixtures, allow });
    expect(findings).toMatchObject([
      { name: 'lined', message: expect.stringMatching(/^order \d+: No line.$/) },
    ]);
    const prepare = ({ row }) => database.query('insert into lines values ($1)', [row.id]);
    expect((await proveMachine(machine, { database, ...fixtures, prepare })).verdict).toBe('passed');
  });

  test.each([
    ['strict', '2 of 2'],
    ['observe', '1 of 1'],
  ])('takes %s mode, a composite key, stored values and plugins', async (mode, caught) => {
    const seat = setup({ plugins: [new CamelCasePlugin()] }).defineMachine({
      name: 'seat',
      table: 'hall.seats',
      key: ['rowName', 'seatNo'],
      column: 'seatState',
      mode,
      initial: 'free',
      states: { free: { value: 0 }, sold: { value: 1, final: true } },
      events: { sell: { from: 'free', to: 'sold', tool: true } },
    });
    const database = await freshDatabase({
      schema: 'Own schema',
      machines: [seat],
      setup: `create schema hall;
        create table hall.seats (row_name text, seat_no int, seat_state int, primary key (row_name, seat_no))`,
    });
    const { facts } = await proveMachine(seat, { database, row: ({ n }) => ({ rowName: 'A', seatNo: n }) });
    expect(facts['Illegal writes caught by the trigger']).toBe(caught);
  });
});

describe('walks', () => {
  const events = ({ timeline }) => timeline.map(({ source }) => source);

  test('pass on a sound machine, and apply every event', async () => {
    const { facts } = await walkMachine(order, { database, ...fixtures, walks: 10 });
    expect(facts).toEqual({ Seed: '1', Walks: '10' });
  });

  test('shrink a failure to its shortest walk, which the seed finds again', async () => {
    const check = ({ row, state }) => expect(state === 'placed' && row.items > 1).toBe(false);
    const walk = () => walkMachine(order, { database, ...fixtures, check, allow, seed: 3 });
    const report = await walk();
    expect(names(report)).toEqual(['system: check']);
    expect(events(report)).toEqual(['(create)', 'add', 'add', 'place']);
    expect(report.differences).toMatchObject([{ after: { items: 2, status: 'placed' } }]);
    expect((await walk()).facts).toEqual(report.facts);
  });

  test("find a break of the machine's own invariant, as a proof does", async () => {
    const invariants = {
      unpaid: { message: 'No payment.', in: ['placed'], check: (eb) => eb('payment', 'is not', null) },
    };
    const machine = defineMachine({ ...definition, invariants });
    const options = {
      database: await freshDatabase({ setup: tables, machines: [machine] }),
      ...fixtures,
      allow,
    };
    const report = await walkMachine(machine, options);
    expect(names(report)).toEqual(['system: unpaid']);
    expect(events(report)).toEqual(['(create)', 'add', 'place']);
    expect(names(await proveMachine(machine, options))).toEqual(['system: unpaid']);
  });

  test('that apply nothing are unverified', async () => {
    const row = () => ({ items: 2 ** 31 - 1 });
    const actors = { place: {} };
    const report = await walkMachine(order, { database, row, actors, allow, walks: 2 });
    expect(names(report)).toEqual(['harness: walks']);
  });
});

test('a proof fails on a stale definition, a lost message and a timer that may not act', async () => {
  const lamp = (on) =>
    defineMachine({
      name: 'lamp',
      table: 'orders',
      initial: 'on',
      states: { on: { after: { '1h': 'dim' }, ...on }, off: { final: true } },
      events: { dim: { from: 'on', to: 'off', actors: ['user'], emit: 'lamp.dimmed' } },
    });
  const [installed, edited] = [lamp({}), lamp({ frozen: ['items'] })];
  const own = await freshDatabase({ setup: tables, machines: [installed] });
  const prove = async (machine) =>
    names(
      await proveMachine(machine, {
        database: { ...own, client: { ...own.client, machines: [machine] } },
        row: () => ({}),
        allow,
      }),
    );
  expect(await prove(installed)).toEqual(['system: timer dim in on']);
  expect(await prove(edited)).toContain('system: definition');
  await own.query("create function lose() returns trigger language plpgsql as 'begin return null; end'");
  await own.query(
    'create trigger lose before insert on statewall.outbox for each row execute function lose()',
  );
  expect(await prove(installed)).toContain('system: edge on -dim-> off');
});

test("a walk reads its check's answer, and refuses a misspelt option", async () => {
  const options = { database, ...fixtures, allow, walks: 1 };
  expect(names(await walkMachine(order, { ...options, check: () => false }))).toEqual(['system: check']);
  await expect(walkMachine(order, { ...options, checks: () => false })).rejects.toThrow(
    'checks is not an option',
  );
  await expect(proveMachine(order, options)).rejects.toThrow('walks is not an option');
});

describe.each([
  ['write', { write: ({ row }) => row.lines.length }],
  ['guard "stocked"', { guards: { stocked: ({ db }) => db.selectFrom('stock').selectAll().execute() } }],
])('a crash in the %s of an event', (step, steps) => {
  const crashing = defineMachine({
    ...definition,
    states: { cart: {}, placed: { final: true } },
    events: { place: { from: 'cart', to: 'placed', ...steps } },
  });
  const database = sharedDatabase({ setup: tables, machines: [crashing] });
  const given = { database, row: () => ({}), allow };
  const claim = {
    promise: 'An order is placed once',
    owner: 'Sales',
    database: async () => ({ ...database, close: async () => {} }),
    model: models.ledger("select id as key from orders where status = 'placed'"),
    faults: [],
    async workload({ client, call }) {
      const { row } = await client.create(crashing, {});
      await call({ type: 'apply', key: row.id }, () => client.transition(crashing, row.id, 'place'));
    },
  };

  test.each([
    ['proof', () => proveMachine(crashing, given)],
    ['walk', () => walkMachine(crashing, given)],
    ['claim', () => checkClaim(claim, { allow })],
  ])('fails a %s, and is blamed on the system', async (_kind, check) => {
    const { verdict, findings } = await check();
    expect(verdict).toBe('failed');
    expect(findings[0]).toMatchObject({
      blame: 'system',
      message: expect.stringContaining(`The ${step} of "place" threw: `),
    });
    expect(findings[0].message).not.toContain('Not exercised');
  });
});
