import { setTimeout as pause } from 'node:timers/promises';
import type { Duration, IdOf, Machine, StateOf } from 'statewall';
import type { Client } from 'statewall/postgres';
import { checkOptions, milliseconds } from '#core';
import { reasonOf, show } from '../report/index.js';
import { Halt, halt } from './halt.js';
import { type Check, problemsOf } from './invariants.js';
import { isSame, type Observer } from './observer.js';
import type { Job } from './probe.js';
import type { OutboxMessage, Reading, WorkflowState } from './state.js';
import type { Timeline } from './timeline.js';
import type { WaitLog } from './wait-log.js';
import { listed, shorten, showJob, showMessage } from './wording.js';

interface WaitOptions {
  /** Default: the workflow's. */
  readonly timeout?: Duration;
}

interface MatchOptions<Item> extends WaitOptions {
  readonly where?: (item: Item) => boolean;
}

/** Each looks again until it sees what it waits for. At its timeout the step fails, with what it last saw. */
export interface Waits {
  state<M extends Machine>(machine: M, id: IdOf<M>, state: StateOf<M>, options?: WaitOptions): Promise<void>;
  /** A message in the outbox, delivered or not. */
  message(topic: string, options?: MatchOptions<OutboxMessage>): Promise<OutboxMessage>;
  /** A job in this state. Default: `'completed'`. */
  job(queue: string, options?: MatchOptions<Job> & { readonly state?: Job['state'] }): Promise<Job>;
  /** The kit must have seen the key before, or its absence would show nothing. */
  cacheKeyGone(key: string, options?: WaitOptions): Promise<void>;
  /** No message, due timer, job or pending item of a probe is left, and two readings agree. */
  settled(options?: WaitOptions): Promise<WorkflowState>;
  /** Anything else. `check` gives `true`, or says what it sees. */
  until(what: string, check: Check, options?: WaitOptions): Promise<WorkflowState>;
}

export class WaitTimeout extends Halt {}

type Look<Found> = { readonly found: Found } | { readonly saw: string };

export function createWaits(observer: Observer, timeline: Timeline, client: Client, log: WaitLog): Waits {
  const poll: typeof keepLooking = (what, options, look) => log.track(what, keepLooking(what, options, look));

  async function keepLooking<Found>(
    what: string,
    options: WaitOptions = {},
    look: (state: WorkflowState, reading: Reading) => Look<Found> | Promise<Look<Found>>,
  ): Promise<Found> {
    try {
      checkOptions(options, ['timeout']);
    } catch (error) {
      throw halt('waitFor', reasonOf(error), 'harness');
    }
    const { timeout } = options;
    const [since, limit] = [timeline.now, timeout ? milliseconds(timeout) : observer.timeout];
    for (let looks = 1; ; looks++) {
      if (log.closed) throw halt('waitFor', `The workflow ended during the wait for ${what}.`, 'harness');
      const reading = await observer.read();
      const seen = await look(observer.state(reading), reading);
      if ('found' in seen) {
        timeline.add('wait', 'ok', what, since);
        return seen.found;
      }
      if (looks > 1 && timeline.now - since >= limit) {
        timeline.add('wait', 'fail', what, since);
        const message = `Waited ${limit} ms for ${what}. Last seen: ${seen.saw}`;
        throw new WaitTimeout([{ name: 'timeout', message, blame: 'system' }]);
      }
      await pause(Math.min(10 * looks, 100));
    }
  }

  const among = <Item>(
    items: readonly Item[],
    found: Item | undefined,
    describe: (item: Item) => string,
  ): Look<Item> => (found ? { found } : { saw: listed(items.map(describe).reverse()) || 'none at all' });

  return {
    state: (machine, id, wanted, options) =>
      poll(`${machine.name} ${show(id)} to be ${wanted}`, options, async () => {
        if (!machine.states.some(({ name }) => name === wanted)) {
          throw halt('waitFor.state', `The machine ${machine.name} has no state "${wanted}".`, 'harness');
        }
        const entity = await observer.attempt(machine.name, () => client.inspect(machine, id));
        return entity?.state === wanted
          ? { found: undefined }
          : { saw: entity ? `${entity.state}` : 'no such row' };
      }),

    message: (topic, { where = () => true, ...options } = {}) =>
      poll(`a message ${topic}`, options, ({ outbox }) =>
        among(
          outbox,
          outbox.find((message) => message.topic === topic && where(message)),
          showMessage,
        ),
      ),

    job: (queue, { where = () => true, state = 'completed', ...options } = {}) =>
      poll(`a job ${queue} to be ${state}`, options, ({ jobs }) =>
        among(
          jobs,
          jobs.find((job) => job.queue === queue && job.state === state && where(job)),
          showJob,
        ),
      ),

    cacheKeyGone: (key, options) =>
      poll(`the cache key ${key} to go`, options, ({ cache }) => {
        const entry = cache.find((held) => held.key === key);
        if (entry) return { saw: shorten(show(entry.value)) };
        if (observer.cachedKeys.has(key)) return { found: undefined };
        const seen = listed([...observer.cachedKeys].map(show), ', ') || 'none';
        const message = `The key "${key}" was never seen in the cache. Fill it in an earlier step. Keys seen: ${seen}.`;
        throw halt('waitFor.cacheKeyGone', message, 'harness');
      }),

    settled(options) {
      let previous: Reading | undefined;
      // One reading is not enough: a message may become a job between reading the queue and the outbox.
      return poll<WorkflowState>('everything to settle', options, (state, reading) => {
        const still = previous !== undefined && isSame(previous, reading);
        previous = reading;
        if (reading.pending.length > 0 || !still)
          return { saw: listed(reading.pending) || 'state that still changes' };
        observer.settled = reading;
        return { found: state };
      });
    },

    until: (what, check, options) =>
      poll<WorkflowState>(what, options, async (state) => {
        const problems = await problemsOf(what, check, state, observer.timeout);
        return problems.length === 0 ? { found: state } : { saw: listed(problems) };
      }),
  };
}
