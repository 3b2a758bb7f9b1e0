import type { Code } from '../code.js';
import { functionOf } from '../names.js';
import { literal, schemaName } from '../quote.js';
import { aliasSql, idSql, stateSql, tableSql } from '../row-sql.js';
import type { MachineSpec } from '../spec.js';
import { hasIdInScope } from './find.js';
import { type DatabaseObject, functionObject } from './object.js';
import { definitionVersion } from './rules.js';
import { assignments } from './transition.js';

/** A query for the `id` and `place` of each item of a JSON list, in the order in which every batch locks its rows. */
export function inLockOrder(spec: MachineSpec, ids: string, condition = 'true'): string {
  return `select id, place::integer from jsonb_array_elements_text(${ids}) with ordinality as given (id, place)
    where ${condition} order by ${functionOf(spec, 'id')}(id) collate "C", place`;
}

export function batchFunction(spec: MachineSpec): DatabaseObject {
  const sw = schemaName(spec.schema);
  const rules = `${functionOf(spec, 'rules')}()`;
  return functionObject(spec, 'transition_many', {
    purpose: 'One event for many ids. Those that it surely takes share an UPDATE, and each other is a call.',
    signature: `(
  ids jsonb, event text, options jsonb default '{}'
) returns table (place integer, result jsonb, "row" ${tableSql(spec)}) language plpgsql`,
    body: [
      '#variable_conflict use_column',
      '<<sw_call>>',
      'declare',
      [
        `sw_attempt ${sw}.attempt := ${sw}.open_attempt(${literal(spec.name)}, null, event, options);`,
        "sw_scope constant jsonb := nullif(options -> 'scope', 'null');",
        `sw_rows ${sw}.batch_row[];`,
        "sw_places integer[] := '{}';",
        'sw_results jsonb[];',
        `sw_changed ${tableSql(spec)}[];`,
        'sw_earlier_intent text;',
        'sw_branch integer;',
        'sw_to text;',
        'sw_writes bigint;',
        'sw_entries bigint;',
      ],
      'begin',
      [
        'sw_attempt.id := null; -- So that the intent covers each row of its UPDATE.',
        `if ${sw}.fits_one_update(${rules}, sw_attempt, ${literal(tableSql(spec))}) then`,
        [
          'begin',
          [...lockRows(spec), '', ...updateRows(spec)],
          'exception when others then -- All is undone, and each call will give its own reason.',
          ["sw_places := '{}';"],
          'end;',
        ],
        'end if;',
        `perform ${sw}.restore_lock_timeout(sw_attempt);`,
        'for sw_index in 1 .. cardinality(sw_places) loop',
        [
          'place := sw_places[sw_index];',
          'result := sw_results[sw_index];',
          '"row" := sw_changed[sw_index];',
          'return next;',
        ],
        'end loop;',
        'return query select given.place, called.* from (',
        [inLockOrder(spec, '$1', 'place not in (select unnest(sw_places))')],
        `) given, lateral ${functionOf(spec, 'transition')}(given.id, $2, $3) called;`,
      ],
      'end',
    ],
  });
}

// It never waits for a row, so the order does not matter.
function lockRows(spec: MachineSpec): Code {
  const sw = schemaName(spec.schema);
  return [
    'sw_rows := array(',
    [
      `select row(given.place, locked.id, locked.state, locked.address, null)::${sw}.batch_row`,
      'from jsonb_array_elements_text($1) with ordinality as given (id, place), lateral (',
      [
        `select ${idSql(spec, 'entity')} as id, ${stateSql(spec, 'entity')} as state, entity.ctid as address`,
        `from ${tableSql(spec)} as entity`,
        `where ${hasIdInScope(spec, 'given.id')} for no key update nowait) locked);`,
      ],
    ],
    `sw_rows := ${sw}.unblocked_rows(${functionOf(spec, 'rules')}() -> 'events' -> event, sw_attempt, sw_rows);`,
  ];
}

function updateRows(spec: MachineSpec): Code {
  const sw = schemaName(spec.schema);
  const rules = `${functionOf(spec, 'rules')}()`;
  const alias = aliasSql(spec);
  const writes = `${sw}.writes_to(${literal(tableSql(spec))}::regclass)`;
  return [
    `sw_writes := ${writes};`,
    `sw_entries := ${sw}.entries_written();`,
    'for sw_branch in select distinct branch from unnest(sw_rows) loop',
    [
      `sw_to := ${rules} -> 'events' -> event -> 'branches' -> sw_branch ->> 'to';`,
      `sw_earlier_intent := ${sw}.announce(${rules}, ${sw}.intent_of(${rules}, sw_attempt, sw_branch));`,
      'with changed as (',
      [
        `update ${tableSql(spec)} as ${alias} set`,
        assignments(spec),
        `from unnest(sw_call.sw_rows) sw_old where sw_old.branch = sw_call.sw_branch and ${alias}.ctid = sw_old.address`,
        `returning sw_old.place, (${alias}.*)::${tableSql(spec)} as entity, ${sw}.success(true, sw_old.state, sw_call.sw_to,`,
        [`${sw}.row_version(${alias}.xmin, ${alias}.ctid, ${alias}.tableoid)) as result)`],
      ],
      'select sw_places || array_agg(place), sw_results || array_agg(result), sw_changed || array_agg(entity)',
      'into sw_places, sw_results, sw_changed from changed;',
      `perform ${sw}.withdraw(sw_earlier_intent);`,
    ],
    'end loop;',
    '-- Each row was written once and recorded once, and no migration came first.',
    `if cardinality(sw_rows) <> any (array[cardinality(sw_places), ${writes} - sw_writes, ${sw}.entries_written() - sw_entries])`,
    [`or ${rules} ->> 'version' <> ${literal(definitionVersion(spec))}`],
    'then',
    ["raise sqlstate 'SW999';"],
    'end if;',
  ];
}
