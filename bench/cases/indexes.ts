import { optionalIndexes } from '../../test/support/optional-indexes.js';
import { callers, compare } from '../rounds.js';
import { actor, openShop, ring } from '../shop.js';

const machine = ring(2);
const rare = { type: 'user', id: 'rare' };

/** Order 1 has had 100 rejections since a rare actor's call, and order 2 has had 100,000. */
async function shopWith(url: string, statements: string[]) {
  const shop = await openShop(url, { machine });
  const { client, statewall } = shop.connect();
  for (const [id, count] of [
    [1, 100],
    [2, 100_000],
  ]) {
    await client.transitionOrThrow(machine, id, 'advance', { actor: rare });
    await shop.query(`insert into statewall.history
      select 'order', ${id}, nextval('statewall.history_seq'), clock_timestamp(), pg_current_xact_id(), false, 'transition',
        'rejected', 'advance', 'state_1', null, 'call', 'forbidden', 'No.', null, '${JSON.stringify(actor)}', null, null, 'app', ''
      from generate_series(1, ${count})`);
  }
  for (const statement of [...statements, 'vacuum analyze']) await shop.query(statement);
  const once = (call: () => Promise<unknown>) => callers(1, () => call().then(() => 1));
  const flipAll =
    "update orders set status = case status when 'state_0' then 'state_1' else 'state_0' end where id between 3 and 10002";
  return {
    close: shop.close,
    few: once(() => client.stateAt(machine, 1, new Date())),
    many: once(() => client.stateAt(machine, 2, new Date())),
    page: once(() => client.audit({ limit: 2 })),
    rare: once(() => client.audit({ limit: 2, actor: rare })),
    calls: callers(8, () => statewall(3 + (shop.nextId() % 99_000))),
    direct: { run: () => shop.query(flipAll).then(() => 10_000) },
  };
}

export async function* indexes(url: string) {
  const shops = { without: await shopWith(url, []), with: await shopWith(url, optionalIndexes) };
  for (const [how, { few, many, page, rare }] of Object.entries(shops)) {
    const { ratio } = await compare({ few, many, page, rare });
    yield ratio(
      `time of \`stateAt\` behind 100,000 rejections against 100, ${how} the optional indexes`,
      'few',
      'many',
      { atMost: 2 },
    );
    yield ratio(`time of \`audit\` for a rare actor against for anyone, ${how} them`, 'page', 'rare', {
      atMost: 2,
    });
  }
  for (const [job, what] of [
    ['calls', '`transition`'],
    ['direct', 'a direct `UPDATE`'],
  ] as const) {
    const { ratio } = await compare({ with: shops.with[job], without: shops.without[job] });
    yield ratio(`time of ${what} with them, against without`, 'without', 'with');
  }
  for (const shop of Object.values(shops)) await shop.close();
}
