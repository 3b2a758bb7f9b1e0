import { randomUUID } from 'node:crypto';
import type { Finding, Query } from '../report/index.js';
import { reasonOf } from '../report/index.js';
import { halt } from './halt.js';
import type { Timeline } from './timeline.js';

/** Each fault is a deferred trigger in a schema of its own. A sequence counts it, since no rollback undoes that. */
export class CommitFaults {
  readonly #armed: { table: string; schema: string; landed?: boolean }[] = [];

  constructor(
    private readonly query: Query,
    private readonly timeline: Timeline,
  ) {}

  async arm(table: string): Promise<void> {
    const schema = `statewall_fault_${randomUUID().replaceAll('-', '')}`;
    try {
      const [found] = await this.query('select $1::text::regclass::text as quoted', [table]);
      await this.query(`do $arm$ begin
        create schema ${schema};
        create sequence ${schema}.commits;
        create function ${schema}.fail() returns trigger language plpgsql security definer as $fail$ begin
          if pg_catalog.nextval('${schema}.commits') = 1 then
            raise io_error using message = 'failNextCommit made this transaction fail.';
          end if;
          return null;
        end $fail$;
      end $arm$`);
      this.#armed.push({ table, schema });
      await this.query(`create constraint trigger ${schema} after insert or update or delete on ${found?.quoted}
        initially deferred for each row execute function ${schema}.fail()`);
    } catch (error) {
      throw halt('failNextCommit', `Could not set it up on ${table}: ${reasonOf(error)}`, 'harness');
    }
    this.timeline.add('fault', 'fault', `the next commit that writes ${table} will fail`);
  }

  /** Tells the timeline of the faults that have landed since it last asked. */
  async notice(): Promise<void> {
    for (const fault of this.#armed.filter(({ landed }) => !landed)) {
      const [counter] = await this.query(`select is_called from ${fault.schema}.commits`);
      fault.landed = counter?.is_called === true;
      if (fault.landed)
        this.timeline.add('fault', 'fault', `seen: a commit that wrote ${fault.table} failed`);
    }
  }

  /** Removes every fault, and reports those that never landed. */
  async disarm(): Promise<Finding[]> {
    await this.notice();
    const armed = this.#armed.splice(0);
    for (const { schema } of armed) await this.query(`drop schema ${schema} cascade`);
    return armed
      .filter(({ landed }) => !landed)
      .map(({ table }) => ({
        name: 'failNextCommit',
        message: `The fault never landed: nothing wrote ${table} after it was set.`,
        blame: 'harness',
      }));
  }
}
