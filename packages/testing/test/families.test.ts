import { defineMachine } from 'statewall';
import { proveMachine, runWorkflow, seed, walkMachine } from 'statewall/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { family, tables } from '../../../test/families/documents.js';
import { freshDatabase, sharedDatabase } from '../../../test/support/database.js';

const allow = ['failed', 'unverified'] as const;
const names = ({ findings }) => findings.map(({ name, blame }) => `${blame}: ${name}`);
const counts = ({ facts }) => Object.values(facts).slice(4);

/** As a user would write them: a row inserts its parent, and two children. */
function fixturesIn(database) {
  const insert = (text: string, n: unknown) => database.query(text, [n]);
  const signer = async ({ n }) => {
    await insert('insert into envelopes (id) values ($1)', n);
    return { id: 10 * n, envelope_id: n };
  };
  return {
    envelope: {
      database,
      row: ({ n }) => ({ id: n }),
      prepare: ({ n }) =>
        insert(
          'insert into signers (id, envelope_id) select 10 * $1::int + n, $1 from generate_series(1, 2) n',
          n,
        ),
    },
    signer: { database, row: signer, relatives: { field: { row: ({ n }) => ({ id: n }) } } },
  };
}

describe('three levels', () => {
  const { signer, field, machines } = family({ fields: true });
  const database = sharedDatabase({
    machines,
    setup: `${tables} alter table signers alter envelope_id set not null`,
  });
  const fixtures = fixturesIn(database);

  test('the middle is proved, with each rule, cascade and roll-up', async () => {
    expect(counts(await proveMachine(signer, fixtures.signer))).toEqual(['5 of 5', '3 of 3', '3 of 3']);
  });

  test('a child may name its parent, which is left as it is', async () => {
    await database.query('insert into envelopes (id) values (9000)');
    await database.query('insert into signers (id, envelope_id) values (9000, 9000)');
    const report = await proveMachine(field, { database, row: ({ n }) => ({ id: n, signer_id: 9000 }) });
    expect(counts(report)).toEqual(['1 of 1', '1 of 1', '1 of 1']);
    expect(await database.query("select from statewall.history where entity_id = '9000'")).toHaveLength(2);
  });

  test('walks move the relatives too, and nothing is left out of step', async () => {
    const check = async ({ row, state }) =>
      expect(await database.query('select status from signers where id = $1', [row.id])).toEqual([
        { status: state },
      ]);
    const { facts, timeline } = await walkMachine(signer, { ...fixtures.signer, check, walks: 3, steps: 4 });
    expect(facts.Walks).toBe('3');
    expect(timeline.map(({ source }) => source)).toContainEqual(
      expect.stringMatching(/ of (envelope|field) /),
    );
    for (const machine of machines) expect((await database.client.scan(machine)).counts).toEqual({});
  });
});

describe('a database that lacks the behaviour', () => {
  const { envelope, signer, machines } = family();

  test('fails a proof and a walk, if nothing rolls up or asks a child', async () => {
    const database = await freshDatabase({ machines, setup: tables });
    await database.query('alter table signers disable trigger "0_statewall_roll_up_signer"');
    await database.query(`create or replace function statewall.check_all(rule jsonb, id text)
      returns jsonb language sql as 'select null::jsonb'`);
    const fixtures = fixturesIn(database);
    expect(names(await proveMachine(envelope, { ...fixtures.envelope, allow }))).toEqual(
      expect.arrayContaining([
        'system: rule all signer of complete',
        'system: roll-up all signer to complete of envelope',
        'system: roll-up any signer to decline of envelope',
      ]),
    );
    const walked = await walkMachine(signer, { database, row: fixtures.signer.row, allow, steps: 1 });
    expect(names(walked)).toEqual(['system: behind_children']);
  });

  test('fails a proof and a walk, if nothing cascades or asks a parent', async () => {
    const database = await freshDatabase({ machines, setup: tables });
    await database.query(`do $$ begin
      create or replace function statewall.cascade(definition jsonb, entry statewall.history, event text)
        returns void language sql as '';
      create or replace function statewall.check_parent_in(definition jsonb, states jsonb, "row" anyelement)
        returns jsonb language sql as 'select null::jsonb';
    end $$`);
    const report = await proveMachine(signer, { database, row: fixturesIn(database).signer.row, allow });
    expect(names(report)).toEqual(
      expect.arrayContaining([
        'system: rule parentIn of create',
        'system: rule parentIn of sign',
        'system: cascade cancel of envelope to void of signer',
      ]),
    );
    const walked = await walkMachine(envelope, { ...fixturesIn(database).envelope, allow, steps: 1 });
    expect(names(walked)).toEqual(['system: behind_parent']);
  });
});

describe('an order, whose parcels are made once it is paid', () => {
  const order = defineMachine({
    name: 'order',
    table: 'orders',
    initial: 'cart',
    states: { cart: {}, paid: { requires: ['payment'] }, packing: {}, done: { final: true } },
    events: {
      pay: {
        from: 'cart',
        to: 'paid',
        input: z.object({ payment: z.string() }),
        set: (_eb, { input }) => ({ payment: input.payment }),
      },
      start: { from: 'paid', to: 'packing' },
      finish: { from: 'packing', to: 'done', emit: 'order.done' },
    },
  });
  const parcel = defineMachine({
    name: 'parcel',
    table: 'parcels',
    initial: 'new',
    parent: {
      machine: order,
      by: 'order_id',
      cascade: { finish: 'file' },
      rollUp: { start: { any: ['new'] }, finish: { all: ['sent'] } },
    },
    create: {
      parentIn: ['paid'],
      actors: ['packer'],
      when: { light: { message: 'It is too heavy.', check: (eb) => eb('grams', '<', 100) } },
    },
    states: {
      new: {
        timers: [
          { event: 'send', at: 'due_at', before: '1h' },
          { event: 'nudge', every: '1d', times: 2 },
        ],
      },
      sent: {},
      filed: { final: true },
    },
    events: {
      nudge: { from: 'new', to: 'new' },
      send: { from: 'new', to: 'sent', parentIn: ['packing'] },
      file: { from: 'sent', to: 'filed' },
    },
  });
  const database = sharedDatabase({
    machines: [order, parcel],
    setup: `create table orders (id serial primary key, status text not null, payment text);
      create table parcels (id serial primary key, order_id int not null references orders, status text not null,
        grams int default 1, due_at timestamptz default now())`,
  });
  const inputs = { pay: { payment: 'p' } };
  const fixtures = { database, row: () => ({}) };

  test('is proved from either side, though roll-ups and cascades move each row on', async () => {
    expect(counts(await proveMachine(order, { ...fixtures, inputs }))).toEqual([
      '1 of 1',
      '1 of 1',
      '2 of 2',
    ]);
    const report = await proveMachine(parcel, { ...fixtures, relatives: { order: { inputs } } });
    expect(counts(report)).toEqual(['2 of 2', '1 of 1', '2 of 2']);
  });

  test("a workflow's history says what caused an entry", async () => {
    const { client } = database;
    const { id } = await seed(client, order, { status: 'paid', payment: 'p' });
    const { timeline } = await runWorkflow({ name: 'Packing', database }, ({ step }) =>
      step('pack', () => client.create(parcel, { order_id: id }, { actor: { type: 'packer', id: 'ada' } })),
    );
    expect(timeline.map(({ text }) => text)).toContainEqual(
      expect.stringContaining(`order ${id}: start, paid → packing, via roll_up from parcel`),
    );
  });

  test('asks for the fixture of a relative that the kit cannot move', async () => {
    const { verdict, findings } = await proveMachine(parcel, { ...fixtures, allow });
    expect(verdict).toBe('unverified');
    expect(findings.map(({ message }) => message).join()).toContain(
      'No order could be made "paid". Give relatives.order',
    );
    await expect(proveMachine(parcel, { ...fixtures, relatives: { orders: {} } })).rejects.toThrow(
      '"orders"',
    );
  });
});
