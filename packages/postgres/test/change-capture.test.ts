import { createWorker } from 'statewall/postgres';
import { expect, onTestFinished } from 'vitest';
import { order, orderTables } from '../../../test/fixtures/order.js';
import { freshDatabase, poolFor, serverTest } from '../../../test/support/database.js';
import { startPrivateServer } from '../../../test/support/private-server.js';

serverTest('a publication on the outbox streams each committed message once', async ({ skip }) => {
  const server = startPrivateServer() ?? skip('needs initdb');
  onTestFinished(server.stop);
  await poolFor(server).query('alter system set wal_level = logical');
  server.crash();
  server.start();
  const database = await freshDatabase({ url: server.url, machines: [order], setup: orderTables });
  const { query } = database;
  await query("create publication statewall_outbox for table statewall.outbox with (publish = 'insert')");
  await query("select pg_create_logical_replication_slot('reader', 'pgoutput')");

  await query('insert into orders values (1), (2)');
  await poolFor(database).query('begin; insert into orders values (3); rollback');
  const messages = await query('select id from statewall.outbox order by seq');
  expect(messages).toHaveLength(2);
  const worker = createWorker({
    db: poolFor(database),
    machines: [order],
    handler() {},
    retention: { messages: '0s' },
  });
  await worker.relay();
  await worker.prune();
  expect(await query('select from statewall.outbox')).toEqual([]);

  const changes =
    await query(`select substring(encode(data, 'escape') from '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}') as id
    from pg_logical_slot_get_binary_changes('reader', null, null, 'proto_version', '1', 'publication_names', 'statewall_outbox')
    where chr(get_byte(data, 0)) in ('I', 'U', 'D')`);
  expect(changes).toEqual(messages);
});

serverTest('a publication of all tables can follow every table that is updated', async () => {
  const { query } = await freshDatabase({ machines: [order], setup: orderTables });
  const withoutIdentity = await query(`select relname from pg_class c
    where relnamespace = 'statewall'::regnamespace and relkind = 'r' and relpersistence = 'p' and relreplident <> 'f'
      and not exists (select from pg_index where indrelid = c.oid and indisprimary)`);
  expect(withoutIdentity).toEqual([{ relname: 'signing_key' }]);
});
