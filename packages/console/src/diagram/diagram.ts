import type { Machine } from 'statewall';
import { chartOf } from './chart.js';
import { type Direction, toDot } from './dot.js';
import { render } from './graphviz.js';
import { toMermaid } from './mermaid.js';

export interface DiagramOptions {
  readonly format: 'mermaid' | 'dot' | 'svg';
  readonly direction?: Direction;
}

export async function diagram(machine: Machine, { format, direction }: DiagramOptions): Promise<string> {
  const chart = chartOf(machine);
  if (format === 'mermaid') return toMermaid(chart, direction);
  const dot = toDot(chart, { direction });
  return format === 'dot' ? dot : (await render(dot, 'svg')).trimEnd();
}
