import { defineMachine } from 'statewall';
import { expect, test } from 'vitest';
import { freshDatabase } from '../support/database.js';

const job = defineMachine({
  name: 'job',
  table: 'jobs',
  initial: 'a',
  create: { emit: 'a' },
  states: { a: { after: { '1h': 'b' } }, b: { after: { '2h': 'c' } }, c: { after: { '3h': 'd' } }, d: {} },
  events: {
    b: { from: 'a', to: 'b', emit: 'b' },
    c: { from: 'b', to: 'c', emit: 'c' },
    d: { from: 'c', to: 'd', emit: 'd' },
  },
});

// Each row moves all later rows one state on, if it has just come to the state in `pushes`.
const setup = `
  create table jobs (id integer primary key, status text not null default 'a', pushes text);
  create function push() returns trigger language plpgsql as $$
  begin
    update jobs set status = chr(ascii(status) + 1) where id > new.id;
    return null;
  end $$;
  create trigger push after insert or update on jobs for each row when (new.status = new.pushes) execute function push();`;

const inOrder = (column, table, id) =>
  `(select string_agg(${column}, '' order by seq) from statewall.${table} where entity_id = '${id}')`;

test.for([
  ['an insert', "insert into jobs values (1, 'a', 'a'), (2, 'a', null)", 2, 'ab', 'b'],
  [
    'an update',
    "insert into jobs values (1, 'a', 'b'), (2, 'a', null); update jobs set status = 'b'",
    2,
    'abc',
    'c',
  ],
  [
    'an update, two triggers deep',
    "insert into jobs values (1, 'a', 'b'), (2, 'a', 'c'), (3, 'a', null); update jobs set status = 'b'",
    3,
    'abcd',
    null,
  ],
])('a trigger that changes a later row of %s leaves it all in order', async ([, write, id, path, timer]) => {
  const { client, query } = await freshDatabase({ machines: [job], setup });
  await query(`do $$ begin ${write}; end $$`);
  const [found] = await query(`select ${inOrder('to_state', 'history', id)} as history,
    ${inOrder('topic', 'outbox', id)} as messages,
    (select state from statewall.timers where entity_id = '${id}') as timer`);
  expect(found).toEqual({ history: path, messages: path, timer });
  expect((await client.scan(job)).violations).toEqual([]);
  expect(await query('select from statewall.kept_places')).toEqual([]);
});
