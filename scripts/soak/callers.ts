import { setTimeout } from 'node:timers/promises';
import type { Client } from 'statewall/postgres';
import { account } from './account.js';

export const accounts = 200;
export const callers = 8;

export type Operation = ReturnType<typeof planOperations>[number];
export type Answer = Operation & { ok: boolean; replayed: boolean };

export function planOperations(count: number, random: () => number) {
  return Array.from({ length: count }, (_, index) => {
    const kind = random();
    return {
      key: `op-${index}`,
      // Low ids are drawn more often, so that callers meet on a row.
      id: 1 + Math.floor(accounts * random() ** 2),
      event: kind < 0.8 ? 'deposit' : kind < 0.96 ? 'payOut' : 'freeze',
      amount: 1 + Math.floor(100 * random()),
      dropsReply: random() < 0.02,
    };
  });
}

/** Takes operations from the queue, several at once, until it is empty. */
export async function callAll(client: Client, queue: Operation[], answers: Answer[]): Promise<void> {
  const caller = async () => {
    for (let next = queue.shift(); next; next = queue.shift())
      answers.push(await untilAnswered(client, next));
  };
  await Promise.all(Array.from({ length: callers }, caller));
}

async function untilAnswered(client: Client, operation: Operation): Promise<Answer> {
  const { key, id, event, amount } = operation;
  const options = {
    input: event === 'freeze' ? undefined : { amount },
    idempotencyKey: key,
    context: { key },
  };
  for (let tries = 1; ; tries++) {
    try {
      const result = await client.transition(account, id, event, options);
      if (!result.ok && result.code !== 'illegal_transition') throw new Error(result.message);
      return { ...operation, ok: result.ok, replayed: result.ok && result.replayed };
    } catch (error) {
      if (tries === 300) throw error;
      await setTimeout(Math.min(tries ** 2, 200));
    }
  }
}
