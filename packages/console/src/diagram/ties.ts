import type { Machine, MachineEvent } from 'statewall';
import { childrenOf, type RollUp } from '#core';

/** What ties one way through an event to the parent and the children. A field with nothing to say is absent. */
export interface Ties {
  readonly parentIn?: ParentIn;
  /** The parent's events that cascade to it, and the states of children that roll it up. */
  readonly causedBy?: readonly (RelativeEvent | ({ readonly machine: string } & Omit<RollUp, 'event'>))[];
  readonly cascadesTo?: readonly RelativeEvent[];
  readonly rollsUpTo?: readonly RelativeEvent[];
}

export interface ParentIn {
  readonly machine: string;
  readonly in: readonly string[];
}

interface RelativeEvent {
  readonly machine: string;
  readonly event: string;
}

export function tiesOf(
  machine: Machine,
  event: MachineEvent,
  to: string,
  machines: readonly Machine[],
): Ties {
  const parents = machine.parent ? [{ ...machine.parent, name: machine.parent.machine.name }] : [];
  const children = childrenOf(machine, machines).map(({ name, parent }) => ({ ...parent, name }));
  const isOwn = (rule: { event: string }) => rule.event === event.name;
  const lists = {
    causedBy: [
      ...parents.flatMap(({ name, cascade }) =>
        cascade.filter(({ takes }) => takes === event.name).map(({ event }) => ({ machine: name, event })),
      ),
      ...children.flatMap(({ name, rollUp }) =>
        rollUp.filter(isOwn).map((rule) => ({ machine: name, of: rule.of, in: rule.in })),
      ),
    ],
    cascadesTo: children.flatMap(({ name, cascade }) =>
      cascade.filter(isOwn).map(({ takes }) => ({ machine: name, event: takes })),
    ),
    rollsUpTo: parents.flatMap(({ name, rollUp }) =>
      rollUp.filter((rule) => rule.in.includes(to)).map(({ event }) => ({ machine: name, event })),
    ),
  };
  return {
    ...parentInOf(machine, event),
    ...Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0)),
  };
}

export function parentInOf(
  { parent }: Machine,
  { parentIn }: Pick<MachineEvent, 'parentIn'> = {},
): Pick<Ties, 'parentIn'> {
  return parent && parentIn ? { parentIn: { machine: parent.machine.name, in: parentIn } } : {};
}
