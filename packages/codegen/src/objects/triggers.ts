import { render } from '../code.js';
import { functionOf } from '../names.js';
import { digest, fitName, identifier, literal, schemaName } from '../quote.js';
import { tableSql } from '../row-sql.js';
import { type MachineSpec, timeColumns } from '../spec.js';
import { routes } from './direct-routes.js';
import { judgesInserts } from './judge.js';
import type { DatabaseObject } from './object.js';
import { needsBegin } from './record-tasks.js';

interface Trigger {
  readonly kind?: DatabaseObject['kind'];
  readonly on: string;
  readonly when?: string;
  readonly run: string;
  readonly timing?: 'statement' | 'commit';
}

/**
 * AFTER triggers see what other triggers made of a row, and only the half of an upsert that happened.
 * They fire in the order of their names: ask, begin, judge, record, then the user's own.
 */
export function triggers(spec: MachineSpec): DatabaseObject[] {
  const judged = routes(spec).some(({ direct }) => direct === 'judged');
  const record = `${functionOf(spec, 'record')}()`;
  const judge = `${functionOf(spec, 'judge')}()`;
  const [asks, link] = [spec.parent !== undefined, `${functionOf(spec, 'link')}()`];
  const isAnnounced = "current_setting('statewall_call.intent', true) <> ''";
  const rollsUp = spec.parent !== undefined && spec.parent.rollUp.length > 0;
  const rollUp = {
    on: 'after insert or update or delete',
    run: `${schemaName(spec.schema)}.finish_roll_ups()`,
  };
  const all: Record<string, Trigger | false> = {
    ask_insert: asks && { on: 'after insert', run: link },
    ask_update: asks && { on: 'after update', when: changed(spec.parent?.by ?? []), run: link },
    ...aroundEachWrite('begin', needsBegin(spec), spec),
    judge_insert: judgesInserts(spec) && { on: 'after insert', run: judge },
    judge_update: judged && { on: 'after update', when: changed([spec.column]), run: judge },
    judge_move: judged && { kind: 'partitioned trigger', on: 'after delete', run: judge },
    // It sorts before the others, so a state that changes along with the tenant is the new one's.
    record_handover: spec.tenant !== undefined &&
      !spec.key.includes(spec.tenant.column) && {
        on: 'after update',
        when: changed([spec.tenant.column]),
        run: `${functionOf(spec, 'record')}('tenant')`,
      },
    record_insert: { on: 'after insert', run: record },
    record_update: { on: 'after update', when: changed([...spec.key, spec.column]), run: record },
    // A call that leaves the state as it was: a self-transition, or one that another trigger undid.
    record_repeat: {
      on: `after update of ${identifier(spec.column)}`,
      when: `${isAnnounced} and not (${changed([spec.column])})`,
      run: `${functionOf(spec, 'record')}('self-transition')`,
    },
    record_delete: { on: 'after delete', run: record },
    // Afterwards, a new key in another partition would look like a deletion and a creation.
    record_key: spec.mode !== 'observe' && {
      kind: 'partitioned trigger',
      on: 'before update',
      when: changed(spec.key),
      run: record,
    },
    record_times: timeColumns(spec).length > 0 && {
      on: 'after update',
      when: `(${timeColumns(spec).map(changedBytes).join(' or ')}) and not (${changed([spec.column])})`,
      run: `${functionOf(spec, 'record')}('times')`,
    },
    ...aroundEachWrite('tell_parent', spec.parent !== undefined, spec),
    tell_parent_repeat: rollsUp && {
      on: `after update of ${identifier(spec.column)}`,
      when: `${isAnnounced} and not (${changed([spec.column, ...(spec.parent?.by ?? [])])})`,
      run: `${functionOf(spec, 'record')}('tell_parent')`,
    },
    roll_up: rollsUp && { ...rollUp, timing: 'statement' },
    // A statement that names a partition fires no statement trigger of the table.
    roll_up_late: rollsUp && { ...rollUp, kind: 'partitioned trigger', timing: 'commit' },
    record_truncate: {
      kind: 'truncate trigger',
      on: 'before truncate',
      run: `${schemaName(spec.schema)}.record_truncate(${literal(spec.name)})`,
    },
  };
  return [
    ...Object.entries(all).flatMap(([role, trigger]) =>
      trigger ? [triggerObject(spec, fitName(`0_statewall_${role}_${spec.name}`), trigger)] : [],
    ),
    ...frozenTriggers(spec).map(([column, name]) =>
      triggerObject(spec, name, {
        on: 'after update',
        when: changedBytes(column),
        run: `${functionOf(spec, 'record')}('frozen')`,
      }),
    ),
  ];
}

/** Triggers for a row that comes, goes, or gets another state or parent. */
function aroundEachWrite(
  task: string,
  isNeeded: boolean,
  spec: MachineSpec,
): Record<string, Trigger | false> {
  const run = `${functionOf(spec, 'record')}(${literal(task)})`;
  return {
    [`${task}_row`]: isNeeded && { on: 'after insert or delete', run },
    [`${task}_update`]: isNeeded && {
      on: 'after update',
      when: changed([spec.column, ...(spec.parent?.by ?? [])]),
      run,
    },
  };
}

/** Each frozen column with the name of its own trigger. Dropping the column takes no other guard along. */
export function frozenTriggers(spec: MachineSpec): [column: string, trigger: string][] {
  return [...new Set(spec.states.flatMap((state) => state.frozen))].map((column) => [
    column,
    fitName(
      `0_statewall_record_value_${spec.name}_${column}`,
      `_${digest(JSON.stringify([spec.name, column]), 6)}`,
    ),
  ]);
}

function triggerObject(
  spec: MachineSpec,
  name: string,
  { kind = 'trigger', on, when, run, timing }: Trigger,
): DatabaseObject {
  const level = kind === 'truncate trigger' || timing === 'statement' ? 'statement' : 'row';
  return {
    kind,
    name,
    statement: render([
      timing === 'commit'
        ? `create constraint trigger ${identifier(name)} ${on} on ${tableSql(spec)} initially deferred for each row`
        : `create trigger ${identifier(name)} ${on} on ${tableSql(spec)} for each ${level}`,
      when !== undefined && `when (${when})`,
      `execute function ${run}`,
    ]),
  };
}

// As history spells them: this sees NULL, and is not fooled by a case-insensitive type or collation.
function changed(columns: readonly string[]): string {
  return columns
    .map(identifier)
    .map((column) => `old.${column}::text is distinct from new.${column}::text collate "C"`)
    .join(' or ');
}

// Slower, but right for any type.
function changedBytes(column: string): string {
  return `not record_image_eq(row(old.${identifier(column)}), row(new.${identifier(column)}))`;
}
