import { expect } from 'vitest';

/** Messages, timers, the scheduled scan and pruning. */
export async function workers({ client, workerWith, query, invoice, seat }) {
  const messages = [];
  const worker = workerWith({ handler: (message) => void messages.push(message) });
  expect(await worker.relay()).toMatchObject({ delivered: 1, failed: 0 });
  expect(await worker.fireTimers()).toMatchObject({ fired: 1 });

  for (const id of [100, 101]) await client.create(invoice, { id, amount: id });
  const failing = workerWith({ handler: () => Promise.reject(new Error('No broker.')), onError: () => {} });
  expect(await failing.relay()).toMatchObject({ delivered: 0, failed: 2 });
  const stuck = await worker.stuck();
  expect(stuck).toMatchObject({ total: { messages: 2, timers: 0 } });
  const [kept, dropped] = stuck.messages.map(({ message }) => message);
  expect(await worker.discard(dropped.id)).toEqual(dropped);
  expect(await worker.retry(kept.id)).toBe(1);
  expect(await worker.relay()).toMatchObject({ delivered: 1 });
  expect(messages).toMatchObject([{ topic: 'shipment.sent' }, { id: kept.id, topic: 'invoice.created' }]);

  const id = { venue: 'barn', number: 100 };
  await client.create(seat, id);
  await client.transitionOrThrow(seat, id, 'hold');
  await query('insert into invoices (id, amount) values (102, -1)');
  const [alerts, errors, stop] = [[], [], new AbortController()];
  const running = workerWith({
    handler: (message) => void messages.push(message),
    pollInterval: '10ms',
    scan: { every: '1s', onViolation: (alert) => alerts.push(String(alert.id)) },
    onError: (error) => errors.push(error),
  }).run(stop.signal);
  try {
    const progress = async () => ({
      errors,
      alerts,
      messages: messages.length,
      ...(await client.inspect(seat, id)),
    });
    await expect
      .poll(progress, { timeout: 20_000 })
      .toMatchObject({ errors: [], alerts: expect.arrayContaining(['102']), messages: 3, state: 'free' });
  } finally {
    stop.abort();
    await running;
  }
  expect(errors).toEqual([]);
  expect((await client.history(seat, id)).at(-1)).toMatchObject({ event: 'lapse', via: 'timer' });

  const retention = { messages: '1ms', idempotencyKeys: '1ms', rejections: '1ms' };
  const { messages: sent, idempotencyKeys, rejections } = await workerWith({ retention }).prune();
  expect(Math.min(sent, idempotencyKeys, rejections)).toBeGreaterThan(0);
  expect(await query('select from statewall.idempotency_keys')).toEqual([]);
}
