// A line that ends in `// error: text` must fail to compile, with that text in the message. No other may.
import type { Generated } from 'kysely';
import { fromXState as fromUntyped, setup, targetsOf, toXState } from 'statewall';
import type { Client } from 'statewall/postgres';
import { createActor, createMachine, transition, setup as xstateSetup } from 'xstate';
import { z } from 'zod';
import { invoice } from '../../../../test/fixtures/invoice.js';

interface DB {
  claims: { id: Generated<number>; status: string; amount: number; note: string | null };
}
declare const client: Client;
const { fromXState } = setup<DB>();

const chart = xstateSetup({
  types: { events: {} as { type: 'submit' } | { type: 'pass' } },
  guards: { small: () => true },
}).createMachine({
  id: 'claim',
  initial: 'draft',
  states: {
    draft: { on: { submit: 'review' } },
    review: { initial: 'legal', states: { legal: {} }, on: { pass: { guard: 'small', target: 'paid' } } },
    paid: { type: 'final' },
  },
});

const claim = fromXState(chart, {
  table: 'claims',
  guards: {
    small: { message: 'It is too large.', check: (eb) => eb('amount', '<', 500) },
    under: ({ limit }: { limit: number }) => ({
      message: 'Too large.',
      check: (eb) => eb('amount', '<', limit),
    }),
  },
  states: { 'review.legal': { frozen: ['amount'] } },
  events: { pass: { input: z.object({ note: z.string() }), set: (_, { input }) => ({ note: input.note }) } },
  deletable: ['draft'],
});

await client.transition(claim, 1, 'submit');
await client.transition(claim, 1, 'after_14d');
await client.transition(claim, 1, 'pass', { input: { note: '' } });
await client.transition(claim, 1, 'pass'); // error: Expected 4 arguments
targetsOf(claim, 'draft', 'sumbit'); // error: '"sumbit"' is not assignable
fromXState(chart, { table: 'clams' }); // error: "clams"
fromXState(chart, { table: 'claims', deletable: ['review'] }); // error: "review"
fromXState(chart, { table: 'claims', states: { paid: { requires: ['nope'] } } }); // error: "nope"
fromXState(chart, { table: 'claims', guards: { a: { message: '', check: (eb) => eb('nope', '=', 1) } } }); // error: "nope"

const plain = createMachine({ id: 'plain', initial: 'a', states: { a: { on: { go: 'a' } } } });
const loose = fromUntyped(plain, {
  table: 'things',
  states: { a: { value: 1 } },
  events: { go: { emit: 'x' } },
});
await client.transition(loose, 1, 'go');
await client.transition(fromUntyped(plain, { table: 'things' }), 1, 'go');
await client.transition(fromUntyped(toXState(invoice), { table: 'things' }), 1, 'approve');

const exported = toXState(invoice).provide({ guards: { has_order: (_, { event }) => event === 'approve' } });
transition(exported, exported.resolveState({ value: 'pending', context: {} }), {
  type: 'approve',
  failed: [],
});
createActor(exported).getSnapshot().matches('paid');
createActor(exported).send({ type: 'aprove' }); // error: "aprove"
toXState(invoice, { initial: 'payed' }); // error: "payed"
