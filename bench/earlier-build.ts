import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const firstRelease = '104e24e';
export const root = fileURLToPath(new URL('..', import.meta.url));

/** Builds a commit from the repository's history, and gives its folder. */
export function buildCommit(commit: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'statewall-earlier-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  execFileSync('sh', ['-c', 'git archive "$1" | tar -x -C "$0"', folder, commit], { cwd: root });
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  execFileSync('node_modules/.bin/tsc', ['-b', 'packages/cli'], { cwd: folder });
  return folder;
}
