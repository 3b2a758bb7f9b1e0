import type pg from 'pg';
import type { CreateResult, TransitionResult } from 'statewall';
import type { Client } from 'statewall/postgres';
import { envelope, field, signer } from './family.js';

type Results = Promise<(TransitionResult | CreateResult)[]>;
type Call = (client: Client, id: number, options: { idempotencyKey: string }, pool: pg.Pool) => Results;

const fill =
  (place: number): Call =>
  async (client, id, options) => [await client.transition(field, 100 * id + place, 'fill', options)];

/** Each way into the family of the envelope `id`. */
const calls = {
  send: async (client, id, options) => [await client.transition(envelope, id, 'send', options)],
  cancel: async (client, id, options) => [await client.transition(envelope, id, 'cancel', options)],
  fillOne: fill(11),
  fillAnother: fill(22),
  add: async (client, id, options) => [
    await client.create(field, { id: 100 * id + 13, signer_id: 10 * id + 1 }, options),
  ],
  // Two families, so that the batches of neighbours meet in both.
  batch: (client, id, options) =>
    client.transitionMany(field, [100 * id + 12, 100 * id - 87, 100 * id - 79], 'fill', options),
  async approval(client, id, options) {
    const asked = await client.transition(signer, 10 * id + 2, 'refuse', {
      ...options,
      actor: { type: 'user', id: 'u' },
    });
    if (asked.ok || asked.code !== 'approval_required') return [asked];
    const decided = await client.approve(asked.approvalId as string, { actor: { type: 'admin', id: 'a' } });
    return [decided.ok ? (decided.result as TransitionResult) : decided];
  },
  // From the bottom up, which is against the order of the locks.
  async transaction(client, id, options, pool) {
    const tx = await pool.connect();
    const ignore = () => {};
    tx.on('error', ignore);
    try {
      await tx.query('begin');
      const results = [
        await client.transition(field, 100 * id + 21, 'fill', { ...options, tx }),
        await client.transition(signer, 10 * id + 1, 'nudge', { ...options, tx }),
        ...(id % 4 === 0 ? [await client.transition(envelope, id, 'cancel', { ...options, tx })] : []),
      ];
      await tx.query('commit');
      tx.off('error', ignore).release();
      return results;
    } catch (error) {
      tx.release(true);
      throw error;
    }
  },
  // A plain write to a root holds the first lock already.
  async plainCancel(_client, id, _options, pool) {
    await pool.query("update envelopes set status = 'cancelled' where id = $1 and status = 'sent'", [id]);
    return [];
  },
} satisfies Record<string, Call>;

export type FamilyCall = keyof typeof calls;

/** What happens to a family once it is sent, in an order of its own. Enough of it runs at once to race. */
export function planFamily(random: () => number): FamilyCall[] {
  const usual: FamilyCall[] = ['fillOne', 'fillAnother', 'batch', 'transaction'];
  const rare = (['add', 'approval', 'cancel', 'plainCancel'] as const).filter(() => random() < 0.2);
  const shuffled = [...usual, ...rare]
    .map((call) => ({ call, place: random() }))
    .sort((a, b) => a.place - b.place);
  return shuffled.map(({ call }) => call);
}

const expected = ['illegal_transition', 'precondition_failed', 'not_found', 'approval_closed'];

/** Gives the successes. */
export async function callFamily(client: Client, pool: pg.Pool, call: FamilyCall, id: number, key: string) {
  const results = await calls[call](client, id, { idempotencyKey: key }, pool);
  for (const result of results)
    if (!result.ok && !expected.includes(result.code)) throw new Error(result.message);
  return results.filter((result) => result.ok);
}
