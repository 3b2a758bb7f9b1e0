import { defineMachine } from 'statewall';
import { parseRefusal } from 'statewall/postgres';

export const orderDefinition = {
  name: 'order',
  table: 'orders',
  initial: 'draft',
  create: { emit: 'created' },
  states: { draft: {}, placed: { frozen: ['total'] }, shipped: { frozen: ['total'], final: true } },
  events: {
    place: {
      from: 'draft',
      to: 'placed',
      when: { not_empty: { message: 'It is empty.', check: (eb) => eb('total', '>', 0) } },
      emit: 'placed',
    },
    ship: { from: 'placed', to: 'shipped', emit: 'shipped' },
  },
  deletable: ['draft'],
} as const;

export const orderWith = (changes: object) => defineMachine({ ...orderDefinition, ...changes });
export const order = orderWith({});

export const orderColumns =
  "id integer, status text default 'draft', total integer default 10, region text default 'eu', note text";
export const plainOrders = `create table orders (${orderColumns}, primary key (id));`;

/** The second partition has its columns in another order, as one that was attached may. */
export const ordersByStatus = `
  create table orders (${orderColumns}) partition by list (status);
  create index on orders (id);
  create table orders_draft partition of orders for values in ('draft');
  create table orders_rest (note text, region text, total integer, status text, id integer);
  alter table orders attach partition orders_rest default;`;

export const ordersByRegion = `
  create table orders (${orderColumns}, primary key (id, region)) partition by list (region);
  create table orders_eu partition of orders for values in ('eu');
  create table orders_us partition of orders for values in ('us');`;

/** An entity's history, one line per entry: "draft>placed place direct". */
export async function trail({ query }, id, machine = 'order') {
  const entries = await query(
    `select concat_ws(' ', concat(from_state, '>', to_state), event, via, case when violation then '!' || code end) as line
     from statewall.history where machine = $1 and entity_id = $2 and outcome = 'applied' order by seq`,
    [machine, String(id)],
  );
  return entries.map(({ line }) => line);
}

export async function topics({ query }, id) {
  const messages = await query(
    'select topic from statewall.outbox where entity_id = $1 order by seq, position',
    [String(id)],
  );
  return messages.map(({ topic }) => topic);
}

/** The refusal that a write meets. A write that succeeds, or fails otherwise, fails the test. */
export async function refusal(write: Promise<unknown>) {
  const error = await write.then(
    () => new Error('The write was let through.'),
    (thrown) => thrown,
  );
  return parseRefusal(error) ?? Promise.reject(error);
}

export const created = '>draft direct';
export const placed = 'draft>placed place direct';
export const shipped = 'placed>shipped ship direct';
