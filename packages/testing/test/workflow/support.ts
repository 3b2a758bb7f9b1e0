import { defineMachine } from 'statewall';
import { createWorker } from 'statewall/postgres';
import { type Report, runWorkflow, type Workflow, type WorkflowOptions } from 'statewall/testing';
import { beforeEach, onTestFinished } from 'vitest';
import { sharedDatabase } from '../../../../test/support/database.js';

export const bill = defineMachine({
  name: 'bill',
  table: 'bills',
  initial: 'open',
  states: { open: {}, paid: { final: true } },
  events: { pay: { from: 'open', to: 'paid', emit: 'bill.paid' } },
  invariants: {
    is_positive: { message: 'Its amount is negative.', in: ['open'], check: (eb) => eb('amount', '>=', 0) },
  },
});

/** A database that holds the open bill 1 at the start of each test, and ways to run a workflow on it. */
export function billing() {
  const database = sharedDatabase({
    machines: [bill],
    setup: `create table bills (id integer primary key, status text not null, amount integer not null default 5);
      create table receipts (id serial primary key, key text)`,
  });
  beforeEach(async () => {
    await database.query('delete from bills');
    await database.query('truncate receipts, statewall.outbox, statewall.history restart identity');
    await database.client.create(bill, { id: 1 });
  });

  /** The report, whatever its verdict. */
  const run = <Event>(
    options: Partial<WorkflowOptions<Event>>,
    script: (flow: Workflow<Event>) => Promise<unknown>,
  ) =>
    runWorkflow(
      { name: 'Billing', database, timeout: '20s', allow: ['failed', 'unverified'], ...options },
      script,
    );

  return {
    database,
    run,
    runStep: <Event>(options: Partial<WorkflowOptions<Event>>, action: (flow: Workflow<Event>) => unknown) =>
      run(options, (flow) => flow.step('act', () => action(flow))),
    pay: () => database.client.transition(bill, 1, 'pay'),
    addReceipt: (key: string | null = 'a') => database.query('insert into receipts (key) values ($1)', [key]),
    startWorker(handler = (() => {}) as Parameters<typeof createWorker>[0]['handler']) {
      const stopping = new AbortController();
      const options = {
        db: database.db,
        machines: [bill],
        handler,
        pollInterval: '10ms',
        onError() {},
      } as const;
      const running = createWorker(options).run(stopping.signal);
      onTestFinished(() => {
        stopping.abort();
        return running;
      });
    },
  };
}

export const findingsIn = ({ verdict, findings }: Report) => [
  verdict,
  ...findings.map(({ name, message, blame }) => `${name} (${blame}): ${message}`),
];
