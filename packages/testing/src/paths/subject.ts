import type { Actor, Edge, Machine, MachineEvent, TransitionResult } from 'statewall';
import { status } from 'statewall/postgres';
import { describeMachine, identifier, schemaName, stateSql, tableSql } from '#codegen';
import { randomNumbers } from '../random.js';
import { type Finding, type Row, type Snapshot, show, stoppedBy } from '../report/index.js';
import type { Fixtures, Occasion } from './fixtures.js';

export interface Entity {
  readonly id: unknown;
  /** The key's columns as text. */
  readonly key: string[];
  readonly occasion: Occasion;
  row: Row;
  state: string;
}

/** What the table and history hold for an entity, read with no help from the machine's functions. */
export interface Stored {
  readonly state: string | undefined;
  readonly entries: number;
  /** Of its messages in the outbox, oldest first. */
  readonly topics: readonly string[];
  readonly snapshot: Snapshot;
}

const rowsMade = new WeakMap<object, number>();

export const broken = (name: string, message: string): Finding => ({ name, message, blame: 'system' });

/** A machine in a database, with the user's fixtures: what proofs and walks drive. */
export class Subject {
  readonly spec;
  readonly table: string;
  /** Finds an entity, given its `key` as the first values. */
  readonly where: string;
  readonly database: Fixtures['database'];

  constructor(
    readonly machine: Machine,
    private readonly fixtures: Fixtures,
  ) {
    this.database = fixtures.database;
    if (!this.database?.client?.machines.includes(machine)) {
      throw new TypeError(`database must be a testDatabase() whose machines include "${machine.name}".`);
    }
    this.spec = describeMachine(machine, this.database.schema);
    this.table = tableSql(this.spec);
    this.where = this.spec.key.map((column, index) => `${identifier(column)} = $${index + 1}`).join(' and ');
  }

  async create(state: string, goal: Edge | undefined, seed = 0): Promise<Entity> {
    const { machine, database } = this;
    const n = (rowsMade.get(database) ?? 0) + 1;
    rowsMade.set(database, n);
    const occasion = { goal, n, random: randomNumbers(seed) };
    const values = { ...(await this.fixtures.row(occasion)), [machine.column]: state };
    const created = await database.client.create(machine, values);
    if (!created.ok) throw new Error(`The row factory's values were rejected. ${created.message}`);
    const row = created.row as Row;
    await this.fixtures.prepare?.({ ...occasion, row });
    const key = machine.key.map((column) => String(row[column]));
    const id = machine.compositeKey
      ? Object.fromEntries(machine.key.map((name, at) => [name, key[at]]))
      : key[0];
    return { id, key, occasion, row, state };
  }

  async optionsFor({ occasion, row }: Entity, event: MachineEvent, seed = 0) {
    const call = { ...occasion, row, random: randomNumbers(seed) };
    const given = async (value: unknown) => (typeof value === 'function' ? value(call) : value);
    const actor: Actor | undefined = await given(this.fixtures.actors?.[event.name]);
    return {
      input: await given(this.fixtures.inputs?.[event.name]),
      actor: actor ?? { type: event.actors?.[0] ?? 'user', id: '1' },
    };
  }

  /** Calls the function. A call that needs approval gets it. */
  async send(entity: Entity, event: MachineEvent, options: object): Promise<TransitionResult> {
    const { client } = this.database;
    let result = await client.transition(this.machine, entity.id, event.name, options);
    if (!result.ok && result.code === 'approval_required' && result.approvalId) {
      const actor = { type: event.approval?.by[0] ?? 'user', id: '2' };
      const decided = await client.approve(result.approvalId, { actor });
      result = decided.ok ? (decided.result ?? result) : decided;
    }
    if (result.ok && !result.replayed) Object.assign(entity, { row: result.row, state: result.to });
    return result;
  }

  async read({ id, key }: Entity): Promise<Stored> {
    const { spec, database } = this;
    const [found] = await database.query<{ state: string; row: string }>(
      `select ${stateSql(spec, 'entity')} as state, to_jsonb(entity.*)::text as row
       from ${this.table} entity where ${this.where}`,
      key,
    );
    const history = await database.client.history(this.machine, id);
    const applied = history.filter(({ outcome }) => outcome === 'applied');
    const messages = await database.query<{ topic: string }>(
      `select topic from ${schemaName(spec.schema)}.outbox where seq = any ($1::text[]::bigint[]) order by seq, position`,
      [applied.map(({ seq }) => String(seq))],
    );
    return {
      topics: messages.map(({ topic }) => topic),
      state: found?.state,
      entries: applied.length,
      snapshot: { [this.machine.table]: { key: spec.key, rows: found ? [JSON.parse(found.row)] : [] } },
    };
  }

  /** Stale migrations may differ in a rule that no call meets, such as a frozen column or a timer. */
  async drift(): Promise<Finding[]> {
    const { db, schema } = this.database;
    try {
      const { findings } = await status({ db, config: { machines: [this.machine], schema } });
      return findings
        .filter(({ kind }) => kind === 'definition')
        .map(({ message, fix }) => broken('definition', `${message} ${fix}`));
    } catch (error) {
      return [stoppedBy('definition', error)];
    }
  }

  /** The production scan's findings about these entities. */
  async scan(entities: readonly Entity[]): Promise<Finding[]> {
    const own = new Set(entities.map(({ id }) => show(id)));
    const { violations, partial } = await this.database.client.scan(this.machine, { limit: 100_000 });
    if (partial)
      throw new Error('Row-level security hides rows from the scan. Test as a role that sees all.');
    return violations.filter(({ id }) => own.has(show(id))).map(({ rule, message }) => broken(rule, message));
  }
}
