import { defineConfig } from 'statewall';
import { subscription } from './subscription.js';

export default defineConfig({ machines: [subscription] });
