import { appendFileSync } from 'node:fs';
import PgBoss from 'pg-boss';
import { defineConfig } from 'statewall';
import { toPgBoss } from 'statewall/postgres';
import { account } from './account.js';
import { envelope, field, signer } from './family.js';

const boss = new PgBoss({ connectionString: process.env.DATABASE_URL, supervise: false, schedule: false });
boss.on('error', () => {});
const enqueue = toPgBoss(boss, { queue: 'accounts' });
const refused = new Set<string>();

export default defineConfig({
  machines: [account, envelope, signer, field],
  worker: {
    pollInterval: '20ms',
    async onStart() {
      await boss.start();
      await boss.createQueue('accounts');
      console.log('ready');
    },
    onStop: () => boss.stop({ graceful: false }),
    // Each message goes to pg-boss and to a file, which stands for a broker that no transaction covers.
    async handler(message, delivery) {
      await enqueue(message, delivery);
      if (Number(message.seq) % 101 === 0 && !refused.has(message.id)) {
        refused.add(message.id);
        throw new Error('The broker refused it.');
      }
      appendFileSync(process.env.SOAK_BROKER as string, `${message.id}\n`);
    },
  },
});
