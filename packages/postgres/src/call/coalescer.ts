import { functionOf } from '#codegen';
import { executorOf } from '../client/context.js';
import type { Row } from '../database/connection.js';
import { OutcomeUnknownError } from '../database/faults.js';
import { toJson } from './json.js';
import { resultColumnsFor } from './results.js';
import type { TransitionCall } from './transition-call.js';

/** With two, Node prepares one statement while Postgres runs the other. */
const lanes = 2;
/** Each call is a subtransaction, and more than these would slow the snapshots of other sessions. */
export const mostShared = 64;

const uuid = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi;

interface Waiting {
  readonly json: string;
  resolve(row: Row | undefined): void;
  reject(error: unknown): void;
}

/** Calls that may share a statement. */
interface Queue {
  readonly waiting: Waiting[];
  busyLanes: number;
  leaving: boolean;
  send(calls: Waiting[]): Promise<Row[]>;
}

/** Lets concurrent calls share a statement. It only tries their common case, and never waits for a lock. */
export class Coalescer {
  private readonly queues = new Map<string, Queue>();
  private readonly lastTurns = new Map<string, Promise<unknown>>();

  /** Runs `work` once the earlier calls on this entity have ended. */
  inTurn<Result>(machine: string, id: string | null, work: () => Promise<Result>): Promise<Result> {
    const entity = `${machine} ${id?.replace(uuid, (found) => found.toLowerCase())}`;
    const turn = this.lastTurns.get(entity)?.then(work) ?? work();
    const forget = () => this.lastTurns.get(entity) === ended && this.lastTurns.delete(entity);
    const ended: Promise<unknown> = turn.then(forget, forget);
    this.lastTurns.set(entity, ended);
    return turn;
  }

  /** The call's success, or undefined if it changed nothing and must be sent on its own. */
  share(call: TransitionCall, id: string | null): Promise<Row | undefined> {
    const { context, machine, event, request } = call;
    // Functions from before an upgrade do not know the option, so they raise an error, and do nothing.
    const statement = `select ${resultColumnsFor(context, machine)}
      from ${functionOf(context.specOf(machine), 'transition_many')}($1::text::jsonb, null, '{"shared": true}') called`;
    const name = request.settings ? statement + toJson(request.settings) : statement;
    const queue: Queue = this.queues.get(name) ?? {
      waiting: [],
      busyLanes: 0,
      leaving: false,
      // After a conflict each call is tried again on its own, so that none waits out another's back-off.
      send: (calls) =>
        executorOf({ ...context, retries: 0 }).write(statement, [
          `[${calls.map(({ json }) => json).join()}]`,
        ]),
    };
    this.queues.set(name, queue);
    const json = toJson([id, event.name, { ...request, shared: true }]);
    return new Promise((resolve, reject) => {
      queue.waiting.push({ json, resolve, reject });
      this.leaveSoon(name, queue);
    });
  }

  // The next tick comes once every caller that is ready has made its call, and before any I/O.
  private leaveSoon(name: string, queue: Queue): void {
    if (queue.leaving) return;
    queue.leaving = true;
    process.nextTick(() => {
      queue.leaving = false;
      while (queue.busyLanes < lanes && queue.waiting.length > 0) {
        const share = Math.ceil(queue.waiting.length / (lanes - queue.busyLanes++));
        void settle(queue, queue.waiting.splice(0, Math.min(share, mostShared))).then(() => {
          queue.busyLanes--;
          this.leaveSoon(name, queue);
        });
      }
      if (queue.busyLanes === 0) this.queues.delete(name);
    });
  }
}

async function settle(queue: Queue, calls: Waiting[]): Promise<void> {
  try {
    const rows = await queue.send(calls);
    for (const [place, { resolve }] of calls.entries()) {
      resolve(rows[place]?.['statewall result'] ? rows[place] : undefined);
    }
  } catch (error) {
    // After any other error nothing is committed, and each call meets on its own what it has to.
    for (const { resolve, reject } of calls) {
      if (error instanceof OutcomeUnknownError) reject(new OutcomeUnknownError(error.cause));
      else resolve(undefined);
    }
  }
}
