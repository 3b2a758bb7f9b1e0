import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { root, run } from '../../test/support/cli.js';
import { serverUrl } from '../../test/support/database.js';
import { scripted } from './model.js';

const demo = (env: object) =>
  run('npm', ['run', '--silent', 'demo:agent', ...(serverUrl ? [serverUrl] : [])], root, env);

const ending = `
  invoice 1: approved; calls: applied; messages to pay it: 1
  invoice 2: approved; calls: approval_required, applied with u_17; messages to pay it: 1
  invoice 3: approved; calls: applied, replayed; messages to pay it: 1
`;

test('with no key the demo runs on a script, and says so', async () => {
  const { stdout, stderr } = await demo({ ANTHROPIC_API_KEY: undefined });
  expect(stderr).toBe('');
  expect(stdout).toMatch(/^The model is a script/);
  expect(stdout).toContain('wants to approve invoice 2, which is pending at 18000');
  expect(stdout).toContain(ending);
});

test("with a key it goes through Anthropic's SDK, here to a mock on loopback", async () => {
  const keys = new Set();
  const mock = createServer(async (request, response) => {
    keys.add(request.headers['x-api-key'] ?? request.headers.authorization?.replace('Bearer ', ''));
    const { messages, tools } = (await json(request)) as Record<string, never>;
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(await scripted.respond(messages, tools)));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void mock.close());
  await once(mock, 'listening');

  const { stdout } = await demo({
    ANTHROPIC_API_KEY: 'mock',
    ANTHROPIC_AUTH_TOKEN: undefined,
    ANTHROPIC_MODEL: 'mock-model',
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${(mock.address() as AddressInfo).port}`,
  });
  expect(stdout).toMatch(/^The model is mock-model/);
  expect(stdout).toContain(ending);
  expect([...keys]).toEqual(['mock']);
});
