import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { order, orderTables } from '../../../test/fixtures/order.js';
import { bin, root, userProject } from '../../../test/support/cli.js';
import { connectionFor, freshDatabase, serverTest, waitForBlocked } from '../../../test/support/database.js';

async function shop(worker: string) {
  const database = await freshDatabase({ machines: [order], setup: orderTables });
  await database.query('insert into orders values (1), (2)');
  const project = userProject({
    'statewall.config.ts': `import { order } from ${JSON.stringify(`${root}test/fixtures/order.ts`)};
      export default { machines: [order], worker: ${worker} };`,
  });
  const statewall = (...args: string[]) => project.statewall(...args, '--url', database.url);
  return { database, project, statewall };
}

serverTest('on SIGTERM the worker finishes the message in hand, and exits with 0', async () => {
  const { database, project } = await shop(`{
    handler: (message, { tx }) => tx.query('insert into effects (note) values ($1)', [message.entityId]),
    onStart: () => setInterval(() => {}, 1000),
    onStop: () => console.log('Disconnected.'),
  }`);
  const blocker = await connectionFor(database);
  await blocker.query('begin; lock effects');
  const child = spawn(process.execPath, [bin, 'worker', '--url', database.url], { cwd: project.folder });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => {
      output += chunk;
    });
  await waitForBlocked(database);
  child.kill('SIGTERM');
  await expect.poll(() => output, { timeout: 20_000 }).toContain('Finishing');
  await blocker.query('commit');

  expect(await once(child, 'close')).toEqual([0, null]);
  expect(output).toBe(
    'Starting the worker for order.\nFinishing the work in hand.\nDisconnected.\nThe worker has stopped.\n',
  );
  expect(await database.query('select note from effects')).toEqual([{ note: '1' }]);
  expect(await database.query('select entity_id from statewall.outbox where delivered_at is null')).toEqual([
    { entity_id: '2' },
  ]);
});

serverTest('stuck lists, retries and discards, and prune follows the config', async () => {
  const { database, statewall } = await shop("{ retention: { messages: '0s' } }");
  const [{ id }] = await database.query(`update statewall.outbox
    set failures = 2, retry_at = '2100-01-01Z', last_error = E'No\\nroute.' where entity_id = '1' returning id`);
  await database.query("update statewall.outbox set delivered_at = now() where entity_id = '2'");

  expect(await statewall('stuck')).toMatchObject({
    code: 1,
    stdout:
      `Message ${id} (order.created) of order 1, with 0 behind it, failed 2 times. Next try: 2100-01-01T00:00:00.000Z.\n` +
      '  No\\nroute.\nStuck: 1 message and 0 timers.\n',
  });
  expect(JSON.parse((await statewall('stuck', '--retry', '--json')).stdout)).toEqual({ retried: 1 });
  expect(JSON.parse((await statewall('stuck', '--discard', id, '--json')).stdout)).toMatchObject({
    id,
    entityId: '1',
  });
  expect(await statewall('stuck', '--discard', id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No stuck'),
  });
  expect(JSON.parse((await statewall('prune', '--json')).stdout)).toMatchObject({ messages: 1 });
  expect(await database.query('select from statewall.outbox')).toEqual([]);
});
