import { callers, compare } from '../rounds.js';
import { openShop, ring } from '../shop.js';

export async function* growth(url: string) {
  const shops = [await openShop(url), await openShop(url), await openShop(url, { machine: ring(30) })];
  const [small, large, wide] = shops.map((shop) => ({ ...shop, ...shop.connect() }));
  const addHistory = (shop: typeof small, where: string, copies: number) =>
    shop.query(`insert into statewall.history
      select (jsonb_populate_record(h, jsonb_build_object('seq', nextval('statewall.history_seq')))).*
      from statewall.history h, generate_series(1, ${copies}) where ${where}`);
  await addHistory(large, 'true', 9);
  await addHistory(small, 'entity_id in (select generate_series(1, 8)::text)', 10_000);
  for (const shop of shops) await shop.query('vacuum analyze');

  let turn = 0;
  const { ratio } = await compare({
    small: callers(8, () => small.statewall(small.nextId())),
    large: callers(8, () => large.statewall(large.nextId())),
    wide: callers(8, () => wide.statewall(wide.nextId())),
    youngEntities: callers(8, () => small.statewall((turn++ % 8) + 101)),
    oldEntities: callers(8, () => small.statewall((turn++ % 8) + 1)),
  });
  for (const shop of shops) await shop.close();
  yield ratio('`transition` with 10 times the history', 'large', 'small', { atLeast: 0.8 });
  yield ratio('`transition` of entities with 10,000 entries', 'oldEntities', 'youngEntities', {
    atLeast: 0.8,
  });
  yield ratio('`transition` of a 30-state machine', 'wide', 'small', { atLeast: 0.8 });
}
