import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { Actor } from 'statewall';
import type { Client, Status } from 'statewall/postgres';
import { Query } from './query.js';
import { readsOver } from './reads.js';

/** What a console shows. */
export interface Source {
  readonly client: Client;
  /** Names the database on the page. */
  readonly database: string;
  readonly status: () => Promise<Status>;
  /** Without one, nothing can be decided. */
  readonly reviewer?: Actor;
}

export interface Decision {
  readonly id: string;
  readonly verdict: 'approve' | 'deny';
  readonly reason: string;
}

export function apiOver(source: Source): Hono {
  const { client, reviewer } = source;
  const api = new Hono();
  for (const [name, read] of Object.entries(readsOver(source)))
    api.get(`/${name}`, async ({ req, json }) =>
      json((await read(new Query(req.query(), client.machines))) as never),
    );

  api.post('/decision', bodyLimit({ maxSize: 16_384, onError: tooLong }), async ({ req, json }) => {
    if (!reviewer)
      throw new HTTPException(403, {
        message: 'This console is read-only. Start it with --reviewer user:<your id>.',
      });
    const { id, verdict, reason } = decisionOf(await req.json().catch(() => undefined));
    const decided = await client[verdict](id, { actor: reviewer, reason });
    // The result of a transition holds the whole row, and so stays here.
    return json(decided.ok ? { ok: true } : { ok: false, message: decided.message });
  });
  return api;
}

function decisionOf(body: unknown): Decision {
  const { id, verdict, reason = '' } = Object(body);
  if (typeof id !== 'string' || typeof reason !== 'string' || !['approve', 'deny'].includes(verdict))
    throw new HTTPException(400, {
      message: 'A decision is JSON: { id, verdict: "approve" or "deny", reason }.',
    });
  if (verdict === 'deny' && !reason.trim())
    throw new HTTPException(400, { message: 'Give a reason for the denial. The requester is shown it.' });
  return { id, verdict, reason: reason.trim() };
}

function tooLong(): never {
  throw new HTTPException(413, { message: 'The reason is too long. It may have 2000 bytes.' });
}
