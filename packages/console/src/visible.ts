/** Spells out characters that are unseen or that turn text around, since they could disguise what is written. */
export function visible(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Format}\p{Control}\p{Surrogate}\p{Noncharacter_Code_Point}]/gu,
    (unseen) => `\\u{${unseen.codePointAt(0)?.toString(16)}}`,
  );
}
