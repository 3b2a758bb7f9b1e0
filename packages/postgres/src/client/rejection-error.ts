import type { Rejection } from 'statewall';

/** What `transitionOrThrow` throws. */
export class RejectionError extends Error {
  override readonly name = 'RejectionError';
  readonly code: Rejection['code'];

  constructor(readonly rejection: Rejection) {
    super(rejection.message);
    this.code = rejection.code;
  }
}
