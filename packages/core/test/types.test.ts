import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, run } from '../../../test/support/cli.js';

const folder = join(import.meta.dirname, 'types');

test('each mistake in types/ is a readable compile error, and nothing else is one', async () => {
  const { stdout } = await run(join(root, 'node_modules/.bin/tsc'), ['--pretty', 'false'], folder);
  const reported: Record<string, string> = {};
  for (const [message, file, line] of stdout.matchAll(/^(\S+)\((\d+),\d+\): error .*(?:\n .*)*/gm)) {
    reported[`${file}:${line}`] = (reported[`${file}:${line}`] ?? '') + message;
  }

  const expected = readdirSync(folder).flatMap((file) =>
    readFileSync(join(folder, file), 'utf8')
      .split('\n')
      .flatMap((text, index) => {
        const marked = /^\s*[^/\s].* \/\/ error: (.*)$/.exec(text.trimEnd());
        return marked ? [[`${file}:${index + 1}`, expect.stringContaining(marked[1])]] : [];
      }),
  );
  expect(expected).not.toEqual([]);
  expect(reported).toEqual(Object.fromEntries(expected));
});
