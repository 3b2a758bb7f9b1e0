import { PGlite } from '@electric-sql/pglite';
import { generateMigration } from 'statewall/codegen';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newPayment, paymentMachine, paymentTables, traces } from '../../../test/fixtures/payment.js';
import { sharedDatabase } from '../../../test/support/database.js';
import { createClient, limits, migrate } from '../src/index.js';

const payment = paymentMachine({ guards: { cleared: () => true } });
const database = sharedDatabase({ machines: [payment], setup: paymentTables });

const nested = (depth: number) => JSON.parse(`${'['.repeat(depth)}${']'.repeat(depth)}`);
const cyclic: unknown[] = [];
cyclic.push(cyclic);

test.each([
  ['a NUL in the input', { input: { note: 'a\0b' } }, 'NUL'],
  ['a lone surrogate in a key of the input', { input: { details: { '\ud800': 1 } } }, 'surrogate'],
  ['a large input', { input: { note: 'x'.repeat(limits.inputBytes) } }, 'larger than'],
  ['a deep input', { input: { details: nested(5000) } }, 'more than 32 levels'],
  ['a cyclic input', { input: { details: cyclic } }, 'more than 32 levels'],
  ['an input that is no object', { input: 'note' }, 'expected object'],
  ['a long key', { idempotencyKey: 'k'.repeat(limits.idempotencyKeyBytes + 1) }, '1 to 512 bytes'],
  ['a huge key', { idempotencyKey: 'k'.repeat(10_000_000) }, 'larger than'],
  ['an empty key', { idempotencyKey: '' }, '1 to 512 bytes'],
  ['a NUL in the key', { idempotencyKey: '\0' }, 'NUL'],
  ['a NUL in the actor', { actor: { type: 'user', id: '\0' } }, 'NUL'],
  ['an actor without an id', { actor: { type: 'user' } }, 'a type and an id'],
  ['a NUL in the version', { expectedVersion: '\0' }, 'NUL'],
])('%s is a logged rejection', async (_what, options, reason) => {
  const id = await newPayment(database);
  expect(await database.client.transition(payment, id, 'annotate', options as never)).toMatchObject({
    code: 'invalid_input',
    message: expect.stringContaining(reason),
  });
  expect(await traces(database, id)).toMatchObject({ history: ['invalid_input'] });
});

test('what is just inside the limits passes', async () => {
  const input = { note: '😀'.repeat(200_000), details: nested(limits.inputDepth - 1) };
  const idempotencyKey = 'k'.repeat(limits.idempotencyKeyBytes);
  const result = await database.client.transitionOrThrow(payment, await newPayment(database), 'annotate', {
    input,
    idempotencyKey,
  });
  expect(result.row.note === input.note).toBe(true);
});

test.each(
  [
    'abc',
    '',
    1.5,
    2 ** 53 + 2,
    '9'.repeat(30),
    'x'.repeat(100_000),
    '1\0',
    '\ud800',
    null,
    undefined,
    {},
    [1],
    true,
  ].map((id) => [id]),
)('an id of the wrong type is not found: %#', async (id) => {
  await newPayment(database);
  for (const event of ['hold', 'settle'] as const) {
    expect(await database.client.transition(payment, id as never, event)).toMatchObject({
      code: 'not_found',
    });
  }
  expect(await database.client.inspect(payment, id as never)).toBeUndefined();
  expect(await database.client.history(payment, id as never)).not.toContainEqual(
    expect.objectContaining({ outcome: 'applied' }),
  );
});

test('a number that its column cannot hold is a rejection', async () => {
  const result = await database.client.transition(payment, await newPayment(database), 'refund', {
    input: { amount: -(2 ** 40) },
  });
  expect(result).toMatchObject({ code: 'invalid_input', message: expect.stringContaining('out of range') });
});

test.each([[{ note: '\0' }], [{ amount: 'ten' }], [{ amout: 1 }], [{ amount: Number.NaN }]])(
  'create rejects %j',
  async (values) => {
    expect(await database.client.create(payment, values)).toMatchObject({ code: 'invalid_input' });
  },
);

test('a batch past the limit is refused whole', async () => {
  const id = await newPayment(database);
  await expect(
    database.client.transitionMany(payment, Array(limits.batchSize + 1).fill(id), 'hold'),
  ).rejects.toThrow('at most 10000 ids');
  expect(await traces(database, id)).toMatchObject({ history: [] });
});

test('history keeps neither a redacted input nor the rest of a user object', async () => {
  const id = await newPayment(database);
  const actor = { type: 'user', id: 'u', passwordHash: 'hunter2' };
  const options = { actor, input: { note: 'a', secret: 'hunter2' }, idempotencyKey: 'k' };
  await database.client.transitionOrThrow(payment, id, 'annotate', options);
  await database.client.transition(payment, id, 'annotate', {
    ...options,
    expectedVersion: 'old',
    idempotencyKey: 'l',
  });
  expect((await database.client.history(payment, id)).map(({ input }) => input)).toEqual([
    null,
    { note: 'a' },
    { note: 'a' },
  ]);
  const kept = await database.query(
    'select h::text from statewall.history h union all select k::text from statewall.idempotency_keys k',
  );
  expect(kept.filter(({ h }) => String(h).includes('hunter2'))).toEqual([]);
});

test('over a PGlite itself: a missing migration is a rejection, and a transition is one round trip', async () => {
  const db = await PGlite.create();
  onTestFinished(() => db.close());
  await db.exec(`${paymentTables} insert into payments default values;`);
  const client = createClient({ db, machines: [payment] });
  const mismatch = { code: 'definition_mismatch', message: expect.stringContaining('statewall migrate') };
  expect(await client.transition(payment, 1, 'hold')).toMatchObject(mismatch);
  await db.transaction(async (tx) => {
    expect(await client.transition(payment, 1, 'hold', { tx })).toMatchObject(mismatch);
    await tx.query('select 1');
  });

  await migrate({
    db,
    migrations: [generateMigration({ machines: [payment] })].filter((migration) => migration !== undefined),
  });
  const query = vi.spyOn(db, 'query');
  await client.transitionOrThrow(payment, 1, 'refund', { input: { amount: 1 }, idempotencyKey: 'k' });
  expect(query).toHaveBeenCalledTimes(1);
  expect(await client.transition(payment, 1, 'settle')).toMatchObject({ ok: true, row: { refunded: 1 } });
});
