import { type Generated, sql } from 'kysely';
import { setup } from 'statewall';
import { createMachine } from 'xstate';
import { z } from 'zod';

interface DB {
  orders: { id: Generated<number>; status: string };
  lines: { id: number; order_id: number | null; status: string; due_at: Date | null };
}

const { defineMachine, fromXState } = setup<DB>();

const order = defineMachine({
  name: 'order',
  table: 'orders',
  initial: 'open',
  states: { open: {}, done: {} },
  events: {
    finish: { from: 'open', to: 'done' },
    cancel: { from: 'open', to: 'done', parentIn: ['open'] }, // error: never
  },
});

const line = defineMachine({
  name: 'line',
  table: 'lines',
  initial: 'new',
  parent: {
    machine: order,
    by: 'order_id',
    cascade: { cancel: 'ship' },
    rollUp: { finish: { all: ['sent'] } },
  },
  create: {
    parentIn: ['open'],
    lockBy: ['order_id'],
    input: z.object({ id: z.number() }),
    when: { own: { message: 'No.', check: (eb, { input }) => eb('id', '=', input.id) } },
  },
  states: {
    new: {
      timers: [
        { event: 'ship', at: 'due_at', before: '1d' },
        { event: 'ship', every: '2d', times: 2 },
      ],
    },
    sent: {},
  },
  events: {
    ship: {
      from: 'new',
      to: 'sent',
      parentIn: 'open',
      when: {
        due: {
          message: 'No.',
          check: (eb, { now }) => eb('due_at', '>', sql<Date>`${now} - interval '1 day'`),
        },
      },
      set: (_eb, { now }) => ({ due_at: now }),
    },
  },
});

defineMachine({
  name: 'mistaken',
  table: 'lines',
  initial: 'a',
  parent: {
    machine: line,
    by: 'line_id', // error: "line_id"
    cascade: { ship: 'og' }, // error: "og"
    rollUp: { ship: { any: ['c'] } }, // error: "c"
  },
  create: {
    parentIn: ['open'], // error: "open"
    lockBy: ['nope'], // error: "nope"
  },
  states: {
    a: { timers: [{ event: 'go', at: 'due' }] }, // error: "due"
    b: { timers: [{ event: 'og', every: '1d' }] }, // error: "og"
  },
  events: {
    go: { from: 'a', to: 'b', parentIn: ['b'] }, // error: "b"
  },
});

defineMachine({
  name: 'mistaken',
  table: 'lines',
  initial: 'a',
  parent: {
    machine: order,
    by: 'order_id',
    cascade: { cancl: 'go' }, // error: 'cancl'
    rollUp: { finsh: { all: ['a'] } }, // error: 'finsh'
  },
  states: { a: {} },
  events: { go: { from: 'a', to: 'a' } },
});

fromXState(createMachine({}), {
  table: 'lines',
  parent: { machine: order, by: 'order_id' },
  create: { emit: 'made', parentIn: 'open' },
  events: { go: { parentIn: ['sent'] } }, // error: "sent"
});
