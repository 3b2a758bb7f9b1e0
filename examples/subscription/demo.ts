import { createTools } from 'statewall/agents';
import { parseRefusal } from 'statewall/postgres';
import { openDatabase } from './database.js';
import { subscription } from './subscription.js';

const { db, client, close } = await openDatabase();
const billing = client.with({ actor: { type: 'service', id: 'billing' } });

console.log('The legal path');
await billing.create(subscription, { id: 9930, customer_id: 7, plan: 'team' });
show(await billing.transition(subscription, 9930, 'pay', { input: { paymentId: 'pay_81' } }));
show(await billing.transition(subscription, 9930, 'activate'));
show(await billing.transition(subscription, 9930, 'cancel'));

await billing.create(subscription, { id: 9931, customer_id: 7, plan: 'team' });

console.log('\nCancelling 9931, which was never paid, through the function');
show(await billing.transition(subscription, 9931, 'cancel'));

console.log('\n... by raw SQL, which meets the trigger');
await db
  .updateTable('subscriptions')
  .set({ status: 'cancelled' })
  .where('id', '=', 9931)
  .execute()
  .then(
    () => console.log('  The update went through.'),
    (error) => show(parseRefusal(error) ?? error),
  );

console.log("\n... by the agent's tool");
const tools = createTools(client, { actor: { type: 'agent', id: 'support-bot' }, scope: { customer_id: 7 } });
for (const tool of tools.filter(({ name }) => name === 'cancel_subscription')) {
  const result = await tool.execute({ subscription_id: '9931', reason: 'The customer asked.' });
  if (!result.ok) show({ ...result, message: result.message.replaceAll('\n', '\n  ') });
}

for (const id of [9930, 9931]) {
  console.log(`\nHistory of ${id}, which is ${(await client.inspect(subscription, id))?.state}`);
  for (const { outcome, event, kind, from, to, code, actor, via } of await client.history(subscription, id)) {
    const change = outcome === 'applied' ? `${from ?? '(new)'} -> ${to}` : `${code} in ${from}`;
    console.log(
      `  ${outcome.padEnd(9)}${(event ?? kind).padEnd(10)}${change.padEnd(31)}${actor?.id} via ${via}`,
    );
  }
}
console.log('\nThe refused UPDATE has no entry: its error rolled back all that the statement wrote.');
await close();

function show(result: { ok: true; from: string; to: string } | { ok: false; code: string; message: string }) {
  console.log(result.ok ? `  ${result.from} -> ${result.to}` : `  ${result.code}: ${result.message}`);
}
