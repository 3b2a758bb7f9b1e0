import { openShop } from '../shop.js';

export async function* storage(url: string) {
  const transitions = 20_000;
  const shop = await openShop(url, { rows: transitions / 4 });
  const { many } = shop.connect();
  const sizes = async () =>
    (
      await shop.query<
        Record<string, number>
      >(`select pg_total_relation_size('statewall.history')::float8 as history,
        pg_total_relation_size('statewall.idempotency_keys')::float8 as keys`)
    )[0];
  const before = await sizes();
  for (let done = 0; done < transitions; ) done += await many(Array.from({ length: 100 }, shop.nextId));
  const after = await sizes();
  await shop.close();
  const bytes = (table: string) => Math.round((after[table] - before[table]) / transitions);
  yield `Bytes per transition, with indexes: ${bytes('history')} of history, and ${bytes('keys')} for an idempotency key.`;
}
