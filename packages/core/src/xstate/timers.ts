import { durationHint, isDuration, milliseconds } from '../duration.js';
import { quoted } from '../wording.js';
import { exits, flatName, isEnd, lineage, type Node, placeOf, type Transition } from './statechart.js';

export interface Timer {
  readonly duration: string;
  /** The event that XState sends itself. */
  readonly eventType: string;
  /** The event that it stood for, in a machine from `toXState`. */
  readonly fires: string | undefined;
}

/** The timers that run in a state: its own and its parents'. */
export function timersOf(leaf: Node, problems: Set<string>): Timer[] {
  const timers = new Map<string, Timer>();
  for (const { delay, eventType, source, meta } of isEnd(leaf) ? [] : lineage(leaf).flatMap((n) => n.after)) {
    const duration = durationOf(delay, leaf.machine.implementations.delays);
    if (!duration) {
      problems.add(
        `${placeOf(source)} has the delay ${quoted([String(delay)])}, which is no fixed time. Give it a number of milliseconds that makes ${durationHint}.`,
      );
    } else if ((timers.get(duration)?.eventType ?? eventType) !== eventType) {
      problems.add(`${placeOf(leaf)} is under two timers of ${duration}. Remove one, or change its delay.`);
    } else {
      timers.set(duration, { duration, eventType, fires: meta?.statewall?.event });
    }
  }
  return [...timers.values()];
}

/** A row's timers start again exactly when its state changes. XState has two ways to differ from that. */
export function* timerProblems(transition: Transition, from: Node, to: Node): Generator<string> {
  const event = quoted([transition.eventType]);
  for (const node of lineage(from).filter((node) => node.after.length > 0)) {
    if (from === to && exits(transition, node)) {
      yield `${placeOf(node)} starts its after again on ${event}, and a row's timers run on through a self-transition. Make the transition not reenter, or lead it through a second state.`;
    } else if (from !== to && !exits(transition, node) && !isEnd(to)) {
      yield `${placeOf(node)} has an after that runs on from ${quoted([flatName(from)])} to ${quoted([flatName(to)])}, and a row's timers start again in each state. Give each child its own after.`;
    }
  }
}

function durationOf(delay: unknown, named: Readonly<Record<string, unknown>>): string | undefined {
  const length = typeof delay === 'string' ? named[delay] : delay;
  if (typeof length !== 'number') return undefined;
  if (typeof delay === 'string' && isDuration(delay) && milliseconds(delay) === length) return delay;
  const unit = ['d', 'h', 'm', 's'].find((unit) => length > 0 && length % milliseconds(`1${unit}`) === 0);
  const duration = unit ? `${length / milliseconds(`1${unit}`)}${unit}` : `${length}ms`;
  return isDuration(duration) ? duration : undefined;
}
