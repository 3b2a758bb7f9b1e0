import type { Machine } from 'statewall';
import { chartOf } from './chart.js';
import { type Direction, familyToDot, toDot } from './dot.js';
import { familyChartOf } from './family.js';
import { render } from './graphviz.js';
import { familyToMermaid, toMermaid } from './mermaid.js';

export interface DiagramOptions {
  readonly format: 'mermaid' | 'dot' | 'svg';
  readonly direction?: Direction;
}

/** The machine's children are found among `machines`. */
export async function diagram(
  machine: Machine,
  { format, direction }: DiagramOptions,
  machines: readonly Machine[] = [],
): Promise<string> {
  const chart = chartOf(machine, machines);
  return format === 'mermaid' ? toMermaid(chart, direction) : fromDot(toDot(chart, { direction }), format);
}

export async function familyDiagram(
  family: readonly Machine[],
  { format, direction }: DiagramOptions,
): Promise<string> {
  const chart = familyChartOf(family);
  return format === 'mermaid'
    ? familyToMermaid(chart, direction)
    : fromDot(familyToDot(chart, direction), format);
}

async function fromDot(dot: string, format: 'dot' | 'svg'): Promise<string> {
  return format === 'dot' ? dot : (await render(dot, 'svg')).trimEnd();
}
