import { createClient } from 'statewall/postgres';
import { expect } from 'vitest';
import { openDatabase } from '../../../examples/subscription/database.js';
import { subscription } from '../../../examples/subscription/subscription.js';
import {
  connectionFor,
  poolFor,
  serverTest,
  serverUrl,
  waitForBlocked,
} from '../../../test/support/database.js';

const connections = 32;
const ids = Array.from({ length: 100 }, (_, index) => index + 1);

serverTest(
  '32 connections race cancel against expire on each of 100 rows',
  async ({ onTestFinished }) => {
    const database = await openDatabase(serverUrl);
    onTestFinished(database.close);
    await database.client.importRows(
      subscription,
      ids.map((id) => ({ id, customer_id: 1, plan: 'team', status: 'active' as const })),
    );
    const client = createClient({
      db: poolFor(database, { max: connections }),
      machines: [subscription],
      lockTimeout: '1m',
    });
    const starter = await connectionFor(database);

    const winners = new Map();
    for (const id of ids) {
      // All wait on the row before any gets it, so each race is a real one.
      await starter.query(`begin; select from subscriptions where id = ${id} for update`);
      const calls = Array.from({ length: connections }, (_, racer) =>
        client.transition(subscription, id, (racer + id) % 2 ? 'cancel' : 'expire'),
      );
      await waitForBlocked(database, connections);
      await starter.query('commit');
      const won = (await Promise.all(calls)).filter((result) => result.ok);
      expect(won).toHaveLength(1);
      winners.set(id, won[0].to);
    }

    expect(
      await database.query(`
      select s.id, s.status,
        array_agg(h.to_state) filter (where h.outcome = 'applied') as applied,
        count(*) filter (where h.code = 'illegal_transition' and h.from_state = s.status)::integer as rejected
      from subscriptions s join statewall.history h on h.entity_id = s.id::text and h.kind = 'transition'
      group by s.id order by s.id`),
    ).toEqual(ids.map((id) => ({ id, status: winners.get(id), applied: [winners.get(id)], rejected: 31 })));
  },
  180_000,
);
