import { createTools, type Tool } from 'statewall/agents';
import { converse } from './agent.js';
import { openDatabase } from './database.js';
import { invoice } from './invoice.js';
import { chooseModel } from './model.js';

const model = chooseModel();
console.log(model.label);

const { client, query, close } = await openDatabase(process.argv[2]);
for (const [index, amount] of [240, 18_000, 600].entries()) {
  const id = index + 1;
  await client.create(invoice, {
    id,
    amount,
    vendor: 'acme',
    purchase_order: `PO-${id}`,
    bank_account: 'hidden',
  });
}
const toolsFor = (runId: string) =>
  createTools(client, { actor: { type: 'agent', id: 'payables-bot' }, scope: { vendor: 'acme' }, runId });

console.log('\nA small invoice passes');
await converse(model, toolsFor('small'), 'Approve invoice 1.');

console.log('\nA large one waits for a person');
await converse(model, toolsFor('large'), 'Approve invoice 2.');
for (const { id, event, entityId, current, requestedBy } of await client.approvals()) {
  console.log(
    `  queue:  ${requestedBy?.id} wants to ${event} invoice ${entityId}, which is ${current.status} at ${current.amount}`,
  );
  const decision = await client.approve(id, {
    actor: { type: 'user', id: 'u_17' },
    reason: 'It matches the order.',
  });
  console.log(`  u_17:   ${decision.ok ? decision.status : decision.message}`);
  await converse(model, toolsFor('large, later'), `What became of request ${id}?`);
}

console.log('\nA retry after a lost reply approves once');
await converse(model, toolsFor('lost reply').map(losingFirstReply), 'Approve invoice 3.');

console.log('\nWhat the database holds');
for (const id of [1, 2, 3]) {
  const receipts = await client.receipts({ machine: invoice, id });
  const calls = receipts
    .filter(({ event }) => event !== null)
    .map(({ code, outcome, approver }) => `${code ?? outcome}${approver ? ` with ${approver.id}` : ''}`);
  const sent = await query(
    "select from statewall.outbox where topic = 'invoice.approved' and entity_id = $1",
    [id],
  );
  const state = (await client.inspect(invoice, id))?.state;
  console.log(`  invoice ${id}: ${state}; calls: ${calls.join(', ')}; messages to pay it: ${sent.length}`);
}
await close();

/** The call commits, its reply is thrown away, and it is sent again, as after a timeout. */
function losingFirstReply(tool: Tool): Tool {
  if (tool.readOnly) return tool;
  return {
    ...tool,
    async execute(args, call) {
      await tool.execute(args, call);
      console.log('  (the reply is dropped on purpose, and the call is sent again)');
      return tool.execute(args, call);
    },
  };
}
