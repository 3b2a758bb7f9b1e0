import type { Arrow, Chart, ChartState } from './chart.js';
import { isTimed, isTool, linesOf, shown } from './labels.js';

export interface DotOptions {
  /** Default: `'down'`. */
  readonly direction?: Direction;
  /** Leaves room for a number in each state and on each arrow. */
  readonly counted?: boolean;
}

export type Direction = 'down' | 'right';

export const rankdirs = { down: 'TB', right: 'LR' } as const;

const [ink, line, accent] = ['#1c2330', '#7b8494', '#3b5bdb'];
const roomForCount = '≈000,000';

export function toDot(
  { name, states, arrows }: Chart,
  { direction = 'down', counted }: DotOptions = {},
): string {
  const room = counted ? [roomForCount] : [];
  const node = ({ id, name, final }: ChartState) =>
    `${id} [label=${label([shown(name), ...room])}${final ? ', peripheries=2' : ''}]`;
  const edge = (arrow: Arrow) => {
    const lines = linesOf(arrow).map(({ text, counts }) => ` ${text}${counted && counts ? ' 00.0K' : ''} `);
    const attributes = [
      `label=${label(lines)}`,
      ...(isTimed(arrow) ? ['style=dashed'] : []),
      ...(isTool(arrow) ? [`color="${accent}"`, `fontcolor="${accent}"`] : []),
    ];
    return `${arrow.from.id} -> ${arrow.to.id} [${attributes.join(', ')}]`;
  };
  const statements = [
    `graph [rankdir=${rankdirs[direction]}, nodesep=0.3, ranksep=0.35, pad=0.2]`,
    `node [shape=box, style="rounded,filled", margin="0.18,0.09", fillcolor="#f3f5f9", color="${line}", fontcolor="${ink}", fontname=Helvetica, fontsize=14]`,
    `edge [arrowsize=0.7, color="${line}", fontcolor="${ink}", fontname=Helvetica, fontsize=12]`,
    ...states.map(node),
    ...states
      .filter(({ initial }) => initial)
      .flatMap(({ id }) => [
        `start_${id} [shape=point, width=0.14, fillcolor="${ink}"]`,
        `start_${id} -> ${id}`,
      ]),
    ...arrows.map(edge),
  ];
  return `digraph ${label([shown(name)])} {\n${statements.map((statement) => `  ${statement}\n`).join('')}}`;
}

// Graphviz expands backslash codes and HTML entities in a label.
function label(lines: readonly string[]): string {
  return `"${lines.map((text) => text.replace(/[\\"]/g, '\\$&').replaceAll('&', '&amp;')).join('\\n')}"`;
}
