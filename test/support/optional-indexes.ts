import { readFileSync } from 'node:fs';

/** The statements that the manual offers. */
export const optionalIndexes = readFileSync(new URL('../../docs/scale.md', import.meta.url), 'utf8').match(
  /^create index concurrently history_.*/gm,
) as string[];
