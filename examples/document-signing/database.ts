import { readFileSync } from 'node:fs';
import { type TestDatabase, testDatabase } from 'statewall/testing';
import { type DB, envelope, signer } from './signing.js';

export const options = {
  machines: [envelope, signer],
  setup: readFileSync(new URL('tables.sql', import.meta.url), 'utf8'),
};

/** The tables with their machines installed: on PGlite, or on the server at `url`. */
export function openDatabase(url?: string) {
  return testDatabase<DB>({ ...options, url });
}

const day = 24 * 60 * 60 * 1000;

/** Sends an envelope to Ada and Bob. It expires in ten days. */
export async function send({ db, client, clock }: TestDatabase<DB>, title: string) {
  const { id } = await db
    .insertInto('envelopes')
    .values({ title, expires_at: new Date(Date.now() + clock.ahead + 10 * day) })
    .returning('id')
    .executeTakeFirstOrThrow();
  const add = async (email: string) =>
    (
      await db
        .insertInto('signers')
        .values({ envelope_id: id, email })
        .returning('id')
        .executeTakeFirstOrThrow()
    ).id;
  const [ada, bob] = [await add('ada@example.com'), await add('bob@example.com')];
  await client.transitionOrThrow(envelope, id, 'send');
  return { id, ada, bob };
}
