import { expect } from 'vitest';
import { agentTools, bot, clerk } from '../application.js';

/** Tools, approvals and receipts. */
export async function agents({ library, client, query, invoice }) {
  const tools = agentTools(library, client, invoice, 'run-3');
  await query('insert into invoices (id, amount) values (300, 3000), (301, 3000)');
  const ask = async (invoice_id) => {
    expect(await tools.submit_invoice({ invoice_id })).toMatchObject({ ok: true, to: 'review' });
    const asked = await tools.approve_invoice({ invoice_id, pin: '1234' });
    expect(asked).toMatchObject({ code: 'approval_required' });
    return asked.approvalId;
  };
  const [first, second] = [await ask('300'), await ask('301')];

  const request = {
    id: first,
    status: 'waiting',
    requestedBy: bot,
    redacted: ['pin'],
    seen: { amount: 3000 },
  };
  expect(await client.approvals({ machine: invoice, id: 300 })).toMatchObject([request]);
  expect(await client.approval(first)).toMatchObject(request);
  expect(await client['~views'].outlook(invoice, first)).toMatchObject({ to: 'approved', reason: null });
  expect(await client.approve(first, { actor: bot })).toMatchObject({ code: 'forbidden' });
  expect(await client.approve(first, { actor: clerk })).toMatchObject({ result: { to: 'approved' } });
  expect(await client.deny(second, { actor: clerk, reason: 'No.' })).toMatchObject({ status: 'denied' });

  expect(await tools.get_invoice_approval({ approval_id: second })).toMatchObject({
    status: 'denied',
    reason: 'No.',
  });
  expect(await tools.get_invoice({ invoice_id: '301' })).toMatchObject({
    state: 'review',
    tools: { approve_invoice: { denied: [{ approvalId: second }] } },
  });
  await query('insert into invoices (id, amount) values (302, 0)');
  expect(await tools.submit_invoice({ invoice_id: '302', currency: true })).toMatchObject({
    code: 'invalid_input',
  });
  expect(await tools.submit_invoice({ invoice_id: '302' })).toMatchObject({ failed: ['has_amount'] });

  expect(await tools.send_payment({ invoice: 300, fail: 'soon' })).toMatchObject({ code: 'invalid_input' });
  expect(await tools.send_payment({ invoice: 300, fail: true })).toMatchObject({ ok: false, bodyRan: true });
  const pay = () => tools.send_payment({ invoice: 300 }, { callId: 'pay' });
  expect(await pay()).toMatchObject({ to: 'paid', bodyRan: true });
  expect(await pay()).toMatchObject({ to: 'paid', replayed: true });
  expect(await query('select from payments where invoice_id = 300')).toHaveLength(1);
  expect((await tools.get_invoice_history({ invoice_id: '300' })).entries.at(-1)).toMatchObject({
    to: 'paid',
  });

  const receipts = await client.receipts({ runId: 'run-3', machine: invoice, id: 300 });
  expect(receipts.filter(({ tool }) => tool === 'send_payment')).toMatchObject([
    { outcome: 'rejected', bodyRan: true, bodySucceeded: false },
    { outcome: 'applied', bodySucceeded: true, to: 'paid' },
    { outcome: 'replayed' },
  ]);
}
