import { expect } from 'vitest';
import { application } from '../application.js';
import { agents } from './agents.js';
import { calls } from './calls.js';
import { install } from './install.js';
import { operations } from './operations.js';
import { views } from './views.js';
import { workers } from './workers.js';
import { writes } from './writes.js';

/**
 * Does with the library all that the release could do, on a database that `fill` has used, and with ids from
 * 100 up. It fails if it leaves out a method of the release's client or worker.
 */
export async function exercise(library, release, database) {
  const app = application(library, database.roles);
  const { machines } = app;
  const called = new Set<string>();
  const clientOn = (db) => watched(library.createClient({ db, machines }), 'client', called);
  const context = {
    ...app,
    library,
    database,
    query: database.query,
    client: clientOn(database.app),
    operator: clientOn(database.operator),
    workerWith: (options) =>
      watched(library.createWorker({ db: database.owner, machines, ...options }), 'worker', called),
  };
  // The workers are first: they expect only the message and the timer that `fill` left.
  for (const part of [install, workers, calls, agents, operations, views, writes]) await part(context);

  const options = { db: database.owner, machines: application(release, database.roles).machines };
  const methods = [
    ...methodsOf(release.createClient(options), 'client'),
    ...methodsOf(release.createWorker(options), 'worker'),
    // Only a library's own tools call these, so a later one may have others.
  ].filter((method) => library === release || !method.startsWith('client.~tools'));
  expect(methods).toContain('client.~views.counts');
  expect(
    methods.filter((method) => !called.has(method)),
    'methods that were left out',
  ).toEqual([]);
}

function methodsOf(object, path: string): string[] {
  return Object.entries(object).flatMap(([name, member]) => {
    if (name.startsWith('~')) return methodsOf(member, `${path}.${name}`);
    return typeof member === 'function' ? [`${path}.${name}`] : [];
  });
}

/** A copy of the object that notes which of its methods are called. */
function watched(object, path: string, called: Set<string>) {
  const watch = (name, member) => {
    if (name.startsWith('~')) return watched(member, `${path}.${name}`, called);
    if (typeof member !== 'function') return member;
    return (...args) => {
      called.add(`${path}.${name}`);
      const result = member.apply(object, args);
      return name === 'with' ? watched(result, path, called) : result;
    };
  };
  return Object.fromEntries(Object.entries(object).map(([name, member]) => [name, watch(name, member)]));
}
