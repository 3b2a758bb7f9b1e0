import type { Machine, MachineEvent, State } from 'statewall';
import { liveBranches } from '#core';
import { type ParentIn, parentInOf, type Ties, tiesOf } from './ties.js';

/** What every format draws. Ids are made up, so that no name is ever read as syntax. */
export interface Chart {
  readonly name: string;
  readonly states: readonly ChartState[];
  readonly arrows: readonly Arrow[];
  /** What a new row asks of its parent. */
  readonly parentIn?: ParentIn;
}

export interface ChartState {
  readonly id: string;
  readonly name: string;
  readonly initial: boolean;
  readonly final: boolean;
}

/** All the ways from one state to another: one line for each would crowd a large chart. */
export interface Arrow {
  readonly from: ChartState;
  readonly to: ChartState;
  readonly ways: readonly Way[];
}

export interface Way extends Ties {
  readonly event: string;
  /** The names of conditions and guards. */
  readonly conditions: readonly string[];
  /** It is taken only if an earlier branch of the event is not. */
  readonly otherwise: boolean;
  /** The delays after which the worker fires it. */
  readonly after: readonly string[];
  /** When else it does, in words: `24h before ends_at`. */
  readonly timers?: readonly string[];
  readonly approval: boolean;
  readonly tool: boolean;
}

/** The machine's children are found among `machines`. The ids of its states start with `prefix`. */
export function chartOf(machine: Machine, machines: readonly Machine[] = [], prefix = 's'): Chart {
  const states = machine.states.map(({ name, final }, index) => ({
    id: `${prefix}${index}`,
    name,
    initial: machine.initial.includes(name),
    final,
  }));
  const named = new Map(states.map((state) => [state.name, state]));
  const arrows = machine.states.flatMap((state) => {
    const byTarget = new Map<string, Way[]>();
    for (const [to, way] of machine.events.flatMap((event) => waysFrom(machine, state, event, machines)))
      byTarget.set(to, [...(byTarget.get(to) ?? []), way]);
    return [...byTarget].map(
      ([to, ways]) => ({ from: named.get(state.name), to: named.get(to), ways }) as Arrow,
    );
  });
  return { name: machine.name, states, arrows, ...parentInOf(machine, machine.create) };
}

function waysFrom(
  machine: Machine,
  state: State,
  event: MachineEvent,
  machines: readonly Machine[],
): [to: string, way: Way][] {
  const timers = state.timers.filter((timer) => timer.event === event.name);
  const schedules = timers.flatMap(({ schedule }) => schedule ?? []);
  return liveBranches(event.branches, state.name).map(({ to, when }, place) => [
    to,
    {
      event: event.name,
      conditions: [...when, ...event.guards].map(({ name }) => name),
      otherwise: place > 0,
      after: timers.filter(({ schedule }) => !schedule).map(({ after }) => after),
      ...(schedules.length > 0 && { timers: schedules }),
      approval: event.approval !== undefined,
      tool: event.tool !== undefined,
      ...tiesOf(machine, event, to, machines),
    },
  ]);
}
