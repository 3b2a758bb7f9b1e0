import { generateMigration } from 'statewall/codegen';
import { createClient, migrate, parseRefusal } from 'statewall/postgres';
import { machineOf, tableFor } from './plan.js';

/** The real thing, with the same methods as the model. */
export class System {
  migrations = [];

  static async install(database, plan) {
    await database.query('drop schema if exists statewall cascade');
    await database.query('drop table if exists things');
    await database.query(tableFor(plan));
    const system = Object.assign(new System(), { database });
    await system.deploy(plan);
    return system;
  }

  async deploy(plan) {
    const { db } = this.database;
    const machine = machineOf(plan);
    const next = generateMigration({ machines: [machine] }, this.migrations.at(-1)?.snapshot);
    const migrations = next ? [...this.migrations, next] : this.migrations;
    await migrate({ db, migrations });
    Object.assign(this, { plan, machine, migrations, client: createClient({ db, machines: [machine] }) });
  }

  migrate(plan) {
    // Rows in the way must be explained (SW002), and not be met as a constraint's error.
    return this.deploy(plan).then(
      () => 'ok',
      (error) => (error.code === 'SW002' ? 'refused' : Promise.reject(error)),
    );
  }

  async call({ id, event, actor }) {
    const result = await this.client.transition(this.machine, id, event, { actor });
    return result.code ?? (result.changed ? 'ok' : 'ignored');
  }

  async create(values) {
    return (await this.client.create(this.machine, values)).code ?? 'ok';
  }

  import(row) {
    return verdictOf(this.client.importRows(this.machine, [row]));
  }

  insert(row) {
    const { id, status, amount, note } = this.stored(row);
    return this.write('insert into things values ($1, $2, $3, $4)', [id, status, amount, note]);
  }

  update(row) {
    const { id, ...changes } = this.stored(row);
    const assignments = Object.keys(changes).map((column, index) => `${column} = $${index + 2}`);
    return this.write(`update things set ${assignments} where id = $1`, [id, ...Object.values(changes)]);
  }

  delete({ id }) {
    return this.write('delete from things where id = $1', [id]);
  }

  write(statement, values) {
    return verdictOf(this.database.query(statement, values));
  }

  /** A row of the model, with its state as the column's text. */
  stored(row) {
    const state = this.plan.states.find(({ name }) => name === row.status);
    return state ? { ...row, status: String(state.value) } : row;
  }

  /** What the tables hold, by entity. */
  async contents() {
    const all = (select) => `(select coalesce(json_agg(listed), '[]') from (${select}) listed)`;
    const id = "coalesce(nullif(entity_id, '')::integer, 0) as id";
    // History marks a stray that has a state's name, and the model knows it by the value alone.
    const state = (side) => `replace(${side}_state, 'unknown value ', '') as ${side}`;
    const [contents] = await this.database.query(`select
      ${all('select id, status::text, amount, note from things order by id')} as rows,
      ${all(`select ${id}, kind, event, ${state('from')}, ${state('to')}, via, violation,
          case when outcome = 'rejected' then code end as rejected
        from statewall.history order by 1, seq`)} as history,
      ${all(`select ${id}, topic from statewall.outbox order by 1, seq, position`)} as outbox`);
    return contents;
  }

  /** All that migrations have left in the catalog and the registry. */
  catalog() {
    return this.database.query(`
      with relations as (
        select oid from pg_class where relnamespace = 'statewall'::regnamespace or oid = 'things'::regclass)
      select concat(pg_get_functiondef(oid), proacl) as object from pg_proc where pronamespace = 'statewall'::regnamespace
      union all select concat(pg_get_triggerdef(oid), tgenabled) from pg_trigger
        where not tgisinternal and tgrelid in (table relations)
      union all select concat(conname, pg_get_constraintdef(oid)) from pg_constraint where conrelid in (table relations)
      union all select pg_get_indexdef(indexrelid) from pg_index where indrelid in (table relations)
      union all select concat_ws(' ', attrelid::regclass, attname, format_type(atttypid, atttypmod)) from pg_attribute
        where attnum > 0 and attrelid in (table relations)
      union all select concat_ws(' ', tablename, policyname, qual) from pg_policies
      union all select concat_ws(' ', name, definition) from statewall.machines
      union all select concat_ws(' ', machine, kind, name, statement) from statewall.objects
      order by 1`);
  }
}

function verdictOf(write) {
  return write.then(
    () => 'ok',
    (error) => {
      if (['23505', '23514'].includes(error.code)) return 'constraint_violated';
      const refusal = parseRefusal(error);
      if (!refusal) throw error;
      return refusal.code;
    },
  );
}
