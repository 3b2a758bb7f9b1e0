import loadDiff from './load-diff.cjs';

/**
 * What `edit_function` needs to turn one statement into the other, or nothing if the whole is as good to read.
 * It stays inside the body, since a copy of the schema keeps only that to the letter.
 */
export function functionDiff(before: string, after: string): string | undefined {
  const [was, is] = [partsOf(before), partsOf(after)];
  if (was.head !== is.head || `${before}${after}`.includes('\r')) return undefined;
  for (const context of [0, 1, 3, 8]) {
    const hunks = loadDiff().structuredPatch('', '', was.body, is.body, '', '', {
      context,
      maxEditLength: 2000,
    })?.hunks;
    if (!hunks) return undefined;
    const diff = hunks.map(({ lines }) => ['@@', ...lines].join('\n')).join('\n');
    if (diff.length > after.length * 0.75) return undefined;
    if (
      edited(
        before,
        hunks.map(({ lines }) => lines),
      ) === after
    )
      return diff;
  }
  return undefined;
}

function partsOf(statement: string): { head: string; body: string } {
  const start = statement.indexOf('\n', statement.indexOf(' as $body')) + 1;
  return { head: statement.slice(0, start), body: statement.slice(start, statement.lastIndexOf('\n') + 1) };
}

/** As `edit_function` does it: each hunk must fit in exactly one place. */
function edited(statement: string, hunks: readonly string[][]): string | undefined {
  for (const lines of hunks) {
    const without = (mark: string) =>
      `\n${lines.flatMap((line) => (line[0] === mark ? [] : `${line.slice(1)}\n`)).join('')}`;
    const parts = statement.split(without('+'));
    if (parts.length !== 2) return undefined;
    statement = parts.join(without('-'));
  }
  return statement;
}
