import * as fc from 'fast-check';
import { createClient } from 'statewall/postgres';
import { expect } from 'vitest';
import { connectionFor, freshDatabase, poolFor, serverTest } from '../support/database.js';
import { plans } from './arbitraries.js';
import { pick } from './edits.js';
import { machineOf, tableFor } from './plan.js';

const seed = Number(process.env.MODEL_SEED ?? 1);
const numRuns = Number(process.env.MODEL_RUNS ?? 6);

const operator = { actor: { type: 'user', id: 'on call' }, reason: 'To see.' };
const id = fc.noBias(fc.integer({ min: 1, max: 7 }));
const ids = fc.array(fc.oneof({ weight: 9, arbitrary: id }, fc.constant('02')), {
  minLength: 2,
  maxLength: 6,
});
const index = fc.noBias(fc.nat(59));
const seldom = (...values) =>
  fc.oneof({ weight: 5, arbitrary: fc.constant(undefined) }, fc.constantFrom(...values));
const options = fc.record({
  actor: fc.constantFrom(
    undefined,
    { type: 'user', id: 'owner' },
    { type: 'agent', id: 'bot' },
    { type: 'user' },
  ),
  idempotencyKey: fc.oneof(seldom('k', ''), fc.uuid()),
  context: seldom({ run: 1 }),
  scope: seldom({ note: 'a' }, { amount: 2 }),
  via: seldom('tool'),
  input: seldom({}, { stray: 1 }),
});
const step = (weight, kind, fields) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), ...fields }),
});
const steps = fc.array(
  fc.oneof(
    step(12, 'call', { id, event: index, options }),
    step(4, 'batch', { ids, event: index, options }),
    step(3, 'together', { ids, event: index, options }),
    step(6, 'update', { ids, state: index }),
    step(5, 'import', { id, state: index, amount: fc.integer({ min: 1, max: 3 }) }),
    step(1, 'quarantine', { id }),
    step(1, 'lease', { id }),
  ),
  { minLength: 80, maxLength: 80 },
);

// Each state that an event can leave gets a timer for it.
function withTimers(plan) {
  const timed = plan.states.map((state) => {
    const leaves = ({ actors, branches }) =>
      !actors && branches.some(({ from }) => from.includes(state.name));
    const event = plan.events.find(leaves);
    return event ? { ...state, after: { '1h': event.name } } : state;
  });
  return { ...plan, states: timed };
}

/** With this setting no write is the trigger's common case, so every call ends on the general path. */
const onlyGeneral = '-c statewall_call.reordered=true';

async function open(plan, machine, settings = '') {
  const database = await freshDatabase({ machines: [machine], setup: tableFor(plan) });
  const db = poolFor(database, { options: settings, max: 2 });
  const [client, sharing] = [false, true].map((coalesce) =>
    createClient({ db, machines: [machine], coalesce }),
  );
  const call = (by, id, { event, options }) =>
    by.transition(machine, id, pick(plan.events, event).name, options);
  const take = {
    call: (step) => call(client, step.id, step),
    batch: ({ ids, event, options }) =>
      client.transitionMany(machine, ids, pick(plan.events, event).name, options),
    // Calls on different rows may run in any order, which only a unique rule could tell.
    async together(step) {
      const results = step.ids.map(Number).map((id) => (plan.uniqueIn.length > 0 ? step.ids[0] : id));
      return Promise.all(results.map((id) => call(sharing, id, step)));
    },
    async update({ ids, state }) {
      const { value } = pick(plan.states, state);
      return (await db.query('update things set status = $1 where id = $2', [value, ids[0]])).rowCount;
    },
    async import({ id, state, amount }) {
      await client.release(machine, id, operator).catch(() => {});
      await db.query('delete from things where id = $1', [id]).catch(() => {});
      return client.importRows(machine, [{ id, status: pick(plan.states, state).name, amount, note: 'a' }]);
    },
    quarantine: ({ id }) => client.quarantine(machine, id, operator),
    lease: async ({ id }) => (await client.acquireLease(machine, id, { owner: 'van', duration: '1h' })).ok,
  };
  const counter = await connectionFor(database);
  await counter.query(`create sequence general_calls;
    alter function statewall.thing_general rename to counted;
    create function statewall.thing_general(id text, event text, options jsonb, out result jsonb, out "row" things)
    language sql as $$ select nextval('general_calls'); select * from statewall.counted($1, $2, $3) $$`);
  return {
    take: (step) => take[step.kind](step).then(withoutVersions, ({ code, message }) => ({ code, message })),
    contents: () => Promise.all(tables.map((query) => database.query(query))),
    generalCalls: async () =>
      Number((await counter.query("select nextval('general_calls') - 1 as calls")).rows[0].calls),
  };
}

const withoutVersions = (result) =>
  JSON.parse(JSON.stringify(result ?? null, (name, value) => (name === 'version' ? typeof value : value)));

const tables = [
  'select * from things order by id',
  "select to_jsonb(h) - '{seq,at,transaction}'::text[] from statewall.history h order by entity_id, seq",
  "select entity_id, position, topic, payload - 'at' from statewall.outbox order by entity_id, seq, position",
  "select entity_id, after, state, event, due_at > now() + '50 minutes' from statewall.timers order by 1",
  "select subject, key, entity_id, request, result - 'version' from statewall.idempotency_keys order by 1, 2",
  'select counter, sum(amount) from statewall.tallies group by 1 order by 1',
  "select signals -> 'refused_write_count' from statewall.signals()",
];

serverTest(
  'the compiled path and the general path give the same results and records',
  { timeout: numRuns * 15_000 },
  async () => {
    let compiledCalls = 0;
    const filled = [0, 0, 0, 0, 0];
    const agree = async (plan, steps) => {
      const machine = machineOf(plan);
      const [compiled, general] = [await open(plan, machine), await open(plan, machine, onlyGeneral)];
      const rows = [1, 2, 3, 4, 5, 6].map((id) => ({ kind: 'import', id, state: id, amount: id }));
      for (const step of [...rows, ...steps]) {
        const [result, expected] = await Promise.all([compiled.take(step), general.take(step)]);
        expect(result, JSON.stringify({ step, plan })).toEqual(expected);
      }
      const contents = await compiled.contents();
      expect(contents).toEqual(await general.contents());
      compiledCalls += (await general.generalCalls()) - (await compiled.generalCalls());
      for (const table of filled.keys()) filled[table] += contents[table].length;
    };
    const hasEvents = plans.filter(({ events }) => events.length > 0).map(withTimers);
    await fc.assert(fc.asyncProperty(hasEvents, steps, agree), { seed, numRuns, endOnFailure: true });
    expect(compiledCalls).toBeGreaterThan(5 * numRuns);
    expect(Math.min(...filled)).toBeGreaterThan(numRuns);
  },
);
