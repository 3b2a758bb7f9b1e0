import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { userProject } from '../../../test/support/cli.js';
import { freshDatabase, serverTest } from '../../../test/support/database.js';

const config = (events = '') => `
  import { defineConfig, defineMachine } from 'statewall';
  export default defineConfig({ schema: 'Life cycle', machines: [defineMachine({
    name: 'order', table: 'orders', mode: 'observe', initial: 'open', deletable: ['open'],
    states: { open: {}, paid: { requires: ['receipt'], frozen: ['total'] }, sent: {} },
    events: { pay: { from: 'open', to: 'paid' }, ${events} },
    unique: { one_receipt: { columns: ['receipt'], in: ['paid'] } },
  })] });`;

const setup = `
  create table orders (id integer primary key, status text, receipt text, total integer default 1);
  insert into orders select n, 'open' from generate_series(1, 20) n;`;

async function observed() {
  const database = await freshDatabase({ setup });
  const project = userProject({ 'statewall.config.ts': config() });
  await project.statewall('generate');
  return { ...database, project, run: (...args) => project.statewall(...args, '--url', database.url) };
}

serverTest('baseline finishes what another migration tool began', async () => {
  const { query, project, run } = await observed();
  expect(await run('baseline')).toMatchObject({ code: 2, stderr: expect.stringContaining('not installed') });
  for (const name of ['0001_statewall_runtime', '0002_statewall'])
    await query(readFileSync(join(project.folder, `migrations/${name}.sql`), 'utf8'));
  expect(await run('baseline')).toMatchObject({ code: 0, stdout: 'Wrote the baseline of order: 20 rows.\n' });
  expect(await query(`select from "Life cycle".history where kind = 'baseline'`)).toHaveLength(20);
  expect(await run('baseline')).toMatchObject({ code: 0, stdout: 'Every baseline is complete.\n' });
});

serverTest('report finds nothing after legal writes, and knows its machines', async () => {
  const { query, run } = await observed();
  expect((await run('migrate')).stdout).toContain('Wrote the baseline of order: 20 rows.');
  await query("update orders set status = 'paid', receipt = id where id <= 3");
  expect((await run('report')).code).toBe(0);
  expect((await run('report', 'ordre')).code).toBe(2);
});

async function afterWrites() {
  const observing = await observed();
  await observing.run('migrate');
  await observing.query(`
    update orders set status = 'paid', receipt = id where id <= 3;
    update orders set status = 'sent' where id in (1, 4, 5);
    update orders set total = 2, receipt = 'same' where id in (2, 3);
    delete from orders where id = 5;
    update orders set status = 'paid' where id between 8 and 14;
    update orders set status = null where id = 20;
    insert into orders values (21, 'lost');`);
  return observing;
}

serverTest('report lists the writes and rows that enforce would refuse', async () => {
  const { run } = await afterWrites();
  const found = await run('report', '--json');
  expect(found.code).toBe(1);
  expect(JSON.parse(found.stdout).machines).toMatchObject([
    {
      machine: 'order',
      ready: false,
      undeclared: [
        { kind: 'transition', from: 'open', to: 'sent', count: 2, example: '4' },
        { kind: 'creation', to: 'lost', count: 1 },
        { from: 'open', to: null, count: 1 },
        { from: 'paid', to: 'sent', count: 1 },
      ],
      refused: [
        { kind: 'edit', failed: ['frozen:total'], count: 2 },
        { kind: 'deletion', from: 'sent', failed: ['deletable'], count: 1 },
      ],
      rows: [
        { rule: 'requires:receipt', count: 7, ids: ['8', '9', '10', '11', '12'] },
        { rule: 'one_receipt', count: 2, ids: ['2', '3'] },
        { rule: 'null_state', ids: ['20'] },
        { rule: 'unknown_state', ids: ['21'] },
      ],
    },
  ]);
  const later = await run('report', '--since', '2999-01-01');
  expect(later.stdout).toMatch(/^order:\n {2}Rows that break a rule:/);
});

serverTest('report holds earlier writes against the graph of today', async () => {
  const { project, run } = await afterWrites();
  project.write(
    'statewall.config.ts',
    config("send: { from: 'paid', to: 'sent' }, gift: { from: 'open', to: 'sent', actors: ['user'] }"),
  );
  await project.statewall('generate');
  await run('migrate');
  const { stdout } = await run('report', 'order');
  expect(stdout).not.toContain('"paid" -> "sent"');
  expect(stdout).toContain('"open" -> "sent" (it takes a call): 2 writes');
  expect(stdout).toContain('requires:receipt, 7 rows (8, 9, 10, 11, 12, ...)');
});
