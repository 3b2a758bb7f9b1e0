import { expect } from 'vitest';

/** What the console reads. `outlook` is with the approvals, and `flagged` with the operations. */
export async function views({ client, invoice, shipment }) {
  const { counts, traffic, activity, entity, timeline } = client['~views'];
  expect((await counts(shipment)).states).toEqual([{ state: 'sent', count: 5 }]);
  expect((await traffic(shipment)).edges).toContainEqual(
    expect.objectContaining({ from: 'packed', to: 'sent', event: 'send', count: 4, bypasses: 1 }),
  );
  expect(
    (await activity({ kind: 'rejections', machines: [shipment], code: 'quarantined' })).entries,
  ).toMatchObject([{ id: '220', event: 'deliver' }]);
  expect(await entity(invoice, '300')).toMatchObject({
    now: { state: 'paid' },
    lastWrite: { event: 'pay' },
    quarantine: null,
    findings: [],
  });
  expect((await timeline(invoice, '300')).moments).toContainEqual(
    expect.objectContaining({
      entry: expect.objectContaining({ to: 'paid' }),
      receipt: expect.objectContaining({ tool: 'send_payment' }),
    }),
  );
}
