export function quoted(names: readonly string[]): string {
  return names.map((name) => JSON.stringify(name)).join(', ');
}

/** The end of a message about an unknown name: the likely meaning, or else the choices. */
export function suggestion(name: string, known: readonly string[]): string {
  const [nearest] = known
    .map((candidate) => ({ candidate, edits: editDistance(name.toLowerCase(), candidate.toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.min(2, name.length / 2))
    .sort((a, b) => a.edits - b.edits);
  if (nearest) return ` Did you mean ${quoted([nearest.candidate])}?`;
  return known.length > 0 ? ` Use one of ${quoted(known)}.` : '';
}

export function notAnOption(name: string, known: readonly string[], path = name): string {
  return `${path} is not an option.${suggestion(name, known)}`;
}

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 0; row < a.length; row++) {
    const current = [row + 1];
    for (let column = 0; column < b.length; column++) {
      const replace = (above[column] as number) + (a[row] === b[column] ? 0 : 1);
      current.push(Math.min(replace, (above[column + 1] as number) + 1, (current[column] as number) + 1));
    }
    above = current;
  }
  return above[b.length] as number;
}
