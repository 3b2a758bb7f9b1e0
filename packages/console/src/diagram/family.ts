import type { Machine } from 'statewall';
import { ancestorsOf, type Child, childrenOf, rootOf } from '#core';
import { type Chart, chartOf } from './chart.js';
import { anyShown, shown } from './labels.js';

/** The machines of a family, each parent before its children, and what joins them. */
export interface FamilyChart {
  readonly name: string;
  readonly members: readonly Member[];
  readonly links: readonly Link[];
}

export interface Member {
  readonly id: string;
  readonly chart: Chart;
}

/** One arrow for each direction: Mermaid cannot join the states of two machines. */
export interface Link {
  readonly parent: Member;
  readonly child: Member;
  /** From the child to the parent. */
  readonly upwards: boolean;
  readonly lines: readonly string[];
}

/** The root of a machine's family, and all that `machines` has below it. */
export function familyOf(machine: Machine, machines: readonly Machine[]): Machine[] {
  const line = [machine, ...ancestorsOf(machine)];
  const known = [...machines, ...line.filter(({ name }) => !machines.some((other) => other.name === name))];
  const below = (parent: Machine): Machine[] => [parent, ...childrenOf(parent, known).flatMap(below)];
  return below(rootOf(machine));
}

export function familyChartOf(family: readonly Machine[]): FamilyChart {
  const members = family.map((machine, place) => ({
    id: `m${place}`,
    // Each is drawn as if alone, since the links say the rest.
    chart: chartOf({ ...machine, parent: undefined }, [], `m${place}s`),
  }));
  const memberOf = ({ name }: Machine) => members.find(({ chart }) => chart.name === name) as Member;
  const links = family.flatMap((parent) =>
    childrenOf(parent, family).flatMap((child) => {
      const ends = { parent: memberOf(parent), child: memberOf(child) };
      const { down, up } = linkLinesOf(child);
      return [
        { ...ends, upwards: false, lines: down },
        { ...ends, upwards: true, lines: up },
      ].filter(({ lines }) => lines.length > 0);
    }),
  );
  return { name: family[0]?.name ?? '', members, links };
}

/** The rules of a link in words: what the parent does to a child, and what children do to the parent. */
export function linkLinesOf({ parent, create, events }: Child): { down: string[]; up: string[] } {
  const asking = [{ name: 'create', parentIn: create?.parentIn }, ...events];
  return {
    down: [
      `by ${parent.by.map(shown).join(', ')}`,
      ...parent.cascade.map(({ event, takes }) => `${shown(event)} cascades to ${shown(takes)}`),
      ...asking.flatMap(({ name, parentIn }) =>
        parentIn ? `${anyShown(parentIn)} allows ${shown(name)}` : [],
      ),
    ],
    up: parent.rollUp.map((rule) => `${rule.of} ${anyShown(rule.in)} rolls up to ${shown(rule.event)}`),
  };
}
