import { expect } from 'vitest';
import { century, clerk } from '../application.js';

/** What an application calls: transitions, batches, transactions, leases and the SQL functions. */
export async function calls(context) {
  for (const part of [oneLife, rejections, batches, transactions, leases, fromSql]) await part(context);
}

async function oneLife({ client, query, invoice }) {
  const mine = client.with({ actor: clerk, scope: { customer: 8 }, settings: { 'app.tenant': 8 } });
  const create = () => mine.create(invoice, { id: 200, amount: 500 }, { idempotencyKey: 'create-200' });
  const created = await create();
  expect(created).toMatchObject({ ok: true, row: { status: 'draft', customer: 8 } });
  expect(await create()).toEqual({ ...created, replayed: true });

  expect(await mine.preview(invoice, 200, 'submit')).toMatchObject({ ok: true, to: 'review' });
  expect(await mine.inspect(invoice, 200)).toMatchObject({ state: 'draft', version: created.version });
  const options = { input: { pin: '1234' }, idempotencyKey: 'k', expectedVersion: created.version };
  const submitted = await mine.transition(invoice, 200, 'submit', options);
  expect(submitted).toMatchObject({ to: 'review', row: { currency: 'EUR', updated_at: expect.any(Date) } });
  expect(await mine.transition(invoice, 200, 'submit', options)).toEqual({ ...submitted, replayed: true });
  const timers = () => query("select event from statewall.timers where entity_id = '200'");
  expect(await timers()).toEqual([{ event: 'cancel' }]);

  await mine.transitionOrThrow(invoice, 200, 'approve', { context: { request: 1 } });
  expect(await mine.transition(invoice, 200, 'pay')).toMatchObject({ changed: true, to: 'paid' });
  expect(await mine.transition(invoice, 200, 'pay')).toMatchObject({ ok: true, changed: false });

  const history = await mine.history(invoice, 200);
  expect(history).toMatchObject([
    { to: 'draft', actor: clerk },
    { event: 'submit', via: 'call', input: { currency: 'EUR' } },
    { event: 'approve', context: { request: 1 } },
    { event: 'pay', from: 'approved', to: 'paid' },
  ]);
  expect(history[1].input.pin).not.toBe('1234');
  expect(await timers()).toEqual([]);
  expect(await query('select * from payments')).toEqual([{ invoice_id: 200 }]);
  expect(await query("select topic from statewall.outbox where entity_id = '200' order by seq")).toEqual(
    ['created', 'submitted', 'approved'].map((what) => ({ topic: `invoice.${what}` })),
  );
}

async function rejections({ library, client, query, invoice, seat }) {
  await query(`
    insert into invoices (id, amount, customer) values (210, 0, 7), (211, 5, 13);
    insert into seats values ('barn', 210), ('barn', 211)`);
  expect(await client.transition(invoice, 211, 'submit', { idempotencyKey: 'k' })).toMatchObject({
    to: 'approved',
    row: { approved_by: 'rule' },
  });
  const input = { holder: 'bo' };
  const sold = await client.transition(seat, { venue: 'barn', number: 210 }, 'sell', { input });
  expect(sold).toMatchObject({ to: 'sold', row: { status: 2, holder: 'bo' } });

  for (const [call, code, failed] of [
    [[invoice, 999, 'cancel'], 'not_found'],
    [[invoice, 210, 'cancel', { scope: { customer: 8 } }], 'not_found'],
    [[invoice, 210, 'approve'], 'forbidden'],
    [[invoice, 210, 'submit', { input: { currency: 1 } }], 'invalid_input'],
    [[invoice, 211, 'cancel', { idempotencyKey: 'k' }], 'idempotency_conflict'],
    [[invoice, 210, 'cancel', { expectedVersion: sold.version }], 'version_conflict'],
    [[invoice, 210, 'pay'], 'illegal_transition'],
    [[invoice, 210, 'submit'], 'precondition_failed', ['has_amount']],
    [[invoice, 211, 'pay'], 'precondition_failed', ['cleared']],
    [[seat, { venue: 'barn', number: 211 }, 'sell', { input }], 'constraint_violated', ['one_each']],
  ]) {
    expect(await client.transition(...call)).toMatchObject({ ok: false, code, ...(failed && { failed }) });
  }
  await expect(client.transitionOrThrow(invoice, 211, 'cancel')).rejects.toThrow(library.RejectionError);
  expect((await client.history(invoice, 211)).map(({ code }) => code).slice(2)).toEqual([
    'idempotency_conflict',
    'precondition_failed',
    'illegal_transition',
  ]);
}

async function batches({ client, query, shipment, note }) {
  await query(`
    insert into shipments values (220, 'east'), (221, 'west');
    insert into notes values (220), (221)`);
  // The notes can share one UPDATE, and the partitioned shipments cannot.
  for (const [machine, event, to] of [
    [note, 'read', 'read'],
    [shipment, 'send', 'sent'],
  ]) {
    expect(await client.transitionMany(machine, [221, 999, 220], event)).toMatchObject([
      { to, row: { id: 221 } },
      { code: 'not_found' },
      { to, row: { id: 220 } },
    ]);
    expect((await client.history(machine, 220)).at(-1)).toMatchObject({ event, to, via: 'call' });
  }
}

async function transactions({ client, database, invoice }) {
  await client.create(invoice, { id: 230, amount: 5 });
  const tx = await database.app.connect();
  try {
    await tx.query('begin');
    await client.transitionOrThrow(invoice, 230, 'submit', { tx });
    await client.transitionOrThrow(invoice, 230, 'pay', { tx });
    expect(await client.transition(invoice, 230, 'cancel', { tx })).toMatchObject({ ok: false });
  } finally {
    await tx.query('rollback');
    tx.release();
  }
  await client.flush();
  expect(await client.history(invoice, 230)).toMatchObject([{ to: 'draft' }, { code: 'illegal_transition' }]);
}

async function leases({ client, invoice }) {
  await client.create(invoice, { id: 240, amount: 500 });
  const { token } = await client.acquireLease(invoice, 240, { owner: 'run', duration: '1h' });
  expect(await client.transition(invoice, 240, 'submit')).toMatchObject({ code: 'leased' });
  expect(await client.transition(invoice, 240, 'submit', { lease: token })).toMatchObject({ ok: true });
  expect(await client.renewLease(invoice, 240, { token, duration: century })).toMatchObject({
    ok: true,
    token,
  });
  expect(await client.releaseLease(invoice, 240, { token })).toEqual({ ok: true });
  expect(await client.transition(invoice, 240, 'cancel')).toMatchObject({ row: { status: 'CANCELLED' } });
}

async function fromSql({ database }) {
  const select = async (text) => (await database.app.query(`select ${text}`)).rows[0];
  const call = (text) => select(`result, ("row").* from statewall.${text}`);
  expect(await call(`seat_create('{"venue": "barn", "number": 250}', '{}')`)).toMatchObject({ status: 0 });
  const sell = `seat_transition('["barn", "250"]', 'sell', '{"input": {"holder": "cy"}}')`;
  expect(await call(sell)).toMatchObject({ result: { ok: true, to: 'sold' }, status: 2, holder: 'cy' });
  expect(await call(sell)).toMatchObject({ result: { code: 'illegal_transition' } });
  expect(await call(`seat_inspect('["barn", "250"]', '{}')`)).toMatchObject({ result: { state: 'sold' } });
  expect(await call("invoice_transition('211', 'pay', '{}')")).toMatchObject({
    result: { code: 'definition_mismatch' },
  });
}
