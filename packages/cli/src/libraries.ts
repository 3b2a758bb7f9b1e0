import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

// `require` reads a module of many files a third sooner than `import`, but Node 21 to 22.11 cannot.
function lazily<Module>(name: string, importIt: () => Promise<Module>): () => Promise<Module> {
  return async () => (process.features.require_module ? require(name) : importIt());
}

/** A command loads what it uses when it runs, so that no other waits for it. */
export const load = {
  core: lazily('statewall', () => import('statewall')),
  codegen: lazily('statewall/codegen', () => import('statewall/codegen')),
  codegenInternals: lazily('#codegen', () => import('#codegen')),
  postgres: lazily('statewall/postgres', () => import('statewall/postgres')),
  jiti: lazily('jiti', () => import('jiti')),
  pg: lazily('pg', async () => (await import('pg')).default),
};
