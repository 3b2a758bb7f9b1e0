import { once } from 'node:events';
import { request } from 'node:http';
import { expect, test } from 'vitest';
import { claims, consoleOver, reviewer } from './support.js';

// fetch cannot set Host.
async function send(url: string, headers = {}, body?: object) {
  const sent = request(url, { headers, method: body ? 'POST' : 'GET' }).end(JSON.stringify(body));
  const [response] = await once(sent, 'response');
  return response.resume();
}

test('a request without the token, for another host or from another origin is refused', async () => {
  const { database, requests, statuses } = await claims();
  const { url, origin, headers } = await consoleOver(database, { reviewer });
  const other = await consoleOver(database);
  const { hostname, port, search } = new URL(url);
  expect(hostname).toBe('127.0.0.1');

  const opened = await send(url);
  expect(opened.headers['content-security-policy']).toMatch(/default-src 'self'.*frame-ancestors 'none'/);
  const [cookie] = opened.headers['set-cookie'][0].split(';');
  const decide = (given: object, query = '') =>
    send(`${origin}/api/decision${query}`, given, { id: requests[0].id, verdict: 'approve' });
  const answers = {
    'page, no token': [401, send(origin)],
    'page, wrong token': [401, send(`${url}x`)],
    'page, cookie': [200, send(`${origin}/approvals`, { cookie })],
    'page, other host': [403, send(url, { host: `console.test:${port}` })],
    'script, no token': [401, send(`${origin}/main.js`)],
    'data, no token': [401, send(`${origin}/api/setup`)],
    'data, escaped path and cookie': [401, send(`${origin}/%61pi/setup`, { cookie })],
    'data, localhost': [200, send(`${origin}/api/setup`, { ...headers, host: `localhost:${port}` })],
    'decision, no token': [401, decide({})],
    'decision, cookie': [401, decide({ cookie })],
    'decision, cookie as token': [401, decide({ authorization: `Bearer ${cookie.split('=')[1]}` })],
    'decision, token in the address': [401, decide({}, search)],
    "decision, another console's token": [401, decide(other.headers)],
    'decision, other host': [403, decide({ ...headers, host: `localhost.test:${port}` })],
    'decision, other port as origin': [403, decide({ ...headers, origin: other.origin })],
    'decision, null origin': [403, decide({ ...headers, origin: 'null' })],
  };
  for (const [name, [code, answer]] of Object.entries(answers))
    expect((await answer).statusCode, name).toBe(code);
  expect(await statuses()).toEqual(['waiting', 'waiting']);

  expect((await decide({ ...headers, origin })).statusCode).toBe(200);
  expect(await statuses()).toEqual(['approved', 'waiting']);
});

test('only the reviewer named at the start decides, and only as the rules allow', async () => {
  const { database, requests, statuses } = await claims();
  const decision = { id: requests[0].id, verdict: 'approve', actor: reviewer };

  const refused = await (await consoleOver(database)).api('decision', decision);
  expect([refused.status, await refused.text()]).toEqual([403, expect.stringContaining('--reviewer')]);
  const asAgent = await consoleOver(database, { reviewer: { type: 'agent', id: 'other' } });
  expect(await (await asAgent.api('decision', decision)).json()).toMatchObject({ ok: false });
  expect(await statuses()).toEqual(['waiting', 'waiting']);
});

test('bad input is answered with its cause', async () => {
  const { database, requests, statuses } = await claims();
  const { api, read, url } = await consoleOver(database, { reviewer });
  await expect(consoleOver(database, { port: Number(new URL(url).port) })).rejects.toThrow(
    'another with --port',
  );
  const { id } = requests[0];
  for (const [path, body, code, cause] of [
    ['decision', { id, verdict: 'flush' }, 400, /"approve" or "deny"/],
    ['decision', { id, verdict: 'deny', reason: ' ' }, 400, /Give a reason/],
    ['decision', { id, verdict: 'deny', reason: 'é'.repeat(1001) }, 200, /the reason is larger/],
    ['decision', { id, verdict: 'deny', reason: 'x'.repeat(20_000) }, 413, /2000 bytes/],
    ['decision', { id: 'none', verdict: 'approve' }, 200, /"ok":false/],
    ['counts?machine=clam', undefined, 404, /no machine "clam"/],
    ['entity?machine=claim', undefined, 400, /no "id"/],
    ['entity?machine=claim&id=%00', undefined, 400, /"id"/],
    ['entity?machine=claim&id=1&as=user', undefined, 400, /such as user:u_17/],
    ['activity?seq=x', undefined, 400, /"seq"/],
    ['approvals?status=open', undefined, 400, /"status"/],
  ] as const) {
    const answer = await api(path, body);
    expect([answer.status, await answer.text()], path).toEqual([code, expect.stringMatching(cause)]);
  }
  expect(await read('entity?machine=claim&id=one')).toMatchObject({ now: null, path: [] });
  expect(await read('approval?id=none')).toBeNull();
  expect(await statuses()).toEqual(['waiting', 'waiting']);
});

test('a column that is not exposed never leaves the server', async () => {
  const { database, requests } = await claims();
  const { api, read } = await consoleOver(database, { reviewer });
  const { id } = requests[0];
  const answers = [await (await api('decision', { id, verdict: 'approve' })).json()];
  for (const name of ['entity', 'timeline', 'latest']) answers.push(await read(`${name}?machine=claim&id=2`));
  answers.push(await read('approvals?status=all'), await read(`approval?id=${id}`));
  expect(JSON.stringify(answers)).toContain('5000');
  expect(JSON.stringify(answers)).not.toContain('DE89');
});
