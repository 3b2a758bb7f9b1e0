import { createHash, timingSafeEqual } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { HTTPException } from 'hono/http-exception';

const digest = (text: string) => createHash('sha256').update(text).digest();
const same = (given: string | undefined, secret: string) =>
  timingSafeEqual(digest(given ?? ''), digest(secret));

/**
 * Browsers send a cookie to every port of a host, so the cookie opens only the page's own files, and does not
 * hold the token. Data needs the token in a header, and the page keeps it in storage, which is for one port.
 */
export function access(token: string): MiddlewareHandler<{ Bindings: HttpBindings }> {
  const pageKey = digest(token).toString('base64url');
  return async (context, next) => {
    const { req, env } = context;
    const port = env.incoming.socket.localPort;
    const { host, origin, authorization } = req.header();
    // Another name could be anyone's, pointed at this machine.
    if (!['127.0.0.1', 'localhost'].some((name) => host === new URL(`http://${name}:${port}`).host))
      throw new HTTPException(403, {
        message: `The console answers only at 127.0.0.1:${port} and localhost:${port}.`,
      });
    if (origin !== undefined && origin !== `http://${host}`)
      throw new HTTPException(403, { message: 'The console answers only its own page.' });

    const cookie = `statewall_${port}`;
    const isPage = !req.path.startsWith('/api/');
    if (isPage && same(req.query('token'), token)) {
      setCookie(context, cookie, pageKey, { httpOnly: true, sameSite: 'Lax' });
    } else if (
      !(isPage ? same(getCookie(context, cookie), pageKey) : same(authorization, `Bearer ${token}`))
    ) {
      throw new HTTPException(401, {
        message: 'Open the link that "statewall console" printed. Its token is new at each start.',
      });
    }
    await next();
  };
}
