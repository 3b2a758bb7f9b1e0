import { peakMemory } from '../peak-memory.js';
import { compare } from '../rounds.js';
import { openShop, timedRing } from '../shop.js';

const size = Number(process.env.BENCH_BACKLOG ?? 1_000_000);
const show = (count: number) => count.toLocaleString('en');

export async function* backlog(url: string) {
  const [small, large] = [await openBacklog(url, size / 10), await openBacklog(url, size)];
  const { ratio } = await compare({
    smallRelay: small.relay,
    largeRelay: large.relay,
    smallTimers: small.timers,
    largeTimers: large.timers,
  });
  const peaks = [await peakMemory('worker', small.url), await peakMemory('worker', large.url)];
  for (const shop of [small, large]) await shop.close();

  const sizes = `a backlog of ${show(size)} against ${show(size / 10)}`;
  yield ratio(`the relay, ${sizes}`, 'largeRelay', 'smallRelay', { atLeast: 0.8 });
  yield ratio(`timers, ${sizes}`, 'largeTimers', 'smallTimers', { atLeast: 0.8 });
  yield `Peak resident memory of \`statewall worker\` over ten seconds: ${peaks[0]} MB with a backlog of ${show(size / 10)}, and ${peaks[1]} MB with ${show(size)}.`;
}

/** Each row has one timer that is due and one message that waits. */
async function openBacklog(url: string, rows: number) {
  const shop = await openShop(url, { rows, machine: timedRing });
  await shop.query(`insert into statewall.outbox (machine, entity_id, seq, position, topic, payload)
    select machine, entity_id, seq, 1, 'order.created', jsonb_build_object('to', to_state, 'via', via, 'at', at)
    from statewall.history`);
  await shop.query('vacuum analyze');
  const worker = shop.worker();
  return {
    ...shop,
    relay: {
      async prepare() {
        await shop.query('update statewall.outbox set delivered_at = null where delivered_at is not null');
        await shop.query('vacuum statewall.outbox');
      },
      run: async () => (await worker.relay(AbortSignal.timeout(1000))).delivered,
    },
    timers: { run: async () => (await worker.fireTimers(AbortSignal.timeout(1000))).fired },
  };
}
