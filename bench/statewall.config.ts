import { defineConfig } from 'statewall';
import { ring, timedRing } from './shop.js';

export default defineConfig({
  machines: [process.env.BENCH_COMMAND === 'worker' ? timedRing : ring(2)],
  worker: { handler() {} },
});
