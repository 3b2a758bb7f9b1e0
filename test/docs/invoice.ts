export { invoice } from '../fixtures/invoice.js';
