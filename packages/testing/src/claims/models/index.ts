import { ledger } from './ledger.js';
import { lock } from './lock.js';
import { log } from './log.js';
import { queue } from './queue.js';
import { register } from './register.js';

export const models = { register, ledger, log, queue, lock };
