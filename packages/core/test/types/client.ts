// A line that ends in `// error: text` must fail to compile, with that text in the message. No other may.
import type { PGlite } from '@electric-sql/pglite';
import type { Kysely, Transaction } from 'kysely';
import type { Pool, PoolClient } from 'pg';
import { eventsFrom } from 'statewall';
import { createClient } from 'statewall/postgres';
import { subscription } from '../../../../examples/subscription/subscription.js';
import { type DB, invoice } from '../../../../test/fixtures/invoice.js';

declare const db: Kysely<DB> | Pool | PGlite;
declare const tx: Transaction<DB> | PoolClient;
const client = createClient({ db, machines: [invoice, subscription] }).with({ tx });

await client.transition(invoice, 1, 'approve');
await client.transition(invoice, 1, 'aprove'); // error: '"aprove"' is not assignable
await client.transition(invoice, {}, 'expire'); // error: '{}' is not assignable
await client.transition(invoice, 1, 'approve', { input: { note: 1 } }); // error: 'number' is not assignable
await client.transition(invoice, 1, 'approve', { input: { nope: '' } }); // error: 'nope' does not exist
await client.transition(invoice, 1, 'expire', { input: { note: '' } }); // error: not assignable
await client.transition(subscription, 1, 'pay'); // error: Expected 4 arguments
await client.create(invoice, { amount: 1 });
await client.create(invoice, { note: '' }); // error: Property 'amount' is missing
eventsFrom(invoice, 'EXPIRED'); // error: '"EXPIRED"' is not assignable

const result = await client.transition(invoice, 1, 'expire');
result.row; // error: Property 'row' does not exist
if (result.ok) {
  result.row.amount satisfies number;
  result.to satisfies 'pending' | 'approved' | 'paid' | 'rejected' | 'expired';
  result.row.amount satisfies string; // error: 'number' does not satisfy
} else {
  result.allowed satisfies ('approve' | 'pay' | 'review' | 'expire')[];
}
