import { expect, test } from 'vitest';
import { freshDatabase, serverTest, serverUrl } from '../../../test/support/database.js';
import { testDatabase } from '../src/index.js';

test('with no set-up it is a Postgres in the process, whose one connection is not shared with a transaction', async () => {
  const { db, query, close } = await testDatabase();
  await query('create table notes (id bigint)');
  const rolledBack = db.transaction().execute(async (tx) => {
    await tx.insertInto('notes').values({ id: 1 }).execute();
    throw new Error('undo');
  });
  await Promise.allSettled([rolledBack, query('insert into notes values (9007199254740993)')]);
  expect(await query('select id from notes')).toEqual([{ id: '9007199254740993' }]);
  await close();
});

serverTest(
  'on a server it is a database of its own, dropped on close and after a failed set-up',
  async () => {
    const observer = await freshDatabase({});
    const exists = async (name) =>
      (await observer.query('select from pg_database where datname = $1', [name])).length > 0;

    const { query, close } = await testDatabase({ url: serverUrl });
    const [{ name }] = await query('select current_database() as name');
    expect(await exists(name)).toBe(true);
    await close();
    expect(await exists(name)).toBe(false);

    const failure = await testDatabase({
      url: serverUrl,
      setup: 'select current_database()::text::integer',
    }).catch((error) => error);
    const [failedName] = /statewall_test_\w+/.exec(failure.message) ?? [];
    expect(failedName).toBeDefined();
    expect(await exists(failedName)).toBe(false);
  },
);
