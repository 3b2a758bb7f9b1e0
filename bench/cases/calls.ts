import { callers, compare } from '../rounds.js';
import { openShop } from '../shop.js';

export async function* calls(url: string) {
  const shop = await openShop(url);
  const { nextId } = shop;
  const [near, far] = [shop.connect(), shop.connect({ delay: 1 })];
  const [sharing, tenant] = [shop.connect({ coalesce: true }), await shop.connectAsTenant()];
  const batch = () => Array.from({ length: 100 }, nextId);
  const { ratio, median } = await compare(
    {
      oneByHand: callers(1, () => near.byHand(nextId())),
      one: callers(1, () => near.statewall(nextId())),
      byHand: callers(8, () => near.byHand(nextId())),
      statewall: callers(8, () => near.statewall(nextId())),
      coalesced: callers(8, () => sharing.statewall(nextId())),
      many: callers(8, () => near.many(batch())),
      bare: callers(8, () => near.bare(nextId())),
      crowdByHand: callers(64, () => near.byHand(nextId())),
      crowd: callers(64, () => sharing.statewall(nextId())),
      farByHand: callers(8, () => far.byHand(nextId())),
      far: callers(8, () => far.statewall(nextId())),
      tenantByHand: callers(8, () => tenant.byHand(nextId())),
      tenantMany: callers(8, () => tenant.many(batch())),
      hotByHand: callers(8, () => near.byHand(1)),
      hot: callers(8, () => near.statewall(1)),
    },
    { warmUps: 3 },
  );
  await shop.close();
  yield ratio('`transition` against by hand, 1 caller', 'one', 'oneByHand', { atLeast: 1.5 });
  yield ratio('8 callers', 'statewall', 'byHand', { atLeast: 1.5 });
  yield ratio('with 1 ms added to each round trip', 'far', 'farByHand', { atLeast: 2.5 });
  yield ratio('with `coalesce`, 8 callers', 'coalesced', 'byHand', { atLeast: 2 });
  yield ratio('with `coalesce`, 64 callers', 'crowd', 'crowdByHand', { atLeast: 3 });
  yield ratio('`transitionMany` of 100, per row', 'many', 'byHand', { atLeast: 8 });
  yield ratio('the same under row-level security', 'tenantMany', 'tenantByHand', { atLeast: 5 });
  yield ratio('`transition` with all callers on one row', 'hot', 'hotByHand');
  yield ratio('the limit: a bare UPDATE', 'bare', 'byHand');
  const cpu = (['byHand', 'statewall', 'coalesced', 'crowd', 'many', 'bare'] as const).map(
    (way) => `${way} ${median(way, 'nodeCpu').toFixed()} and ${median(way, 'otherCpu').toFixed()}`,
  );
  yield `Microseconds of CPU for each change, in Node and in Postgres: ${cpu.join('; ')}.`;
}
