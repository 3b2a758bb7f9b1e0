import type { RollUp } from '#core';
import type { Code } from '../code.js';
import { identifier, literal } from '../quote.js';
import { columnsSql, idSql, linkSql, stateSql, storedValuesSql, tableSql } from '../row-sql.js';
import type { MachineSpec, ParentSpec } from '../spec.js';
import { type Arm, dispatch } from './dispatch.js';
import { idPart } from './find.js';
import { type DatabaseObject, functionObject } from './object.js';

/** How a child and its parent find each other. These read with the rights of whoever asks. */
export function familyFunctions(spec: MachineSpec): DatabaseObject[] {
  const { parent } = spec;
  if (!parent) return [];
  return [
    parentFunction(spec, parent),
    linkFunction(spec, parent),
    ...(parent.cascade.length > 0 ? [childrenFunction(spec, parent)] : []),
    ...(parent.rollUp.length > 0 ? [rollUpFunction(spec, parent)] : []),
  ];
}

/** A lookup by key is planned once. A sequential scan, planned while a table was small, would stay cached as it grows. */
const plannedOnce = 'set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off';
export const lookupSettings = `set search_path = pg_catalog, pg_temp ${plannedOnce}`;

function parentFunction(spec: MachineSpec, parent: ParentSpec): DatabaseObject {
  const { rows } = parent;
  return functionObject(spec, 'parent', {
    purpose:
      "The id and state of a row's parent. It is empty if that is not found, and NULL if the row has none.",
    signature: `(sw_row ${tableSql(spec)}) returns jsonb language plpgsql stable\n${lookupSettings}`,
    body: [
      '#variable_conflict use_column',
      'begin',
      [
        `return case when num_nulls(${columnsSql('sw_row', parent.by)}) = 0 then coalesce((`,
        [
          `select jsonb_build_object('id', ${idSql(rows, 'entity')}, 'state', ${stateSql(rows, 'entity')})`,
          `from ${tableSql(rows)} as entity where ${linkSql(parent, 'sw_row', 'entity')} limit 1), '{}') end;`,
        ],
      ],
      'end',
    ],
  });
}

// As the judging trigger, it names nothing in Statewall's schema.
function linkFunction(spec: MachineSpec, parent: ParentSpec): DatabaseObject {
  const table = tableSql(parent.rows);
  const isHidden = (sql: string) =>
    `perform set_config('statewall_call.parent_hidden', (${sql})::text, true);`;
  return functionObject(spec, 'link', {
    purpose:
      "For a row that gets a parent: whether policies hide that from the writer, asked with the writer's rights.",
    signature: '() returns trigger language plpgsql',
    body: [
      '#variable_conflict use_column',
      'begin',
      [
        isHidden('false'),
        `if row_security_active(${literal(table)}) and num_nulls(${columnsSql('new', parent.by)}) = 0 then`,
        [isHidden(`not exists (select from ${table} as entity where ${linkSql(parent, 'new', 'entity')})`)],
        'end if;',
        'return null;',
      ],
      'exception when insufficient_privilege then -- A writer needs no right to the parent.',
      [isHidden('false'), 'return null;'],
      'end',
    ],
  });
}

/** Each column of the link, with its value for the parent whose id is `$1`. */
function linkValues({ by, rows }: ParentSpec): [column: string, value: string][] {
  const sample = (index: number) => `(null::${tableSql(rows)}).${identifier(rows.key[index] as string)}`;
  return by.map((column, index) => [
    `entity.${identifier(column)}`,
    idPart(rows, '$1', index, sample(index)),
  ]);
}

function fromChildren(spec: MachineSpec, conditions: readonly string[]): string {
  return `from ${tableSql(spec)} as entity where ${conditions.join(' and ')}`;
}

const equal = ([column, value]: [string, string]) => `${column} = ${value}`;

function childrenFunction(spec: MachineSpec, parent: ParentSpec): DatabaseObject {
  return functionObject(spec, 'children', {
    purpose: "The ids of a parent's children in some states, or NULL.",
    signature: `(sw_id text, sw_states text[]) returns jsonb language plpgsql stable\n${lookupSettings}`,
    body: [
      '#variable_conflict use_column',
      'begin',
      [
        `return (select jsonb_agg(${idSql(spec, 'entity')} order by ${idSql(spec, 'entity')} collate "C")`,
        [`${fromChildren(spec, linkValues(parent).map(equal))} and ${stateSql(spec, 'entity')} = any ($2));`],
      ],
      'end',
    ],
  });
}

function rollUpFunction(spec: MachineSpec, parent: ParentSpec): DatabaseObject {
  return functionObject(spec, 'rollup', {
    purpose:
      "Whether a parent's children are as the roll-up of an event asks. For `all`, NULL if it has none.",
    signature: `(sw_id text, sw_event text) returns boolean language plpgsql stable\n${lookupSettings}`,
    body: [
      '#variable_conflict use_column',
      'begin',
      dispatch(
        'sw_event',
        parent.rollUp.map((rule): Arm => [rule.event, ruleHolds(spec, parent, rule)]),
      ),
      'end',
    ],
  });
}

// An index on the link and the state cannot answer NOT IN. It can give the last value, and the one before each of the
// rule's. A look at a few children comes first, which serves an index on the link alone. All of these read backwards:
// a batch goes forwards, and each of its calls would otherwise pass over the old versions of all rows before.
function ruleHolds(spec: MachineSpec, parent: ParentSpec, rule: RollUp): Code {
  const link = linkValues(parent);
  const [from, state] = [fromChildren(spec, link.map(equal)), `entity.${identifier(spec.column)}`];
  const fits = `${state} in (${storedValuesSql(spec, rule.in)})`;
  if (rule.of === 'any') return [`return exists (select ${from} and ${fits});`];
  const [column, value] = link.at(-1) as [string, string];
  const inRange = fromChildren(spec, [
    ...link.slice(0, -1).map(equal),
    `${column} between ${value} and ${value}`,
  ]);
  const last = (condition: string) =>
    `(select ${fits} ${from} and ${condition} order by ${state} desc limit 1)`;
  return [
    'return case',
    [
      `when false = any (select ${fits} ${inRange} order by ${column} desc limit 8) then false`,
      ...rule.in.map((name) => `when not ${last(`${state} < ${storedValuesSql(spec, [name])}`)} then false`),
      `when exists (select ${from} and ${state} is null) then false`,
      `else ${last(`${state} is not null`)} end;`,
    ],
  ];
}
