import type { Generated } from 'kysely';
import { setup } from 'statewall';

export interface DB {
  envelopes: {
    id: Generated<number>;
    title: string;
    status: Generated<string>;
    expires_at: Date | null;
  };
  signers: {
    id: Generated<number>;
    envelope_id: number;
    email: string;
    status: Generated<string>;
    signed_at: Date | null;
  };
}

const { defineMachine } = setup<DB>();

export const envelope = defineMachine({
  name: 'envelope',
  table: 'envelopes',
  initial: 'draft',
  expose: ['title', 'expires_at'],
  states: {
    draft: {},
    sent: {
      requires: ['expires_at'],
      timers: [
        { event: 'remind', every: '2d', times: 3 },
        { event: 'warn', at: 'expires_at', before: '24h' },
        { event: 'expire', at: 'expires_at' },
      ],
    },
    completed: { final: true },
    declined: { final: true },
    cancelled: { final: true },
    expired: { final: true },
  },
  events: {
    send: { from: 'draft', to: 'sent', emit: 'envelope.sent' },
    remind: { from: 'sent', to: 'sent' },
    warn: { from: 'sent', to: 'sent' },
    complete: { from: 'sent', to: 'completed', emit: 'envelope.completed' },
    // No user may call it. A signer's refusal leads here, since a roll-up is not held to `actors`.
    decline: { from: 'sent', to: 'declined', actors: ['system'] },
    cancel: { from: ['draft', 'sent'], to: 'cancelled', tool: true },
    expire: { from: 'sent', to: 'expired' },
  },
});

export const signer = defineMachine({
  name: 'signer',
  table: 'signers',
  initial: 'waiting',
  parent: {
    machine: envelope,
    by: 'envelope_id',
    cascade: { remind: 'remind', warn: 'warn', decline: 'void', cancel: 'void', expire: 'void' },
    rollUp: { complete: { all: ['signed'] }, decline: { any: ['refused'] } },
  },
  create: { parentIn: ['draft'] },
  states: {
    waiting: {},
    signed: { final: true, requires: ['signed_at'] },
    refused: { final: true },
    voided: { final: true },
  },
  events: {
    sign: { from: 'waiting', to: 'signed', parentIn: ['sent'], set: (_eb, { now }) => ({ signed_at: now }) },
    refuse: { from: 'waiting', to: 'refused', parentIn: ['sent'] },
    // Only those who still wait get a message.
    remind: { from: 'waiting', to: 'waiting', emit: 'signer.reminded' },
    warn: { from: 'waiting', to: 'waiting', emit: 'signer.warned' },
    void: { from: 'waiting', to: 'voided', actors: ['system'] },
  },
});
