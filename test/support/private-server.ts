import { execFileSync, spawnSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

export const installPostgres = 'sudo apt-get install postgresql   (or: brew install postgresql)';

/** Postgres refuses to run as root, so root runs it as nobody. */
export const unprivileged = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** The path of one of Postgres's programs. Debian keeps some of them off the PATH. */
export function postgresProgram(name: string) {
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    ...versions.map((version) => join(debian, version, 'bin')),
  ];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/** Making and dropping databases is cheaper in memory, but a container may have only 64 MB of it there. */
function throwawayPlace() {
  const memory = '/dev/shm';
  const room = existsSync(memory) && statfsSync(memory);
  return room && room.bavail * room.bsize > 4 * 2 ** 30 ? memory : tmpdir();
}

// Otherwise each backend hands memory back to the system and takes it again, statement after statement.
const keepMemory = {
  MALLOC_TOP_PAD_: String(2 ** 24),
  MALLOC_TRIM_THRESHOLD_: String(2 ** 28),
  MALLOC_MMAP_THRESHOLD_: String(2 ** 25),
};

/** Starts a server of its own on a unix socket or a loopback `port`, or returns nothing if Postgres is not installed. */
export function startPrivateServer({ durable = false, replicaOf = '', port = 0 } = {}) {
  const [initdb, pgCtl] = [postgresProgram('initdb'), postgresProgram('pg_ctl')];
  if (!initdb || !pgCtl) return undefined;

  const folder = mkdtempSync(join(durable ? tmpdir() : throwawayPlace(), 'statewall-pg-'));
  if (unprivileged) chownSync(folder, unprivileged.uid, unprivileged.gid);
  const data = join(folder, 'data');
  const env = { ...process.env, ...(durable ? {} : keepMemory) };
  const options = { ...unprivileged, cwd: folder, env, stdio: 'pipe' } as const;
  const settings = `-k ${folder} -p ${port || 5432} -c listen_addresses=${port ? '127.0.0.1' : ''} -c max_connections=300 -c fsync=${durable ? 'on' : 'off'}`;
  const start = () =>
    execFileSync(pgCtl, ['start', '-w', '-D', data, '-l', join(folder, 'log'), '-o', settings], options);
  /** Stops without a checkpoint, so that the next start recovers as after a crash. */
  const crash = () => spawnSync(pgCtl, ['stop', '-w', '-D', data, '-m', 'immediate'], options);
  const stop = () => {
    crash();
    rmSync(folder, { recursive: true, force: true });
  };
  process.once('exit', stop);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));

  const [create, ...how] = replicaOf
    ? [
        postgresProgram('pg_basebackup') ?? 'pg_basebackup',
        '-d',
        replicaOf,
        '--write-recovery-conf',
        '--checkpoint=fast',
      ]
    : [initdb, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale'];
  execFileSync(create, ['-D', data, '--no-sync', ...how], options);
  start();
  return {
    url: port
      ? `postgresql://postgres@127.0.0.1:${port}/postgres`
      : `postgresql://postgres@localhost/postgres?host=${folder}&port=5432`,
    folder,
    start,
    crash,
    stop,
  };
}
