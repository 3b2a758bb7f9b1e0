import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from './read-text.js';

/** Whether the Prisma schema beside this folder of migrations turns on the preview `partialIndexes`. */
export function managesPartialIndexes(folder: string): boolean {
  return [join(folder, '..'), join(folder, '../schema')]
    .filter((place) => existsSync(`${place}/`)) // The slash rules out a file.
    .flatMap((place) => readdirSync(place).map((entry) => join(place, entry)))
    .filter((path) => path.endsWith('.prisma'))
    .some((path) => /^\s*previewFeatures\s*=[^\]]*"partialIndexes"/im.test(readText(path)));
}
