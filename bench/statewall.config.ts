import { defineConfig } from 'statewall';
import { ring } from './shop.js';

export default defineConfig({ machines: [ring(2)] });
