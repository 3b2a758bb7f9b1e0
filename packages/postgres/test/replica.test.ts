import { expect, onTestFinished } from 'vitest';
import { ticket } from '../../../test/fixtures/ticket.js';
import { poolFor, serverTest } from '../../../test/support/database.js';
import { startPrivateServer } from '../../../test/support/private-server.js';
import { findings, withTriggersOff } from '../../../test/support/tamper.js';
import { createClient } from '../src/index.js';
import { repairNow, tickets } from './tickets.js';

serverTest(
  'a streaming replica is scanned, and the primary decides what is quarantined',
  async ({ skip }) => {
    const primary = startPrivateServer() ?? skip('needs initdb');
    onTestFinished(primary.stop);
    const database = await tickets(4, ticket, { url: primary.url });
    const { client } = database;
    await withTriggersOff(
      database,
      "update tickets set status = 'closed' where id in (1, 2)",
      'delete from tickets where id = 3',
    );
    const standby = startPrivateServer({ replicaOf: primary.url });
    onTestFinished(standby.stop);
    const replica = poolFor({ url: database.url.replace(/host=[^&]+/, `host=${standby.folder}`) });
    const onReplica = createClient({ db: replica, machines: [ticket] });
    const damage = ['1 history_mismatch', '2 history_mismatch', '3 missing_row'];

    const alone = await onReplica.scan(ticket, { batchSize: 2 });
    expect([findings(alone), alone.recorded]).toEqual([damage, false]);
    expect((await onReplica.audit()).entries).toHaveLength(4);
    expect((await onReplica.replay(ticket)).entries).toBe(4);

    await replica.query('select pg_wal_replay_pause()');
    const replayState = async () =>
      (await replica.query('select pg_get_wal_replay_pause_state() as s')).rows[0].s;
    await expect.poll(replayState, { timeout: 20_000 }).toBe('paused');
    await repairNow(client, ticket, 1, { restore: true });
    const lagging = await client.scan(ticket, { replica, quarantine: true });
    expect([findings(lagging), lagging.recorded]).toEqual([damage, true]);
    expect((await client.quarantined(ticket)).map(({ id }) => id)).toEqual(['2', '3']);

    await replica.query('select pg_wal_replay_resume()');
    const quarantined = async () => (await onReplica.stats()).ticket.quarantined_entities;
    await expect.poll(quarantined, { timeout: 20_000 }).toBe(2);
    expect(findings(await client.scan(ticket, { replica }))).toEqual(damage.slice(1));
  },
);
