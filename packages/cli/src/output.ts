export const exitCodes = { fine: 0, findings: 1, couldNotRun: 2 } as const;

export function print(text: string): void {
  console.log(harmless(text));
}

export function printError(text: string): void {
  console.error(harmless(text));
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** An error as one message, with Postgres's detail and hint, and no stack. */
export function explain(error: unknown): string {
  const { message, detail, hint } = Object(error) as { message?: string; detail?: string; hint?: string };
  return [message || String(error), detail, hint].filter(Boolean).join('\n');
}

// Names and values come from users and rows, and must not steer the terminal.
function harmless(text: string): string {
  return text.replace(/[^\P{Control}\n\t]/gu, '');
}
