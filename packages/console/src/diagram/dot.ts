import type { Arrow, Chart, ChartState } from './chart.js';
import type { FamilyChart, Link, Member } from './family.js';
import { isTimed, isTool, linesOf, parentInLines, shown } from './labels.js';

export interface DotOptions {
  /** Default: `'down'`. */
  readonly direction?: Direction;
  /** Leaves room for a number in each state and on each arrow. */
  readonly counted?: boolean;
}

export type Direction = 'down' | 'right';

export const rankdirs = { down: 'TB', right: 'LR' } as const;

const [ink, line, accent, kin] = ['#1c2330', '#7b8494', '#3b5bdb', '#9c4a1a'];
const roomForCount = '≈000,000';

export function toDot(chart: Chart, { direction, counted }: DotOptions = {}): string {
  return graph(chart.name, direction, statementsOf(chart, counted));
}

export function familyToDot({ name, members, links }: FamilyChart, direction?: Direction): string {
  // Graphviz joins only nodes. So a link joins unseen ones at the ends of two frames, and is cut at the frames.
  const frame = ({ id, chart }: Member) => [
    `subgraph cluster_${id} {`,
    ...[
      `graph [label=${label([shown(chart.name)])}, labeljust=l, style=rounded, color="${line}", fontcolor="${ink}", fontname="Helvetica-Bold"]`,
      `{ rank=min; top_${id} [shape=point, style=invis] }`,
      `{ rank=sink; end_${id} [shape=point, style=invis] }`,
      ...statementsOf(chart),
    ].map((statement) => `  ${statement}`),
    '}',
  ];
  const edge = ({ parent, child, upwards, lines }: Link) =>
    `end_${parent.id} -> top_${child.id} [label=${padded(lines)}, ltail=cluster_${parent.id}, lhead=cluster_${child.id}, ` +
    `minlen=2, penwidth=2, color="${kin}", fontcolor="${kin}"${upwards ? ', dir=back' : ''}]`;
  return graph(name, direction, ['compound=true', ...members.flatMap(frame), ...links.map(edge)]);
}

function graph(name: string, direction: Direction = 'down', content: readonly string[]): string {
  const statements = [
    `graph [rankdir=${rankdirs[direction]}, nodesep=0.3, ranksep=0.35, pad=0.2]`,
    `node [shape=box, style="rounded,filled", margin="0.18,0.09", fillcolor="#f3f5f9", color="${line}", fontcolor="${ink}", fontname=Helvetica, fontsize=14]`,
    `edge [arrowsize=0.7, color="${line}", fontcolor="${ink}", fontname=Helvetica, fontsize=12]`,
    ...content,
  ];
  return `digraph ${label([shown(name)])} {\n${statements.map((statement) => `  ${statement}\n`).join('')}}`;
}

function statementsOf({ states, arrows, parentIn }: Chart, counted = false): string[] {
  const room = counted ? [roomForCount] : [];
  const node = ({ id, name, final }: ChartState) =>
    `${id} [label=${label([shown(name), ...room])}${final ? ', peripheries=2' : ''}]`;
  const start = ({ id }: ChartState) => [
    `start_${id} [shape=point, width=0.14, fillcolor="${ink}"]`,
    `start_${id} -> ${id}${parentIn ? ` [label=${padded(parentInLines(parentIn))}]` : ''}`,
  ];
  const edge = (arrow: Arrow) => {
    const lines = linesOf(arrow).map(({ text, counts }) => `${text}${counted && counts ? ' 00.0K' : ''}`);
    const attributes = [
      `label=${padded(lines)}`,
      ...(isTimed(arrow) ? ['style=dashed'] : []),
      ...(isTool(arrow) ? [`color="${accent}"`, `fontcolor="${accent}"`] : []),
    ];
    return `${arrow.from.id} -> ${arrow.to.id} [${attributes.join(', ')}]`;
  };
  return [
    ...states.map(node),
    ...states.filter(({ initial }) => initial).flatMap(start),
    ...arrows.map(edge),
  ];
}

const padded = (lines: readonly string[]) => label(lines.map((text) => ` ${text} `));

// Graphviz expands backslash codes and HTML entities in a label.
function label(lines: readonly string[]): string {
  return `"${lines.map((text) => text.replace(/[\\"]/g, '\\$&').replaceAll('&', '&amp;')).join('\\n')}"`;
}
