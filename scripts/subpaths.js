import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';

export const root = join(import.meta.dirname, '..');
export const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** The modules that users can import. */
export const subpaths = Object.entries(manifest.exports)
  .filter(([, file]) => file.endsWith('.js'))
  .map(([subpath, file]) => ({
    specifier: posix.join(manifest.name, subpath),
    types: join(root, file.replace(/\.js$/, '.d.ts')),
  }));
