import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { freshDatabase, poolFor, serverTest } from '../support/database.js';
import { loggedInAs, sharedRoles } from '../support/roles.js';
import { current, generate, sharedRelease } from './libraries.js';

const { app } = sharedRoles('app');
const definition = {
  name: 'order',
  table: 'orders',
  initial: 'new',
  states: { new: {}, paid: {} },
  events: { pay: { from: 'new', to: 'paid', tool: true } },
};

describe('tenants of release 0.0.0', () => {
  const release = sharedRelease('0.0.0');

  serverTest(
    'with a key that they share, the upgrade goes through, and what crossed over no longer does',
    async () => {
      const database = await freshDatabase({
        setup: `create table orders (team int, id int, status text default 'new', primary key (team, id));
        alter table orders enable row level security; grant all on orders to ${app};
        create policy own on orders using (team = current_setting('app.team')::int);
        insert into orders values (1, 1), (2, 1), (1, 2)`,
      });
      const [db, pool, folder] = [
        poolFor(database),
        poolFor(loggedInAs(app, database)),
        mkdtempSync(join(release.scratch, 'project-')),
      ];
      const order = release.defineMachine(definition);
      await release.migrate({
        db,
        migrations: generate(release, { machines: [order], grantTo: app }, folder),
      });
      const team = (number) =>
        release.createClient({ db: pool, machines: [order] }).with({ settings: { 'app.team': number } });
      const pay = (number) => team(number).transition(order, 1, 'pay', { idempotencyKey: 'k' });
      await pay(1);
      for (const tool of release.createTools(team(2), {
        actor: { type: 'agent', id: 'SECRET' },
        scope: 'all',
      }))
        await tool.execute({ order_id: '2' });
      const leaks = async () =>
        [await team(1).history(order, 2), await team(1).audit(), await team(1).receipts()].map((read) =>
          JSON.stringify(read).includes('SECRET'),
        );
      expect([await pay(2), await leaks()]).toMatchObject([{ row: { team: 1 } }, [true, true, true]]);

      const config = { machines: [current.defineMachine(definition)], grantTo: app };
      await current.migrate({ db, migrations: generate(current, config, folder) });
      expect([await pay(2), await leaks()]).toMatchObject([
        { code: 'idempotency_conflict' },
        [false, false, false],
      ]);
      expect(
        await database.query("select from statewall.history where actor ->> 'id' = 'SECRET'"),
      ).toHaveLength(1);
      expect((await current.status({ db, config })).findings).toMatchObject([
        { fix: expect.stringContaining("key: ['team', 'id']") },
      ]);
    },
  );
});
