/** In JavaScript, a misspelt `invariants` or `check` would quietly check nothing. */
export function checkOptions(given: object, names: readonly string[]): void {
  const stray = Object.keys(given).find((name) => !names.includes(name));
  if (stray !== undefined)
    throw new TypeError(`There is no option "${stray}". There are: ${names.join(', ')}.`);
}

export const reportOptions = ['reports', 'allow'];
