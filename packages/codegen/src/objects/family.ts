import type { RollUp } from '#core';
import type { Code } from '../code.js';
import { identifier } from '../quote.js';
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
    ...(parent.cascade.length > 0 ? [childrenFunction(spec, parent)] : []),
    ...(parent.rollUp.length > 0 ? [rollUpFunction(spec, parent)] : []),
  ];
}

/** A sequential scan, planned while a table was small, would stay cached as it grows. */
export const lookupSettings = 'set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off';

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

/** The children of the parent whose id is `$1`, up to further conditions. */
function fromChildren(spec: MachineSpec, { by, rows }: ParentSpec): string {
  const keyPart = (index: number) =>
    idPart(rows, '$1', index, `(null::${tableSql(rows)}).${identifier(rows.key[index] as string)}`);
  return `from ${tableSql(spec)} as entity where ${by.map((column, index) => `entity.${identifier(column)} = ${keyPart(index)}`).join(' and ')}`;
}

function childrenFunction(spec: MachineSpec, parent: ParentSpec): DatabaseObject {
  return functionObject(spec, 'children', {
    purpose: "The ids of a parent's children in some states, or NULL.",
    signature: `(sw_id text, sw_states text[]) returns jsonb language plpgsql stable\n${lookupSettings}`,
    body: [
      '#variable_conflict use_column',
      'begin',
      [
        `return (select jsonb_agg(${idSql(spec, 'entity')} order by ${idSql(spec, 'entity')} collate "C")`,
        [`${fromChildren(spec, parent)} and ${stateSql(spec, 'entity')} = any ($2));`],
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

// An index on the link and the state answers each query with one entry. It cannot answer NOT IN, so a value that
// is no state is looked for before the first of the rule's, and after each.
function ruleHolds(spec: MachineSpec, parent: ParentSpec, rule: RollUp): Code {
  const [from, state] = [fromChildren(spec, parent), `entity.${identifier(spec.column)}`];
  const isIn = (states: readonly string[]) => `${state} in (${storedValuesSql(spec, states)})`;
  if (rule.of === 'any') return [`return exists (select ${from} and ${isIn(rule.in)});`];
  const others = spec.states.map(({ name }) => name).filter((name) => !rule.in.includes(name));
  const first = (condition: string) =>
    `(select ${isIn(rule.in)} ${from} and ${condition} order by ${state} limit 1)`;
  return [
    'return case',
    [
      others.length > 0 && `when exists (select ${from} and ${isIn(others)}) then false`,
      `when exists (select ${from} and ${state} is null) then false`,
      ...rule.in.map((name) => `when not ${first(`${state} > ${storedValuesSql(spec, [name])}`)} then false`),
      `else ${first(`${state} is not null`)} end;`,
    ],
  ];
}
