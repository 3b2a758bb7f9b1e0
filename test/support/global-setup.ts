import { installPostgres, startPrivateServer } from './private-server.js';

export default function setup(project) {
  const server = process.env.DATABASE_URL ? undefined : startPrivateServer();
  const url = process.env.DATABASE_URL || server?.url;
  if (!url) {
    const problem = `No Postgres was found. Set DATABASE_URL, or install it: ${installPostgres}`;
    if (process.env.CI === 'true') throw new Error(problem);
    console.warn(
      `${problem}\nThe suite runs on PGlite, and skips the tests that need a server, such as those of concurrency.`,
    );
  }
  project.provide('serverUrl', url ?? '');
  return server?.stop;
}
