import { generateMigration } from 'statewall/codegen';
import { createWorker, migrate } from 'statewall/postgres';
import { expect, test } from 'vitest';
import { orderMachine, orderTables } from '../../../test/fixtures/order.js';
import { freshDatabase } from '../../../test/support/database.js';
import { setClockAhead } from '../../../test/support/time.js';

const machineWith = (name, after, changes = {}) =>
  orderMachine({
    states: { [name]: { after } },
    events: { park: { from: 'open', to: name }, remind: { from: name, to: name } },
    ...changes,
  });

/** Order 1 is open. Order 2 has been parked for ten days, and had a reminder today. */
async function parked(after) {
  const database = await freshDatabase({ setup: orderTables });
  const migrations = [];
  const change = (...machines) => {
    migrations.push(generateMigration({ machines }, migrations.at(-1)?.snapshot));
    return migrate({ db: database.db, migrations });
  };
  const machine = machineWith('parked', after);
  await change(machine);
  await database.query('insert into orders values (1), (2)');
  await database.client.transitionOrThrow(machine, 2, 'park');
  await database.query("update statewall.history set at = at - interval '240 hours'");
  await database.query("update statewall.timers set due_at = due_at - interval '240 hours'");
  await database.client.transitionOrThrow(machine, 2, 'remind');
  const timers = async () =>
    (
      await database.query(`select concat_ws(' ', entity_id, state, event,
        coalesce(round(extract(epoch from due_at - now()) / 86400)::text, 'fired')) as timer from statewall.timers order by 1`)
    ).map(({ timer }) => timer);
  const fire = (machine) => createWorker({ db: database.db, machines: [machine] }).fireTimers();
  return { database, change, timers, fire, machine };
}

test('an `after` that is added, changed or removed counts from when the row came into the state', async () => {
  const { change, timers } = await parked({});
  await change(machineWith('parked', { '14d': 'close' }));
  expect(await timers()).toEqual(['2 parked close 4']);
  await change(machineWith('parked', { '7d': 'close', '30d': 'remind' }));
  expect(await timers()).toEqual(['2 parked close -3', '2 parked remind 20']);
  await change(machineWith('parked', { '7d': 'remind' }));
  expect(await timers()).toEqual(['2 parked remind -3']);
  await change(machineWith('parked', {}));
  expect(await timers()).toEqual([]);
});

test('a timer that has fired does not fire again for a new delay or a new name', async () => {
  const { change, timers, fire, machine } = await parked({ '1d': 'remind' });
  expect(await fire(machine)).toMatchObject({ fired: 1 });
  await change(machineWith('parked', { '2d': 'remind' }));
  await change(machineWith('waiting', { '2d': 'remind', '14d': 'close' }, { moved: { parked: 'waiting' } }));
  expect(await timers()).toEqual(['2 waiting close 4', '2 waiting remind fired']);
});

test('a renamed state keeps its timers running', async () => {
  const { database, change, fire } = await parked({ '14d': 'close' });
  const renamed = machineWith('waiting', { '14d': 'close' }, { moved: { parked: 'waiting' } });
  await change(renamed);
  await setClockAhead(database, '5d');
  expect(await fire(renamed)).toMatchObject({ fired: 1 });
});

test('a row that is moved into another state has just arrived there', async () => {
  const { change, timers } = await parked({ '1d': 'remind' });
  await change(orderMachine({ states: { held: { after: { '14d': 'close' } } }, moved: { parked: 'held' } }));
  expect(await timers()).toEqual(['2 held close 14']);
  await change(orderMachine({ states: { held: { after: { '20d': 'close' } } } }));
  expect(await timers()).toEqual(['2 held close 20']);
  await change();
  expect(await timers()).toEqual([]);
});
