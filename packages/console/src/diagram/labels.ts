import { visible } from '#core';
import type { Arrow, Way } from './chart.js';
import type { ParentIn, Ties } from './ties.js';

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
    const conditions = [...(way.otherwise ? ['else'] : []), ...way.conditions].map(
      (name) => `[${shown(name)}]`,
    );
    const marks = [marksOf(way).join(', '), ...(way.timers ?? []).map(shown), ...tieMarksOf(way)].filter(
      Boolean,
    );
    return [
      { kind: 'event', text: shown(way.event), counts: isFirst ? way.event : undefined } as const,
      ...[...conditions, ...parentInLines(way.parentIn)].map(
        (text) => ({ kind: 'conditions', text }) as const,
      ),
      ...marks.map((mark) => ({ kind: 'marks', text: `(${mark})` }) as const),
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

function tieMarksOf({ causedBy = [], cascadesTo = [], rollsUpTo = [] }: Ties): string[] {
  const eventOf = ({ machine, event }: { machine: string; event: string }) =>
    `${shown(event)} of ${shown(machine)}`;
  return [
    ...causedBy.map((cause) =>
      'event' in cause
        ? `with ${eventOf(cause)}`
        : `when ${cause.of === 'all' ? 'every' : 'any'} ${shown(cause.machine)} is ${anyShown(cause.in)}`,
    ),
    ...cascadesTo.map((effect) => `cascades to ${eventOf(effect)}`),
    ...rollsUpTo.map((effect) => `may roll up to ${eventOf(effect)}`),
  ];
}

export function parentInLines(parentIn: ParentIn | undefined): string[] {
  return parentIn ? [`[${shown(parentIn.machine)} is ${anyShown(parentIn.in)}]`] : [];
}

export const isTimed = ({ ways }: Arrow): boolean =>
  ways.some(({ after, timers }) => after.length > 0 || timers);
export const isTool = ({ ways }: Arrow): boolean => ways.some(({ tool }) => tool);

export const anyShown = (names: readonly string[]): string => names.map(shown).join(' or ');

/** A name on one line, and short enough to draw. */
export function shown(name: string): string {
  const characters = [...name.replace(/[\n\t]/g, ' ')];
  return visible(characters.slice(0, longestName).join('')) + (characters.length > longestName ? '…' : '');
}
