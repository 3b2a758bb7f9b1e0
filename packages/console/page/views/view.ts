import type { Params } from '../location.js';
import type { Answer, Reading, Setup } from '../server.js';

export interface ViewProps {
  readonly setup: Setup;
  readonly params: Params;
  readonly signals: Reading<Answer<'signals'>>;
}
