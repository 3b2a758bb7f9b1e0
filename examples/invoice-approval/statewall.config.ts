import { defineConfig } from 'statewall';
import { invoice } from './invoice.js';

export default defineConfig({ machines: [invoice] });
