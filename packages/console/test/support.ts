import { createTools } from 'statewall/agents';
import { status } from 'statewall/postgres';
import { onTestFinished } from 'vitest';
// The built server, since the page's files exist only beside it.
import { startConsole } from '../../../dist/console/src/index.js';
import { freshDatabase } from '../../../test/support/database.js';
import { claim, claimsTable } from './machines.js';

export const reviewer = { type: 'user', id: 'u_17' };
export const argument = '</dd><script>window.hacked=1</script>\u202eexe.txt';

/** An agent was turned down on claim 1, and waits for approval on claims 2 and 3. */
export async function claims() {
  const database = await freshDatabase({ machines: [claim], setup: claimsTable });
  await database.query(`insert into claims (id, status, amount, iban)
    values (1, 'open', 0, 'DE89'), (2, 'open', 5000, 'DE89'), (3, 'open', 7000, 'DE89')`);
  const accept = createTools(database.client, { actor: { type: 'agent', id: 'bot' }, scope: 'all' }).find(
    ({ name }) => name === 'accept_claim',
  );
  for (const id of ['1', '2', '3']) await accept.execute({ claim_id: id, note: argument });
  const requests = await database.client.approvals();
  const statuses = async () =>
    (await database.query('select status from statewall.approvals order by entity_id')).map(
      ({ status }) => status,
    );
  return { database, requests, statuses };
}

/** A console for the running test. */
export async function consoleOver({ db, client }, options = {}) {
  const { url, close } = await startConsole({
    ...{ client, port: 0, database: 'test', ...options },
    status: () => status({ db, config: { machines: client.machines } }),
  });
  onTestFinished(close);
  const { origin, searchParams } = new URL(url);
  const headers = { authorization: `Bearer ${searchParams.get('token')}` };
  const api = (path: string, body?: unknown) =>
    fetch(`${origin}/api/${path}`, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) });
  return { url, origin, headers, api, read: async (path: string) => (await api(path)).json() };
}
