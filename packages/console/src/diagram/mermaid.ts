import type { Chart } from './chart.js';
import { type Direction, rankdirs } from './dot.js';
import { linesOf, shown } from './labels.js';

export function toMermaid({ states, arrows }: Chart, direction: Direction = 'down'): string {
  const statements = [
    `direction ${rankdirs[direction]}`,
    ...states.map(({ id, name }) => `state "${asText(shown(name))}" as ${id}`),
    ...states.filter(({ initial }) => initial).map(({ id }) => `[*] --> ${id}`),
    ...arrows.map((arrow) => {
      const label = linesOf(arrow).map(({ text }) => asText(text));
      return `${arrow.from.id} --> ${arrow.to.id}: ${label.join('<br>')}`;
    }),
    ...states.filter(({ final }) => final).map(({ id }) => `${id} --> [*]`),
  ];
  return ['stateDiagram-v2', ...statements].join('\n  ');
}

// Mermaid reads a label as Markdown and HTML, and finds keywords such as "direction LR" and "[[fork]]" anywhere
// in a line. So all becomes a character code but what is known to be plain.
const notPlain =
  /[^\p{L}\p{N} ,()[\]_-]|(?<![\p{L}\p{N}])[_-]|_(?![\p{L}\p{N}])|(?<=[[\]])[[(]|(?<=direction|^| ) |(?<=^\d+)\)/giu;

function asText(text: string): string {
  return text.replace(notPlain, (character) => `#${character.codePointAt(0)};`);
}
