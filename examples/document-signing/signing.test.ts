import { expect, test } from 'vitest';
import { serverTest, sharedDatabase } from '../../test/support/database.js';
import { options, send } from './database.js';
import { type DB, envelope, signer } from './signing.js';

// On the tests' own server, or on PGlite if Postgres is not installed.
const database = sharedDatabase<DB>(options);

const sign = (id: number) => database.client.transition(signer, id, 'sign');
const twenty = () => Promise.all(Array.from({ length: 20 }, () => send(database, 'Lease')));

/** The envelope's state, then Ada's and Bob's. */
async function statesOf(id: number) {
  const rows = await database.db
    .selectFrom('envelopes')
    .innerJoin('signers', 'signers.envelope_id', 'envelopes.id')
    .select(['envelopes.status as envelope', 'signers.status as signer'])
    .where('envelopes.id', '=', id)
    .orderBy('signers.id')
    .execute();
  return [rows[0]?.envelope, ...rows.map((row) => row.signer)];
}

serverTest('when both sign at once, each of 20 envelopes is completed, once', async () => {
  const sent = await twenty();
  await Promise.all(sent.flatMap(({ ada, bob }) => [sign(ada), sign(bob)]));
  for (const { id } of sent) {
    expect(await statesOf(id)).toEqual(['completed', 'signed', 'signed']);
    expect(await topicsOf('envelope', id)).toEqual(['envelope.sent', 'envelope.completed']);
  }
});

serverTest('of a cancel and the last signature, one wins whole', async () => {
  const race = async ({ id, ada, bob }: Awaited<ReturnType<typeof send>>) => {
    await sign(ada);
    const [cancel, signature] = await Promise.all([
      database.client.transition(envelope, id, 'cancel'),
      sign(bob),
    ]);
    expect(cancel.ok ? signature : cancel).toMatchObject({ ok: false, code: 'illegal_transition' });
    expect(await statesOf(id)).toEqual(
      cancel.ok ? ['cancelled', 'signed', 'voided'] : ['completed', 'signed', 'signed'],
    );
  };
  await Promise.all((await twenty()).map(race));
});

test('nobody can add a signer to a completed envelope', async () => {
  const { id, ada, bob } = await send(database, 'Lease');
  await sign(ada);
  await sign(bob);
  const eve = { envelope_id: id, email: 'eve@example.com' };
  expect(await database.client.create(signer, eve)).toMatchObject({ ok: false, failed: ['parentIn'] });
  await expect(database.db.insertInto('signers').values(eve).execute()).rejects.toThrow(
    'its envelope must be "draft"',
  );
  expect(await statesOf(id)).toEqual(['completed', 'signed', 'signed']);
});

test('a refusal declines the envelope, and voids the other signer', async () => {
  const { id, ada } = await send(database, 'Offer');
  await database.client.transitionOrThrow(signer, ada, 'refuse');
  expect(await statesOf(id)).toEqual(['declined', 'refused', 'voided']);
});

test('whoever has not signed gets three reminders and a warning, and then it expires', async () => {
  const { id, ada, bob } = await send(database, 'Waiver');
  await sign(ada);
  await database.clock.advance('239h');
  expect(await statesOf(id)).toEqual(['sent', 'signed', 'waiting']);
  await database.clock.advance('1h');
  expect(await statesOf(id)).toEqual(['expired', 'signed', 'voided']);
  expect(await topicsOf('signer', ada)).toEqual([]);
  expect(await topicsOf('signer', bob)).toEqual([...Array(3).fill('signer.reminded'), 'signer.warned']);
});

async function topicsOf(machine: string, id: number) {
  const messages = await database.query(
    'select topic from statewall.outbox where machine = $1 and entity_id = $2 order by seq',
    [machine, id],
  );
  return messages.map(({ topic }) => topic);
}
