import { defineMachine } from 'statewall';
import { freshDatabase } from '../support/database.js';

// An envelope has signers, and a signer has fields.

export const tables = `
  create table envelopes (id integer primary key, status text not null default 'draft', team text default 'a', held boolean default false);
  create table signers (
    id integer primary key, envelope_id integer references envelopes on delete cascade,
    status text default 'waiting', team text default 'a', notary boolean default false, note text);
  create table fields (id bigint primary key, signer_id integer references signers on delete cascade, status text not null default 'empty');
  create index on signers (envelope_id, status);
  create index on fields (signer_id, status);`;

export const envelopeDefinition = {
  name: 'envelope',
  table: 'envelopes',
  initial: 'draft',
  states: {
    draft: {},
    sent: {},
    completed: { final: true },
    declined: { final: true },
    cancelled: { final: true },
  },
  events: {
    send: { from: 'draft', to: 'sent' },
    complete: {
      from: 'sent',
      to: 'completed',
      emit: 'completed',
      when: { not_held: { message: 'It is held.', check: (eb) => eb('held', '=', false) } },
    },
    decline: { from: 'sent', to: 'declined', actors: ['nobody'] },
    cancel: { from: ['draft', 'sent'], to: 'cancelled' },
  },
};

export const signerDefinition = {
  name: 'signer',
  table: 'signers',
  initial: 'waiting',
  create: { parentIn: ['draft'] },
  states: { waiting: {}, signed: { final: true }, declined: { final: true }, voided: { final: true } },
  events: {
    sign: { from: 'waiting', to: 'signed', parentIn: ['sent'] },
    refuse: { from: 'waiting', to: 'declined', parentIn: ['sent'] },
    void: {
      from: 'waiting',
      to: 'voided',
      parentIn: ['draft'],
      emit: 'voided',
      when: { no_notary: { message: 'A notary is booked.', check: (eb) => eb('notary', '=', false) } },
    },
  },
};

export const link = {
  by: 'envelope_id',
  cascade: { cancel: 'void', decline: 'void' },
  rollUp: { complete: { all: ['signed'] }, decline: { any: ['declined'] } },
};

const changed = (definition, { states, events, ...rest } = {}) => ({
  ...definition,
  ...rest,
  states: { ...definition.states, ...states },
  events: { ...definition.events, ...events },
});

/** The machines, with changes to their definitions. */
export function family(changes = {}) {
  const envelope = defineMachine(changed(envelopeDefinition, changes.envelope));
  const signer = defineMachine({
    ...changed(signerDefinition, changes.signer),
    parent: { machine: envelope, ...link, ...changes.link },
  });
  const field =
    changes.fields &&
    defineMachine({
      name: 'field',
      table: 'fields',
      initial: 'empty',
      parent: {
        machine: signer,
        by: 'signer_id',
        cascade: { void: 'drop' },
        rollUp: { sign: { all: ['filled'] } },
      },
      states: { empty: {}, filled: {}, dropped: { final: true } },
      events: {
        fill: { from: 'empty', to: 'filled', parentIn: ['waiting'] },
        drop: { from: ['empty', 'filled'], to: 'dropped' },
      },
    });
  return { envelope, signer, field, machines: [envelope, signer, field].filter(Boolean) };
}

/** Envelope n is sent, and has the signers n1 and n2. With fields, signer m has m1 and m2. */
export function rows(count: number, { fields = false } = {}) {
  return `
    insert into envelopes (id) select generate_series(1, ${count});
    insert into signers (id, envelope_id) select 10 * id + n, id from envelopes, generate_series(1, 2) n;
    ${fields ? 'insert into fields (id, signer_id) select 10 * id + n, id from signers, generate_series(1, 2) n;' : ''}
    update envelopes set status = 'sent';`;
}

export async function documents(changes = {}, { count = 1, setup = '' } = {}) {
  const machines = family(changes);
  const database = await freshDatabase({ machines: machines.machines, setup: tables + setup });
  await database.query(`do $$ begin ${rows(count, changes)} end $$`);
  return { ...machines, database, client: database.client, query: database.query };
}

/** Each row's state, by id. */
export async function states({ query }) {
  const found = await query(
    `select id::text, status from envelopes union all select id::text, status from signers union all select id::text, status from fields`,
  );
  return Object.fromEntries(found.map(({ id, status }) => [id, status]));
}

export const lines = (caused) => caused.map(({ machine, id, event }) => `${machine} ${id} ${event}`);
export const ada = { type: 'user', id: 'ada' };
export const operator = { actor: ada, reason: 'A test.' };
