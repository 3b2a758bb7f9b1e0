import { createHash } from 'node:crypto';

/** The same numbers in [0, 1) for the same seed. */
export function randomNumbers(seed: string | number): () => number {
  let drawn = 0;
  return () => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}
