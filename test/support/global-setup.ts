import { installPostgres, startPrivateServer } from './private-server.js';
import { createTemplate } from './template.js';

export default async function setup(project) {
  const server = process.env.DATABASE_URL ? undefined : startPrivateServer();
  const url = process.env.DATABASE_URL || server?.url;
  if (!url) {
    const problem = `No Postgres was found. Set DATABASE_URL, or install it: ${installPostgres}`;
    if (process.env.CI === 'true') throw new Error(problem);
    console.warn(
      `${problem}\nThe suite runs on PGlite, and skips the tests that need a server, such as those of concurrency.`,
    );
  }
  const template = url ? await createTemplate(url) : undefined;
  project.provide('serverUrl', url ?? '');
  project.provide('template', template?.name ?? '');
  return server?.stop ?? template?.drop;
}
