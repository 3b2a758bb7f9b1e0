import { sql } from 'kysely';
import { defineMachine } from 'statewall';

export const familyTables = `
  create table envelopes (id integer primary key, status text not null default 'draft');
  create table signers (id integer primary key, envelope_id integer not null references envelopes, status text not null default 'new', lapses_at timestamptz);
  create table fields (id integer primary key, signer_id integer not null references signers, status text not null default 'empty');
  create index on signers (envelope_id, status);
  create index on fields (signer_id, status);
`;

/** Envelope n has the signers n1 and n2, and signer m has the fields m1 and m2. */
export const familyRows = (count: number) => `
  insert into envelopes (id) select generate_series(0, ${count});
  insert into signers (id, envelope_id) select 10 * id + n, id from envelopes, generate_series(1, 2) n;
  insert into fields (id, signer_id) select 10 * id + n, id from signers, generate_series(1, 2) n;
`;

export const envelope = defineMachine({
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
    complete: { from: 'sent', to: 'completed', emit: 'envelope.completed' },
    decline: { from: 'sent', to: 'declined' },
    cancel: { from: 'sent', to: 'cancelled' },
  },
});

export const signer = defineMachine({
  name: 'signer',
  table: 'signers',
  initial: 'new',
  parent: {
    machine: envelope,
    by: 'envelope_id',
    cascade: { send: 'invite', cancel: 'void', decline: 'void' },
    rollUp: { complete: { all: ['signed'] }, decline: { any: ['declined'] } },
  },
  states: {
    new: {},
    waiting: {
      timers: [
        { event: 'lapse', at: 'lapses_at' },
        { event: 'nudge', every: '10ms', times: 2 },
      ],
    },
    signed: { final: true },
    declined: { final: true },
    voided: { final: true },
  },
  events: {
    invite: {
      from: 'new',
      to: 'waiting',
      set: (_eb, { now }) => ({
        lapses_at: sql`case when id % 7 = 0 then ${now} + interval '15 milliseconds' end`,
      }),
    },
    nudge: { from: 'waiting', to: 'waiting' },
    sign: { from: 'waiting', to: 'signed', parentIn: 'sent' },
    refuse: { from: 'waiting', to: 'declined', parentIn: 'sent', approval: { by: ['admin'] } },
    lapse: { from: 'waiting', to: 'declined', parentIn: 'sent' },
    void: { from: 'waiting', to: 'voided', emit: 'signer.voided' },
  },
});

export const field = defineMachine({
  name: 'field',
  table: 'fields',
  initial: 'empty',
  parent: {
    machine: signer,
    by: 'signer_id',
    cascade: { void: 'drop' },
    rollUp: { sign: { all: ['filled'] } },
  },
  create: { parentIn: ['new', 'waiting'] },
  states: { empty: {}, filled: {}, dropped: { final: true } },
  events: {
    fill: { from: 'empty', to: 'filled', parentIn: 'waiting' },
    drop: { from: ['empty', 'filled'], to: 'dropped' },
  },
});
