import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { generateMigration } from 'statewall/codegen';
import { expect } from 'vitest';
import { options, send } from '../../../examples/document-signing/database.js';
import { envelope } from '../../../examples/document-signing/signing.js';
import { invoice, invoiceTables } from '../../../test/fixtures/invoice.js';
import { defineTicket, ticket, ticketTables } from '../../../test/fixtures/ticket.js';
import { projectOver, root, run, runCommand } from '../../../test/support/cli.js';
import { freshDatabase, serverTest, serverUrl } from '../../../test/support/database.js';
import { withTriggersOff } from '../../../test/support/tamper.js';
import { onCall, repairNow, tickets } from '../../postgres/test/tickets.js';

function withVitest(project) {
  for (const name of ['vitest', '@types'])
    symlinkSync(join(root, 'node_modules', name), join(project.folder, 'node_modules', name));
  const tool = (name: string, ...args: string[]) =>
    run(join(root, 'node_modules/.bin', name), args, project.folder, { TEST_DATABASE_URL: serverUrl });
  const read = (file: string) => readFileSync(join(project.folder, file), 'utf8');
  return {
    ...project,
    tool,
    read,
    /** The first line of each file's failure, or "passed". */
    async outcomes() {
      await tool(
        'vitest',
        'run',
        '--reporter=json',
        '--outputFile=ran.json',
        '--no-isolate',
        '--maxWorkers=1',
      );
      const { testResults } = JSON.parse(read('ran.json'));
      return Object.fromEntries(
        testResults.map(({ name, status, message, assertionResults: [result] }) => [
          name.split('/').at(-1),
          (message || result.failureMessages[0] || status).split('\n')[0],
        ]),
      );
    },
  };
}

serverTest('an exported history runs, with another id too, and fails once the machine changes', async () => {
  const database = await tickets(1);
  const { client, query } = database;
  await query(`update tickets set details = '{"quote": "\`\${a}\`\\u2028"}'`);
  await client.transition(ticket, 1, 'close', { actor: onCall.actor });
  await client.transition(ticket, 1, 'solve', { actor: onCall.actor });
  await query("update tickets set status = 'open'");
  await withTriggersOff(database, "update tickets set status = 'lost'");
  await client.scan(ticket, { quarantine: true });
  await client.transition(ticket, 1, 'solve');
  await repairNow(client, ticket, 1, { to: 'solved', release: true });
  await client.transition(ticket, 1, 'close');

  const { statewall, read, write, outcomes } = withVitest(projectOver(database, 'ticket'));
  const exportIt = () => statewall('history', 'ticket', '1', '--export', 'test/real.test.js');
  expect((await exportIt()).code).toBe(0);
  expect(await exportIt()).toMatchObject({ code: 2, stderr: expect.stringContaining('exists') });
  const text = read('test/real.test.js');
  expect(text.match(/^ {2}expect\(/gm)).toHaveLength(5);
  write(
    'test/replaced.test.js',
    text.replace('const key = ["1"]', 'const key = ["77"]').replaceAll('u_1', 'someone'),
  );
  write('test/changed.test.js', text.replace('statewall.config.ts', 'changed.ts'));
  write(
    'changed.ts',
    `import { defineTicket } from './ticket.js';
    export default { machines: [defineTicket({ events: {
      solve: { from: 'open', to: 'solved' }, close: { from: ['open', 'solved'], to: 'closed' } } })] };`,
  );
  expect(read('test/replaced.test.js')).toContain('"77"');
  expect(await outcomes()).toEqual({
    'real.test.js': 'passed',
    'replaced.test.js': 'passed',
    'changed.test.js': expect.stringContaining('expected { ok: true'),
  });
});

serverTest("one from before a rename uses today's names", async () => {
  const database = await freshDatabase({ setup: ticketTables });
  const before = defineTicket({
    initial: 'new',
    states: { new: {}, solved: {} },
    events: { solve: { from: 'new', to: 'solved', set: () => ({ answer: 'done' }) } },
    unique: {},
  });
  const first = generateMigration({ machines: [before] });
  await database.query(first.sql);
  await database.query("insert into tickets (id, status) values (1, 'new')");
  await database.client.transitionOrThrow(before, 1, 'solve');
  await database.query(
    generateMigration({ machines: [defineTicket({ moved: { new: 'open' } })] }, first.snapshot).sql,
  );

  const { statewall, read } = withVitest(projectOver(database, 'ticket'));
  await statewall('history', 'ticket', '1', '--export', 'renamed.test.js');
  expect(read('renamed.test.js')).toContain('{"ok":true,"from":"open","to":"solved"}');
  expect(read('renamed.test.js')).not.toContain('"new"');
});

/** Exports the history of a signer that a cascade has voided, by an event that is closed to its actor. */
async function exportChild({ folder, write }, file: string) {
  const database = await freshDatabase(options);
  const { id, ada } = await send(database, 'Lease');
  await database.client.transitionOrThrow(envelope, id, 'cancel', { actor: onCall.actor });
  for (const name of ['signing.ts', 'statewall.config.ts'])
    write(`signing/${name}`, readFileSync(join(root, 'examples/document-signing', name), 'utf8'));
  const command = ['history', 'signer', `${ada}`, '--export', join(folder, file), '--url', database.url];
  await runCommand(command, join(folder, 'signing'));
}

serverTest(
  'one with an approval, a redacted input and steps, and one of a child, run and compile',
  async () => {
    const database = await freshDatabase({ machines: [invoice], setup: invoiceTables });
    const { client } = database;
    const { row } = await client.create(invoice, { amount: 5000, purchase_order_id: 1 });
    const bot = { type: 'agent', id: 'bot' };
    const { approvalId } = await client.transition(invoice, row.id, 'approve', {
      actor: bot,
      input: { note: 'ok' },
    });
    await client.approve(approvalId, { actor: bot });
    await client.approve(approvalId, { actor: onCall.actor });
    await client.transitionOrThrow(invoice, row.id, 'pay');

    const { folder, statewall, read, write, tool, outcomes } = withVitest(projectOver(database, 'invoice'));
    write(
      'invoice.ts',
      read('invoice.ts')
        .replace('z.object({ note', 'z.object({ card: z.string(), note')
        .replace('tool: true,', "tool: true, redact: ['card'],"),
    );
    write('package.json', '{ "type": "module" }');
    write('tables.sql', `\ufeff${invoiceTables.replaceAll('\n', '\r\n')} -- \`\${a}\` \\u`);
    await statewall('history', 'invoice', '1', '--export', 'paid.test.ts', '--setup', 'tables.sql');
    await exportChild({ folder, write }, 'child.test.ts');
    expect(read('child.test.ts')).toContain('client.transition(machine, id, "void"');
    const strict =
      '--noEmit --strict --noUncheckedIndexedAccess --skipLibCheck --module nodenext --types node';
    const [compiled, ran] = await Promise.all([
      tool('tsc', ...strict.split(' '), 'paid.test.ts', 'child.test.ts'),
      outcomes(),
    ]);
    expect(compiled).toMatchObject({ code: 0, stdout: '' });
    expect(ran).toEqual({ 'paid.test.ts': 'passed', 'child.test.ts': 'passed' });
  },
);
