import { callers, compare } from '../rounds.js';
import { openShop, ring } from '../shop.js';

const flip = "status = case status when 'state_0' then 'state_1' else 'state_0' end";

export async function* directWrites(url: string) {
  const shop = await openShop(url, { machine: ring(2, { advance: {} }) });
  const judged = await openShop(url);
  const update = (table: string, change: string, rows: number, { query } = shop) => ({
    prepare: () => query(`vacuum ${table}`),
    run: () => query(`update ${table} set ${change} where id <= ${rows}`).then(() => rows),
  });
  // With history empty and analyzed, a cached sequential scan of it would make the update quadratic.
  const onNewDatabase = {
    async prepare() {
      await shop.query('truncate statewall.history');
      await shop.query('vacuum analyze');
    },
    run: update('orders', flip, 100_000).run,
  };
  const { ratio: others } = await compare({
    guarded: update('orders', 'amount = amount + 1', 100_000),
    bare: update('plain_orders', 'amount = amount + 1', 100_000),
  });
  const { edit } = shop.connect();
  const { ratio: single } = await compare({
    guarded: callers(8, () => edit('orders', shop.nextId())),
    bare: callers(8, () => edit('plain_orders', shop.nextId())),
  });
  const { ratio: states } = await compare({
    guarded: update('orders', flip, 100_000),
    judged: update('orders', flip, 100_000, judged),
    tenth: update('orders', flip, 10_000),
    bare: update('plain_orders', flip, 100_000),
  });
  const { ratio: fresh } = await compare({
    guarded: onNewDatabase,
    bare: update('plain_orders', flip, 100_000),
  });
  await shop.close();
  await judged.close();
  yield others('time of an UPDATE of other columns, guarded against unguarded', 'bare', 'guarded', {
    atMost: 1.1,
  });
  yield single('the same for one row at a time, 8 callers', 'bare', 'guarded', { atMost: 1.1 });
  yield states('time of a direct UPDATE of 100,000 states, against bare', 'bare', 'guarded', { atMost: 6 });
  yield states('the same on an edge with a `when`', 'bare', 'judged', { atMost: 10 });
  yield fresh('with no `when`, on a new, analyzed database', 'bare', 'guarded', { atMost: 6 });
  yield states('its time per row, 100,000 rows against 10,000', 'tenth', 'guarded', { atMost: 1.2 });
}
