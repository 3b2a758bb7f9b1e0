import { cutBeforeCommit, killedBackend, killedWorker, lostReply } from './on-the-wire.js';
import { duplicateDelivery, pausedHolder, resumedAgent, staleReplay } from './out-of-turn.js';
import { race } from './race.js';

export const faults = {
  lostReply,
  cutBeforeCommit,
  killedBackend,
  killedWorker,
  duplicateDelivery,
  race,
  staleReplay,
  resumedAgent,
  pausedHolder,
};
