import type { Chart } from './chart.js';
import { type Direction, rankdirs } from './dot.js';
import type { FamilyChart } from './family.js';
import { linesOf, parentInLines, shown } from './labels.js';

export function toMermaid(chart: Chart, direction: Direction = 'down'): string {
  return ['stateDiagram-v2', ...statementsOf(chart, direction)].join('\n  ');
}

export function familyToMermaid({ members, links }: FamilyChart, direction: Direction = 'down'): string {
  return [
    'stateDiagram-v2',
    `direction ${rankdirs[direction]}`,
    ...members.flatMap(({ id, chart }) => [
      `state "${asText(shown(chart.name))}" as ${id} {`,
      ...statementsOf(chart, direction).map((statement) => `  ${statement}`),
      '}',
    ]),
    ...links.map(({ parent, child, upwards, lines }) =>
      upwards ? arrow(child.id, parent.id, lines) : arrow(parent.id, child.id, lines),
    ),
  ].join('\n  ');
}

function statementsOf({ states, arrows, parentIn }: Chart, direction: Direction): string[] {
  return [
    `direction ${rankdirs[direction]}`,
    ...states.map(({ id, name }) => `state "${asText(shown(name))}" as ${id}`),
    ...states.filter(({ initial }) => initial).map(({ id }) => arrow('[*]', id, parentInLines(parentIn))),
    ...arrows.map((drawn) =>
      arrow(
        drawn.from.id,
        drawn.to.id,
        linesOf(drawn).map(({ text }) => text),
      ),
    ),
    ...states.filter(({ final }) => final).map(({ id }) => arrow(id, '[*]', [])),
  ];
}

function arrow(from: string, to: string, lines: readonly string[]): string {
  return `${from} --> ${to}${lines.length > 0 ? `: ${lines.map(asText).join('<br>')}` : ''}`;
}

// Mermaid reads a label as Markdown and HTML, and finds keywords such as "direction LR" and "[[fork]]" anywhere
// in a line. So all becomes a character code but what is known to be plain.
const notPlain =
  /[^\p{L}\p{N} ,()[\]_-]|(?<![\p{L}\p{N}])[_-]|_(?![\p{L}\p{N}])|(?<=[[\]])[[(]|(?<=direction|^| ) |(?<=^\d+)\)/giu;

function asText(text: string): string {
  return text.replace(notPlain, (character) => `#${character.codePointAt(0)};`);
}
