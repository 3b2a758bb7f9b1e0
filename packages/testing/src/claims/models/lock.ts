import type { Duration } from 'statewall';
import { checkOptions, milliseconds } from '#core';
import type { Operation } from '../history.js';
import { type Action, linearizable } from './linearizable.js';
import {
  accountFor,
  type Breach,
  groupBy,
  type Model,
  ofType,
  type Read,
  textOf,
  valuesOf,
} from './model.js';

/** Who holds it, and by the test clock the earliest that the lease can have begun. */
type State = { readonly holder: string; readonly since: number } | null;

const never = Number.POSITIVE_INFINITY;

/**
 * One caller at a time is between `acquire` and `release`, and only that one's `write` takes effect. With
 * a `lease`, another may take over after that long. `read` gives a row for each write that took effect.
 */
export function lock(read: Read, options: { readonly lease?: Duration } = {}): Model {
  checkOptions(options, ['lease']);
  const { lease } = options;
  const term = lease === undefined ? never : milliseconds(lease);
  return {
    name: lease ? 'lease' : 'lock',
    types: ['acquire', 'release', 'write'],
    read,
    check({ key, history, initial, rows }) {
      const turns = history
        .filter(({ type, outcome }) => type !== 'write' && outcome !== 'fail')
        .map((operation) => turn(operation, term));
      if (!linearizable(null, turns))
        return [{ rule: 'one_holder', message: `Two callers held ${key} at once.` }];

      const breaches: Breach[] = [];
      const writes: Action<State>[] = [];
      const [old, stored] = [new Set(valuesOf(initial)), new Set(valuesOf(rows))];
      const sent = groupBy(ofType(history, 'write'), ({ value }) => textOf(value));
      for (const value of new Set([...sent.keys(), ...stored])) {
        if (old.has(value)) continue;
        const deliveries = sent.get(value) ?? [];
        const unaccounted = accountFor(`The write ${value} to ${key}`, deliveries, Number(stored.has(value)));
        breaches.push(...unaccounted);
        if (stored.has(value) && unaccounted.length === 0) writes.push(write(deliveries));
      }
      if (!linearizable(null, [...turns, ...writes])) {
        breaches.push({
          rule: 'only_the_holder_writes',
          message: `A caller wrote to ${key} without holding it.`,
        });
      }
      return breaches;
    },
  };
}

function turn({ type, caller, outcome, invoked, completed }: Operation, term: number): Action<State> {
  const [to, latest] = outcome === 'ok' ? [completed.at, completed.clock] : [never, never];
  const apply = (state: State) => {
    if (type === 'release') return state?.holder === caller ? null : state;
    // A second acquire may be a retry that renews nothing.
    if (state?.holder === caller) return state;
    const isFree = !state || (term < never && latest >= state.since + term);
    return isFree ? { holder: caller, since: invoked.clock } : undefined;
  };
  return { from: invoked.at, to, apply };
}

/** The database shows that it happened, so it must find a place, whatever its callers were told. */
function write(deliveries: readonly Operation[]): Action<State> {
  const possible = deliveries.filter(({ outcome }) => outcome !== 'fail');
  return {
    from: Math.min(...possible.map(({ invoked }) => invoked.at)),
    to: Math.min(
      ...possible.map(({ outcome, completed }) => (outcome === 'ok' ? completed.at : Number.MAX_VALUE)),
    ),
    apply: (state) => (possible.some(({ caller }) => caller === state?.holder) ? state : undefined),
  };
}
