import { callers, compare } from '../rounds.js';
import { actor, openShop, ring } from '../shop.js';

export async function* largeMachine(url: string) {
  const machine = ring(200, { others: 499 });
  const shop = await openShop(url, { machine, rows: 10_000 });
  const { client, statewall } = shop.connect();
  // No success reaches this row, and its state is the farthest from the one that the event leaves.
  await shop.query('insert into orders (id) values (0)');
  const reject = async () => {
    const result = await client.transition(machine, 0, 'skip_199', { actor });
    if (result.ok) throw new Error('It was not rejected.');
    return 1;
  };
  const { ratio } = await compare(
    {
      success: callers(1, () => statewall(shop.nextId())),
      rejection: callers(1, reject),
      inspect: callers(1, () => client.inspect(machine, 0).then(() => 1)),
    },
    { warmUps: 2 },
  );
  await shop.close();
  yield ratio('time of a rejection against a success, 200 states and 500 events', 'success', 'rejection', {
    atMost: 5,
  });
  yield ratio('the same for `inspect`', 'success', 'inspect', { atMost: 20 });
}
