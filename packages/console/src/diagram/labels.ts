import { visible } from '#core';
import type { Arrow, Way } from './chart.js';

/** One line of an arrow's label. */
export interface Line {
  readonly kind: 'event' | 'conditions' | 'marks';
  readonly text: string;
  /** The event whose count stands on this line. */
  readonly counts?: string;
}

const longestName = 60;

export function linesOf({ ways }: Arrow): Line[] {
  return ways.flatMap((way, place) => {
    const isFirst = ways.findIndex(({ event }) => event === way.event) === place;
    const conditions = [...(way.otherwise ? ['else'] : []), ...way.conditions];
    const marks = marksOf(way);
    return [
      { kind: 'event', text: shown(way.event), counts: isFirst ? way.event : undefined } as const,
      ...conditions.map((name) => ({ kind: 'conditions', text: `[${shown(name)}]` }) as const),
      ...(marks.length > 0 ? [{ kind: 'marks', text: `(${marks.join(', ')})` } as const] : []),
    ];
  });
}

function marksOf({ after, tool, approval }: Way): string[] {
  return [
    ...after.map((delay) => `after ${delay}`),
    ...(tool ? ['tool'] : []),
    ...(approval ? ['approval'] : []),
  ];
}

export const isTimed = ({ ways }: Arrow): boolean => ways.some(({ after }) => after.length > 0);
export const isTool = ({ ways }: Arrow): boolean => ways.some(({ tool }) => tool);

/** A name on one line, and short enough to draw. */
export function shown(name: string): string {
  const characters = [...name.replace(/[\n\t]/g, ' ')];
  return visible(characters.slice(0, longestName).join('')) + (characters.length > longestName ? '…' : '');
}
