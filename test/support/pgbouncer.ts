import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { onTestFinished } from 'vitest';
import { postgresProgram, unprivileged } from './private-server.js';

export const pgbouncer = postgresProgram('pgbouncer') ?? ['/usr/sbin/pgbouncer'].find(existsSync);

/** PgBouncer in transaction mode before a test's database, on a unix socket, for the running test. */
export async function behindPgBouncer(
  { url }: { url: string | undefined },
  { backends }: { backends: number },
) {
  const { host, port, database, user, password } = new pg.Client(url);
  const folder = mkdtempSync(join(tmpdir(), 'statewall-bouncer-'));
  if (unprivileged) chownSync(folder, unprivileged.uid, unprivileged.gid);
  const login = `user=${user}${password ? ` password='${password.replaceAll("'", "''")}'` : ''}`;
  writeFileSync(
    join(folder, 'pgbouncer.ini'),
    `[databases]
pooled = host=${host} port=${port} dbname=${database} ${login}
[pgbouncer]
unix_socket_dir = ${folder}
listen_port = 6432
auth_type = any
pool_mode = transaction
default_pool_size = ${backends}
; Each transaction goes to another backend than the last, if one is free.
server_round_robin = 1
`,
  );
  const child = spawn(pgbouncer as string, ['pgbouncer.ini'], {
    ...unprivileged,
    cwd: folder,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true, force: true });
  });
  let log = '';
  await new Promise<void>((resolve, reject) => {
    child.stderr.on('data', (text) => {
      log += text;
      if (log.includes('process up')) resolve();
    });
    exited.then(() => reject(new Error(`PgBouncer did not start:\n${log}`)), reject);
  });
  return { url: `postgresql://${user}@localhost/pooled?host=${folder}&port=6432` };
}
