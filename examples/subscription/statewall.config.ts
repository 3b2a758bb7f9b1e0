import { defineConfig } from 'statewall';
import { subscription } from './subscription.js';

// `statewall generate` reads this and writes migrations/, which a real project commits and applies with
// `statewall migrate`. The example needs neither: `testDatabase` installs the machine as it is defined.
export default defineConfig({ machines: [subscription] });
