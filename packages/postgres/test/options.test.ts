import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { defineTicket } from '../../../test/fixtures/ticket.js';
import { tickets } from './tickets.js';

test('a retry is the same call, although a default differs each time', async () => {
  const stamped = defineTicket({
    events: {
      solve: {
        from: 'open',
        to: 'solved',
        input: z.object({ answer: z.string().default(() => randomUUID()) }),
        set: (_eb, { input }) => ({ answer: input.answer }),
        approval: { for: ['agent'], by: ['user'] },
      },
    },
  });
  const { client } = await tickets(2, stamped);
  const solve = (id, options) =>
    client.transition(stamped, id, 'solve', { input: {}, idempotencyKey: 'k', ...options });
  expect({ ...(await solve(1, {})), replayed: true }).toEqual(await solve(1, {}));
  expect(await solve(1, { input: { answer: 'other' } })).toMatchObject({ code: 'idempotency_conflict' });

  const asAgent = { actor: { type: 'agent', id: 'a' } };
  const { approvalId } = await solve(2, asAgent);
  expect(await solve(2, asAgent)).toMatchObject({ approvalId });
  const { input } = await client.approval(approvalId);
  await client.approve(approvalId, { actor: { type: 'user', id: 'u' } });
  expect(await solve(2, asAgent)).toMatchObject({ replayed: true, row: input });
});

const amounts = { dollars: z.number().optional(), stamp: z.string().default(() => randomUUID()) };
const inCents = ({ dollars, ...rest }) => ({ ...rest, cents: dollars * 100 });

test.each([
  ['a field with no default', z.object({ ...amounts, cents: z.number().optional() }).overwrite(inCents)],
  ['a field with a default', z.object({ ...amounts, cents: z.number().default(0) }).overwrite(inCents)],
  [
    'a field, in place',
    z.object({ ...amounts, cents: z.number().default(0) }).check(({ value }) => {
      Object.assign(value, inCents(value), { dollars: 0 });
    }),
  ],
])('another amount is another call, although the schema moves it to %s', async (_name, input) => {
  const priced = defineTicket({
    events: {
      solve: {
        from: 'open',
        to: 'solved',
        input,
        set: (_eb, { input }) => ({ answer: input.stamp, price: input.cents }),
        approval: { for: ['agent'], by: ['user'] },
      },
    },
  });
  const { client } = await tickets(2, priced);
  const solve = (id, dollars, options) =>
    client.transition(priced, id, 'solve', { input: { dollars }, ...options });
  const keyed = { idempotencyKey: 'k' };
  expect(await solve(1, 5, keyed)).toMatchObject({ replayed: false, row: { price: 500 } });
  expect(await solve(1, 900, keyed)).toMatchObject({ code: 'idempotency_conflict' });
  expect(await solve(1, 5, keyed)).toMatchObject({ replayed: true });

  for (const dollars of [5, 900, 5]) await solve(2, dollars, { actor: { type: 'agent', id: 'a' } });
  expect((await client.approvals()).map(({ input }) => input.cents)).toEqual([500, 90_000]);
});

// A sequential scan that cannot be avoided is costed so high that Postgres would compile it at each call.
test('a function that switches sequential scans off switches JIT off too', async () => {
  const { query } = await tickets(0);
  const jit = await query(`select distinct 'jit=off' = any (proconfig) as off from pg_proc
    where pronamespace = 'statewall'::regnamespace and 'enable_seqscan=off' = any (proconfig)`);
  expect(jit).toEqual([{ off: true }]);
});
