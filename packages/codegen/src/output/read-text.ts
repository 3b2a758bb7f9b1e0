import { readFileSync } from 'node:fs';

/** A file's text, without a byte-order mark and with LF line endings. */
export function readText(path: string | URL): string {
  return new TextDecoder().decode(readFileSync(path)).replaceAll('\r\n', '\n');
}
