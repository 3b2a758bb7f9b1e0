import { generateMigration } from 'statewall/codegen';
import { createClient, migrate } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { connectionFor, freshDatabase, poolFor, serverTest } from '../support/database.js';
import { loggedInAs, sharedRoles } from '../support/roles.js';
import { refusal } from '../writers/orders.js';
import { documents, family, lines, rows, states, tables } from './documents.js';

const { owner, app, legacy } = sharedRoles('owner', 'app', 'legacy');

const policies = ['envelopes', 'signers']
  .map(
    (table) =>
      `alter table ${table} enable row level security; create policy own on ${table} using (team = 'a');`,
  )
  .join('');

/** `app` sees team a, and `legacy` has no right in Statewall's schema. Signer 12 and envelope 2 are another team's. */
async function secured(changes = {}) {
  const { machines, ...named } = family(changes);
  const database = await freshDatabase({});
  await database.query(`do $$ begin
    execute format('grant create on database %I to ${owner}', current_database()); grant create on schema public to ${owner};
  end $$`);
  const db = poolFor(loggedInAs(owner, database));
  await db.query(
    `${tables} ${policies} grant all on envelopes, signers to ${app}; grant all on signers to ${legacy}`,
  );
  await migrate({ db, migrations: [generateMigration({ machines, grantTo: app })] });
  await db.query(
    `${rows(2)} update signers set team = 'b' where id = 12; update envelopes set team = 'b' where id = 2`,
  );
  return {
    ...named,
    db,
    database,
    client: createClient({ db: poolFor(loggedInAs(app, database)), machines }),
  };
}

const scoped = async (changes = {}) => {
  const { client, query, ...rest } = await documents(
    { envelope: { tenant: { column: 'team' } }, ...changes },
    { count: 2 },
  );
  await query("update signers set team = 'b' where id = 12");
  await query("update envelopes set team = 'b' where id = 2");
  return { ...rest, client: client.with({ scope: { team: 'a' } }) };
};

serverTest.for([
  ['row-level security', secured],
  ['a scope', scoped],
])('under %s, a hidden relative counts, and is not named', async ([, open]) => {
  const { database, client, envelope, signer } = await open();
  expect((await client.transition(signer, 11, 'sign')).caused).toEqual([]);
  expect(await client.transition(envelope, 1, 'complete')).toMatchObject({ failed: ['rollUp'] });

  await database.query('update signers set notary = true where id = 12');
  const rejection = await client.transition(envelope, 1, 'cancel');
  expect(rejection).toMatchObject({
    failed: ['cascade'],
    message: 'Cannot cancel envelope 1: a signer that would change with it stands in the way.',
  });
  expect(
    JSON.stringify([rejection, (await client.history(envelope, 1)).map(({ message }) => message)]),
  ).not.toMatch(/12|notary/);
  await database.query('update signers set notary = false');
  expect(await client.transition(envelope, 1, 'cancel', { idempotencyKey: 'k' })).toMatchObject({
    ok: true,
    caused: [],
  });
  expect((await client.transition(envelope, 1, 'cancel', { idempotencyKey: 'k' })).caused).toEqual([]);

  expect(lines((await client.transition(signer, 21, 'refuse')).caused)).toEqual(['signer 22 void']);
  expect(await states(database)).toMatchObject({ 12: 'voided', 2: 'declined' });

  await database.query("insert into envelopes (id, team) values (3, 'b')");
  const [hidden, absent] = await Promise.all(
    [3, 4].map((envelope_id) => client.create(signer, { id: 31, envelope_id })),
  );
  expect(hidden).toEqual(absent);
  expect(hidden.message).toBe('Cannot create signer: its envelope was not found.');
});

serverTest.for([
  ['row-level security', secured],
  ['a scope', scoped],
])("under %s, a parent's history names only the children that its reader sees", async ([, open]) => {
  const { database, client, envelope } = await open();
  await database.query("update envelopes set team = 'a'");
  for (const id of [11, 12, 21, 22])
    await database.query(`update signers set status = 'signed' where id = ${id}`);
  const causes = (entries) =>
    entries.filter(({ via }) => via === 'roll_up').map(({ causedBy }) => causedBy?.id);
  expect(causes([...(await client.history(envelope, 1)), ...(await client.history(envelope, 2))])).toEqual([
    undefined,
    '22',
  ]);
  expect(causes((await client.audit({ machine: envelope })).entries)).toEqual(['22', undefined]);
});

serverTest.for([
  ['row-level security', secured],
  ['a scope', scoped],
])('under %s, no row can be given to a hidden parent', async ([how, open]) => {
  const pass = { from: 'waiting', to: 'waiting', set: () => ({ envelope_id: 2 }) };
  const { database, client, signer } = await open({ signer: { create: {}, events: { pass } } });
  expect((await client.transition(signer, 11, 'pass')).message).toContain('its envelope was not found');
  if (how === 'row-level security') {
    const session = await connectionFor(loggedInAs(app, database));
    for (const write of [
      'insert into signers (id, envelope_id) values (23, 2)',
      'update signers set envelope_id = 2 where id = 11',
    ]) {
      expect((await refusal(session.query(write))).message).toContain('its envelope was not found');
    }
    await session.query('insert into signers (id, envelope_id) values (13, 1), (99, null)');
  }
  expect(await database.query('select id from signers where envelope_id = 2 order by 1')).toEqual([
    { id: 21 },
    { id: 22 },
  ]);
});

serverTest.for([
  ['row-level security', secured],
  ['a scope', scoped],
])('under %s, a roll-up that a hidden sibling stops is logged without its name', async ([, open]) => {
  const { database, client, envelope, signer } = await open();
  await database.query('update signers set notary = true where id = 12');
  await client.transition(signer, 11, 'refuse');
  expect((await client.history(envelope, 1)).at(-1)).toMatchObject({
    failed: ['cascade'],
    message: 'Cannot decline envelope 1: a signer that would change with it stands in the way.',
  });
});

serverTest('parentIn holds where the caller cannot see the parent', async () => {
  const { client, signer } = await secured();
  expect((await client.inspect(signer, 21)).events).toMatchObject({
    sign: { open: true },
    void: { failed: ['parentIn'] },
  });
  expect(await client.transition(signer, 21, 'void')).toMatchObject({
    code: 'precondition_failed',
    failed: ['parentIn'],
  });
});

serverTest('a direct writer needs no right to the parent, and learns nothing of a hidden child', async () => {
  const { database } = await secured();
  await (await connectionFor(loggedInAs(legacy, database))).query(
    "update signers set status = 'signed' where envelope_id = 2",
  );
  expect((await states(database))[2]).toBe('completed');

  await database.query('update signers set notary = true where id = 12');
  const session = await connectionFor(loggedInAs(app, database));
  const error = await session.query("update envelopes set status = 'cancelled'").catch((thrown) => thrown);
  expect((await refusal(Promise.reject(error))).failed).toEqual(['cascade']);
  expect(error.message + error.detail).not.toMatch(/notary|signer 12|member/);
});

serverTest(
  'forced policies that hide rows from the owner stop the write, until it has one of its own',
  async () => {
    const { db, database, client, envelope } = await secured();
    await db.query('alter table signers force row level security');
    const error = await client.transition(envelope, 1, 'cancel').catch((thrown) => thrown);
    expect(error.message).toContain('row-level security hides rows of "public"."signers"');
    await db.query(error.hint.split('run: ')[1]);
    expect(lines((await client.transition(envelope, 1, 'cancel')).caused)).toEqual(['signer 11 void']);
    expect((await states(database))[12]).toBe('voided');
  },
);

serverTest(
  "a client cannot pass its call off as caused, nor lend its own types to the owner's cascade",
  async () => {
    const { database } = await secured();
    const session = await connectionFor(loggedInAs(app, database));
    await expect(
      session.query(`select statewall.signer_transition('11', 'void', '{"caused": "cascade"}')`),
    ).rejects.toThrow('"caused" is not an option');
    await session.query(`
    create function pg_temp.as_caller() returns boolean language sql as 'select current_user = session_user';
    create domain pg_temp.jsonb as pg_catalog.jsonb check (pg_temp.as_caller());
    select statewall.signer_transition_many('["11"]', 'void');
    update envelopes set status = 'cancelled' where id = 1`);
    expect(await states(database)).toMatchObject({ 11: 'voided', 12: 'voided' });
  },
);

test('a scope on a column that a relative lacks does not hide it', async () => {
  const { client, envelope } = await documents();
  expect((await client.transition(envelope, 1, 'cancel', { scope: { held: false } })).caused).toHaveLength(2);
});

serverTest("a schema in which the caller can create is not on the path of the owner's cascade", async () => {
  const { database, client, envelope, signer } = await secured();
  await database.query(`grant create on schema public to ${app}`);
  await (
    await connectionFor(loggedInAs(app, database))
  ).query(`create function public.format(text, text) returns text language plpgsql as $$ begin
    if current_user <> session_user then raise 'It ran as %.', current_user; end if; return pg_catalog.format($1, $2); end $$`);
  expect(await client.transition(signer, 11, 'sign')).toMatchObject({ ok: true });
  expect(await client.transition(envelope, 1, 'cancel')).toMatchObject({ ok: true });
});
