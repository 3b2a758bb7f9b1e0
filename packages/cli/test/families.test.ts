import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { options, send } from '../../../examples/document-signing/database.js';
import { bin, root, runCommand } from '../../../test/support/cli.js';
import { serverTest, sharedDatabase } from '../../../test/support/database.js';
import { withTriggersOff } from '../../../test/support/tamper.js';

const example = join(root, 'examples/document-signing');
const database = sharedDatabase(options);
const statewall = (...args) => runCommand(args.map(String), example, { DATABASE_URL: database.url });

serverTest('a repair lists what it causes, up to a limit, and history then names the cause', async () => {
  const { id, ada, bob } = await send(database, 'Lease');
  await withTriggersOff(database, `update signers set status = 'refused' where id = ${ada}`);
  await withTriggersOff(
    database,
    `insert into signers (envelope_id, email) select ${id}, n from generate_series(1, 30) n`,
  );
  const repair = ['repair', 'envelope', id, '--actor', 'user:u_1', '--reason', 'Out of step.'];
  const { stdout: plan } = await statewall(...repair);
  expect(plan).toContain(`(32 transitions):\n  envelope ${id}: "sent" → "declined" (decline)\n`);
  expect(plan).toContain('  and 12 more of signer: "waiting" → "voided" (void)\n');

  await statewall(...repair, '--confirm', plan.trim().split(' ').at(-1));
  expect((await statewall('history', 'signer', bob)).stdout).toContain(
    `waiting → voided (void)\n    caused by envelope ${id}, entry `,
  );
});

serverTest('status warns of a link with no index', async () => {
  await database.query('drop index signers_envelope_id_status_idx');
  expect((await statewall('status')).stderr).toMatch(/^warning: No index .*\n.*create index/);
});

serverTest('the MCP server tells of children that have no tool', async () => {
  const client = new Client({ name: 'test', version: '1' });
  const args = [bin, 'mcp', '--actor', 'agent:bot', '--scope', 'title=Offer', '--url', database.url];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: example }));
  onTestFinished(() => client.close());
  const [{ text }] = (await client.readResource({ uri: 'statewall://lifecycle/envelope' })).contents;
  expect(text).toContain('Each signer can belong to one envelope');

  const { id, ada, bob } = await send(database, 'Offer');
  const { content } = await client.callTool({ name: 'cancel_envelope', arguments: { envelope_id: id } });
  expect(JSON.parse(content[0].text).caused).toMatchObject([{ id: `${ada}` }, { id: `${bob}` }]);
});

test('diagram draws the only family with no name given, and any with --family', async () => {
  const { stdout } = await statewall('diagram');
  expect(stdout).toContain('m1 --> m0: all signed rolls up to complete');
  expect((await statewall('diagram', 'signer', '--family')).stdout).toBe(stdout);
  const { edges } = JSON.parse((await statewall('diagram', 'envelope', '--json')).stdout);
  expect(edges.find(({ event }) => event === 'expire')).toMatchObject({
    after: [],
    timers: ['at expires_at'],
    cascadesTo: [{ machine: 'signer', event: 'void' }],
  });
});
