import { callers, compare } from '../rounds.js';
import { openShop } from '../shop.js';

export async function* calls(url: string) {
  const shop = await openShop(url);
  const { nextId } = shop;
  const [near, far] = [shop.connect(), shop.connect(1)];
  const { ratio, median } = await compare({
    byHand: callers(() => near.byHand(nextId())),
    statewall: callers(() => near.statewall(nextId())),
    bare: callers(() => near.bare(nextId())),
    many: callers(() => near.many(Array.from({ length: 100 }, nextId))),
    farByHand: callers(() => far.byHand(nextId())),
    farStatewall: callers(() => far.statewall(nextId())),
    hotByHand: callers(() => near.byHand(1)),
    hotStatewall: callers(() => near.statewall(1)),
  });
  await shop.close();
  yield ratio('`transition` with actor and key, 8 callers, against by hand', 'statewall', 'byHand', {
    atLeast: 2.2,
  });
  yield ratio('the same with 1 ms added to each round trip', 'farStatewall', 'farByHand', { atLeast: 3.5 });
  yield ratio('the same with all callers on one row', 'hotStatewall', 'hotByHand', { atLeast: 2.5 });
  yield ratio('`transitionMany`, 100 ids a call, per row', 'many', 'byHand', { atLeast: 10 });
  yield ratio('the limit: a bare UPDATE, against by hand', 'bare', 'byHand');
  const cpu = (['byHand', 'statewall', 'many', 'bare'] as const).map(
    (way) => `${way} ${median(way, 'nodeCpu').toFixed()} and ${median(way, 'otherCpu').toFixed()}`,
  );
  yield `Microseconds of CPU for each change, in Node and in Postgres: ${cpu.join('; ')}.`;
}
