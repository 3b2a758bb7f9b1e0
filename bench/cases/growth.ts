import { createTools } from 'statewall/agents';
import { callers, compare } from '../rounds.js';
import { actor, openShop, ring } from '../shop.js';

const entries = Number(process.env.BENCH_HISTORY ?? 1_000_000);

type Shop = Awaited<ReturnType<typeof openShop>>;

/** Gives each of these entities so many more transitions, each a microsecond after the last. */
function addHistory({ query }: Shop, firstId: number, lastId: number, each: number) {
  return query(`insert into statewall.history
    select 'order', id, nextval('statewall.history_seq'), clock_timestamp(), pg_current_xact_id(), false, 'transition',
      'applied', 'advance', 'state_1', 'state_0', 'call', null, null, null, '${JSON.stringify(actor)}', null, null, 'app', ''
    from generate_series(${firstId}, ${lastId}) id, generate_series(1, ${each})`);
}

export async function* growth(url: string) {
  const machine = ring(2);
  const shops = [
    await openShop(url, { machine }),
    await openShop(url, { machine }),
    await openShop(url, { machine: ring(30, { others: 30 }) }),
  ];
  const [small, large, wide] = shops.map((shop) => ({ ...shop, ...shop.connect() }));
  await addHistory(large, 1, 100_000, entries / 100_000 - 1);
  const [young, old] = [200_001, 200_002];
  await small.query(`insert into orders (id) values (${young}), (${old})`);
  await addHistory(small, young, young, 99);
  await addHistory(small, old, old, 99_999);
  for (const shop of shops) await shop.query('vacuum analyze');

  const once = (call: () => Promise<unknown>) => callers(1, () => call().then(() => 1));
  const stateAt = async (id: number) => {
    const history = await small.client.history(machine, id);
    const middle = history[history.length >> 1].at;
    return once(() => small.client.stateAt(machine, id, middle));
  };
  const tool = createTools(small.client, { actor, scope: 'all' }).find(
    ({ name }) => name === 'get_order_history',
  );
  const read = (id: number) =>
    once(async () => {
      const { ok } = await tool.execute({ order_id: String(id) });
      if (!ok) throw new Error('The tool did not read the history.');
    });
  const { ratio } = await compare(
    {
      small: callers(8, () => small.statewall(small.nextId())),
      large: callers(8, () => large.statewall(large.nextId())),
      wide: callers(8, () => wide.statewall(wide.nextId())),
      smallAudit: once(() => small.client.audit({ limit: 100 })),
      largeAudit: once(() => large.client.audit({ limit: 100 })),
      youngState: await stateAt(young),
      oldState: await stateAt(old),
      youngTool: read(young),
      oldTool: read(old),
    },
    { warmUps: 2 },
  );
  for (const shop of shops) await shop.close();
  const beside = `beside ${entries.toLocaleString('en')} entries`;
  yield ratio(`rate of \`transition\` ${beside}`, 'large', 'small', { atLeast: 0.8 });
  yield ratio(`rate of \`audit\` ${beside}`, 'largeAudit', 'smallAudit', { atLeast: 0.8 });
  yield ratio('rate of `transition` of a 30-state machine', 'wide', 'small', { atLeast: 0.8 });
  yield ratio('time of `stateAt`, 100,000 entries against 100', 'youngState', 'oldState', { atMost: 2 });
  yield ratio('the same for the history tool', 'youngTool', 'oldTool', { atMost: 2 });
}
