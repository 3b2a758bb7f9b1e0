import { createTools } from 'statewall/agents';
import { legalPaths } from 'statewall/testing';
import { afterAll, expect, test } from 'vitest';
import { openDatabase } from './database.js';
import { subscription } from './subscription.js';

const { db, client, close } = await openDatabase();
afterAll(close);

async function newSubscription() {
  const values = { customer_id: 7, plan: 'team' };
  return (await db.insertInto('subscriptions').values(values).returning('id').executeTakeFirstOrThrow()).id;
}

async function statusOf(id: number) {
  return (
    await db.selectFrom('subscriptions').select('status').where('id', '=', id).executeTakeFirstOrThrow()
  ).status;
}

test.each(legalPaths(subscription))('$name', async ({ steps, end }) => {
  const id = await newSubscription();
  for (const { event } of steps) {
    await client.transitionOrThrow(subscription, id, event, {
      input: event === 'pay' ? { paymentId: 'pay_1' } : {},
    });
  }
  expect(await statusOf(id)).toBe(end);
});

test('nobody can cancel a subscription that was never paid', async () => {
  const id = await newSubscription();
  const tools = createTools(client, {
    actor: { type: 'agent', id: 'support-bot' },
    scope: { customer_id: 7 },
  });
  const cancel = tools.find((tool) => tool.name === 'cancel_subscription');

  expect(await client.transition(subscription, id, 'cancel')).toMatchObject({ code: 'illegal_transition' });
  expect(await cancel?.execute({ subscription_id: String(id) })).toMatchObject({
    code: 'illegal_transition',
  });
  await expect(
    db.updateTable('subscriptions').set({ status: 'cancelled' }).where('id', '=', id).execute(),
  ).rejects.toThrow(`Cannot change subscription ${id} from "created" to "cancelled"`);
  expect(await statusOf(id)).toBe('created');
});
