import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const packages = fileURLToPath(new URL('./packages', import.meta.url));

export default defineConfig({
  // By default it leaves .cts files as they are.
  oxc: { include: /\.c?tsx?$/ },
  resolve: {
    alias: [
      { find: /^#(core|codegen)$/, replacement: `${packages}/$1/src/internal.ts` },
      { find: /^statewall$/, replacement: `${packages}/core/src/index.ts` },
      { find: /^statewall\/agents\/([\w-]+)$/, replacement: `${packages}/agents/src/adapters/$1.ts` },
      { find: /^statewall\/testing\/vitest$/, replacement: `${packages}/testing/src/vitest.ts` },
      { find: /^statewall\/(\w+)$/, replacement: `${packages}/$1/src/index.ts` },
    ],
  },
  test: {
    globalSetup: 'test/support/global-setup.ts',
    // Test files share a process, so that each module loads once.
    isolate: false,
    // Optimizing PGlite's WebAssembly takes longer than its tests do. Larger young generations collect less often.
    execArgv: ['--liftoff-only', '--max-semi-space-size=64'],
    // No test uses TLS, and each Node process that a test starts would first parse these certificates.
    env: { NODE_EXTRA_CA_CERTS: '' },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
  },
});
