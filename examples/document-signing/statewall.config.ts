import { defineConfig } from 'statewall';
import { envelope, signer } from './signing.js';

export default defineConfig({ machines: [envelope, signer] });
