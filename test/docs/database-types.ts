export type { DB } from '../fixtures/invoice.js';
