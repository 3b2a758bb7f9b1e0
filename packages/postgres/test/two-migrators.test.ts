import { generateMigration } from 'statewall/codegen';
import { expect } from 'vitest';
import { invoice, invoiceTables } from '../../../test/fixtures/invoice.js';
import {
  connectionFor,
  freshDatabase,
  poolFor,
  serverTest,
  waitForBlocked,
} from '../../../test/support/database.js';
import { migrate } from '../src/index.js';

serverTest('a migrator that waited for another finds the work done', async () => {
  const database = await freshDatabase({ setup: invoiceTables });
  const migrations = [generateMigration({ machines: [invoice] })].filter(
    (migration) => migration !== undefined,
  );
  const db = poolFor(database, {
    options: '-c default_transaction_isolation=serializable -c lock_timeout=1min',
  });
  const writer = await connectionFor(database);
  await writer.query('begin; lock table invoices');

  const runs = Promise.all([migrate({ db, migrations }), migrate({ db, migrations })]);
  await waitForBlocked(database, 2);
  await writer.query('commit');
  expect((await runs).flat()).toEqual(['0001_statewall']);
  expect(await database.query('select from statewall.definitions')).toHaveLength(1);
});
