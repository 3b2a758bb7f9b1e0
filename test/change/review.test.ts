import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { defineMachine } from 'statewall';
import { generateMigration, nextMigrations, readMigrations, writeMigration } from 'statewall/codegen';
import { expect, test } from 'vitest';
import { checkFolder, checksumOf } from '#codegen';
import { userProject } from '../support/cli.js';
import { evolving, order } from './support.js';

const subscription = (cancel = {}) =>
  defineMachine({
    name: 'subscription',
    table: 'subscriptions',
    initial: 'created',
    states: { created: {}, paid: {}, active: {}, cancelled: { final: true } },
    events: {
      pay: { from: 'created', to: 'paid' },
      activate: { from: 'paid', to: 'active' },
      cancel: { from: 'active', to: 'cancelled', tool: true, ...cancel },
    },
  });
const below = (limit, message = 'It is too large.') => ({
  when: { small: { message, check: (eb) => eb('total', '<', limit) } },
});

function project(options = {}) {
  const folder = join(userProject().folder, 'migrations');
  const generate = (...machines) =>
    nextMigrations({ machines, ...options }, folder).map((migration) => {
      const path = writeMigration(folder, migration, options.migrator);
      return { path, text: readFileSync(path, 'utf8') };
    });
  return { folder, generate };
}

const lines = ({ text }) => text.split('\n').length;
const summaryOf = ({ text }) =>
  text
    .slice(0, text.indexOf('\n-- For "statewall'))
    .split('\n')
    .slice(2, -1)
    .map((line) => line.slice(3))
    .join('\n');

test.for(['sql', 'supabase', 'prisma', 'drizzle', 'kysely'])(
  'for %s, the runtime is the same in every project, and a machine is short',
  (migrator) => {
    const { folder, generate } = project({ migrator });
    const [runtime, machine] = generate(subscription());
    const [other] = project({ migrator, grantTo: 'app' }).generate(order());
    expect(runtime.text).toBe(other.text);
    expect(runtime.path < machine.path).toBe(true);
    expect(lines(machine)).toBeLessThanOrEqual(600);

    const [added] = generate(subscription(below(5)));
    expect(readMigrations(folder)[2].sql.split('\n').length, added.path).toBeLessThanOrEqual(150);
    const changes = generate(subscription(below(6)));
    expect(changes).toHaveLength(1);
    expect(lines(changes[0])).toBeLessThanOrEqual(150);
    expect(readMigrations(folder)).toHaveLength(4);
    expect(checkFolder(folder)).toEqual([]);
  },
);

test("an edit of the runtime's file is found, even with its checksum mended", () => {
  const { folder, generate } = project();
  const [runtime] = generate(order());
  const edited = runtime.text.replace("'5s', true) is not null", "'9s', true) is not null");
  const mend = (text) => text.replaceAll(checksumOf(runtime.text), checksumOf(edited));
  writeFileSync(runtime.path, mend(edited));
  const snapshot = join(folder, 'statewall.snapshot.json');
  writeFileSync(snapshot, mend(readFileSync(snapshot, 'utf8')));
  expect(checkFolder(folder)).toMatchObject([{ name: '0001_statewall_runtime', problem: 'edited' }]);
});

test('an edit that looks like a dump does not pass for a squash', () => {
  const { folder, generate } = project();
  const [runtime] = generate(order());
  writeFileSync(
    runtime.path,
    `${runtime.text}CREATE FUNCTION statewall.begin_migration() RETURNS void AS '';\n`,
  );
  expect(checkFolder(folder)).toMatchObject([{ name: '0001_statewall_runtime', problem: 'edited' }]);
  expect(readMigrations(folder)).toHaveLength(2);
});

test("a machine's file says what it changes, loosens, locks, reads, rewrites and grants", () => {
  const { generate } = project({ grantTo: 'app' });
  const paying = (rules) => ({ pay: { from: 'open', to: 'paid', ...rules } });
  generate(order({ events: paying(below(5)) }));
  expect(summaryOf(generate(order({ events: paying({ actors: ['user'] }) }))[0])).toBe(`Changes:
  order: Event "pay" may now be called only by "user".
Loosens:
  order: Event "pay" drops the condition "small": "total" < 5.
Locks:
  "public"."orders": ACCESS EXCLUSIVE until the commit. It waits 5 s or your lock_timeout, then gives up.
Reads: no rows of yours.
Rewrites: no rows of yours.
Grants:
  "app" may call Statewall's functions, except privileged_*, and read its records of the rows it sees.`);

  const renamed = { second: 'settled', moved: { paid: 'settled' } };
  expect(summaryOf(generate(order(renamed))[0])).toContain(
    'Rewrites:\n  "public"."orders": the rows whose state',
  );
  const unique = summaryOf(
    generate(order({ ...renamed, unique: { one_open: { columns: ['ref'], in: ['open'] } } }))[0],
  );
  expect(unique).toContain('every row before the lock');
  expect(unique).toMatch(
    /create unique index concurrently statewall_staged_\w+ on "public"."orders" \("ref"\) where/,
  );
});

test('any chain of edits leaves the functions that a first install has, and each can be undone', async () => {
  const world = await evolving();
  const text = fc.constantFrom(
    'No.',
    '@@',
    '\n@@\n-x\n+y',
    "$diff$ $body$ it's \\",
    '\r\n',
    '\u2028drop table orders',
  );
  const raw = (value) => ({ when: { odd: { message: value, check: (eb) => eb('ref', '<>', value) } } });
  const rules = fc.oneof(
    fc.constant({}),
    fc.tuple(fc.nat(3), text).map(([limit, message]) => below(limit, message)),
    text.map(raw),
    fc.constant({ set: () => ({ total: 1 }) }),
  );
  const machines = fc.sample(fc.tuple(rules, rules), { numRuns: 12, seed: 14 }).map(([pay, finish]) =>
    order({
      events: {
        pay: { from: 'open', to: 'paid', ...pay },
        finish: { from: 'paid', to: 'done', ...finish },
      },
    }),
  );
  const expectInstalled = async (machine) => {
    const { sql } = generateMigration({ machines: [machine] });
    const stored = await world.query("select prosrc from pg_proc where proname like 'order\\_%'");
    expect(stored.filter(({ prosrc }) => !sql.includes(prosrc))).toEqual([]);
    expect(stored.length).toBeGreaterThan(8);
  };
  const applied = machines.filter(
    (machine, index) =>
      index === 0 ||
      generateMigration(
        { machines: [machine] },
        generateMigration({ machines: [machines[index - 1]] }).snapshot,
      ),
  );
  for (const machine of applied) {
    await world.apply(machine);
    await expectInstalled(machine);
  }
  expect(
    world.applied.filter(({ sql }) => sql.includes('perform statewall.edit_function')).length,
  ).toBeGreaterThan(5);
  for (let index = applied.length - 1; index > 0; index--) {
    await world.query(world.applied[index].down);
    await expectInstalled(applied[index - 1]);
  }
});
