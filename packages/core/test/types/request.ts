// The Postgres package's own calls: what it sends to the SQL functions is checked too.
import { invoice } from '../../../../test/fixtures/invoice.js';
import { sharedFunction } from '../../../postgres/src/call/shared-function.js';
import { transition } from '../../../postgres/src/call/transition.js';
import type { Context } from '../../../postgres/src/client/context.js';

declare const context: Context;

await transition(context, invoice, 1, 'expire', {}, { preview: true });
await transition(context, invoice, 1, 'expire', {}, { prevew: true }); // error: 'prevew' does not exist
await transition(context, invoice, 1, 'expire', {}, { wrapped: 1 }); // error: 'number' is not assignable

const page = sharedFunction<{ size: number }, string[]>('read', 'page');
await page(context, invoice, { sise: 1 }); // error: 'sise' does not exist
(await page(context, invoice, { size: 1 })) satisfies number[]; // error: 'string[]' does not satisfy
