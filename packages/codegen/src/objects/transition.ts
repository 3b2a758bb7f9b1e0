import { type Code, commaSeparated } from '../code.js';
import { functionOf } from '../names.js';
import { identifier, literal, schemaName } from '../quote.js';
import { aliasSql, sameKeySql, storedValuesSql, tableSql } from '../row-sql.js';
import type { BranchSpec, MachineSpec } from '../spec.js';
import { selectEntity } from './find.js';
import { type DatabaseObject, functionObject } from './object.js';
import { definitionVersion } from './rules.js';

// The lock and the write share one exception block: in two, every transition would create a multixact.
export function transitionFunction(spec: MachineSpec): DatabaseObject {
  const sw = schemaName(spec.schema);
  const rules = `${functionOf(spec, 'rules')}()`;
  const hasFallbacks = spec.events.some(({ input }) => input?.some(({ fallback }) => fallback));
  const options = hasFallbacks
    ? `${sw}.with_fallbacks(${rules} -> 'events' -> event -> 'input', options)`
    : 'options';
  return functionObject(spec, 'transition', {
    purpose: `Every state change of ${spec.name} goes through here, with the caller's rights.`,
    signature: `(
  id text, event text, options jsonb default '{}', out result jsonb, out "row" ${tableSql(spec)}
) language plpgsql`,
    body: [
      '#variable_conflict use_column',
      '<<sw_call>>',
      'declare',
      [
        `sw_attempt ${sw}.attempt := ${sw}.open_attempt(${literal(spec.name)}, id, event, ${options});`,
        `sw_event constant jsonb := ${rules} -> 'events' -> event;`,
        "sw_scope constant jsonb := nullif(options -> 'scope', 'null');",
        'sw_actor jsonb;',
        'sw_input jsonb;',
        `sw_old ${tableSql(spec)};`,
        'sw_found record;',
        'sw_branch jsonb;',
        'sw_to text;',
        'sw_earlier_intent text;',
        'sw_done text;',
        'sw_writes bigint;',
        'sw_detail text;',
        'sw_schema text;',
        'sw_rule text;',
      ],
      'begin',
      [
        'begin',
        [
          '<<attempt>>',
          'begin',
          [...decide(spec), '', ...apply(spec)],
          'end;',
          "if options -> 'preview' = 'true' then",
          ["raise sqlstate 'SW999';"],
          'end if;',
        ],
        'exception',
        [
          "when sqlstate 'SW999' then -- A preview is rolled back.",
          [
            "result := jsonb_set(result, '{version}', coalesce(to_jsonb(sw_attempt.version), 'null'), false);",
          ],
          "when data_exception or integrity_constraint_violation or lock_not_available or sqlstate 'SW001' then",
          [
            'get stacked diagnostics sw_detail = pg_exception_detail, sw_schema = schema_name, sw_rule = constraint_name;',
            `result := ${sw}.explain_error(${rules}, sw_attempt, sqlstate, sqlerrm, sw_detail, sw_schema, sw_rule);`,
          ],
        ],
        'end;',
        `result := ${sw}.close_attempt(${rules}, sw_attempt, result, sw_old);`,
        "if result -> 'ok' = 'false' then",
        ['"row" := null;'],
        'end if;',
      ],
      'end',
    ],
  });
}

const exitOnVerdict = 'exit attempt when result is not null;';

function decide(spec: MachineSpec): Code {
  const sw = schemaName(spec.schema);
  const rules = `${functionOf(spec, 'rules')}()`;
  return [
    "if (options -> 'eventVersion' = sw_event -> 'version' and sw_event -> 'steps' = '[]') is not true then",
    [`result := ${sw}.check_definition(${rules}, sw_attempt);`, exitOnVerdict],
    'end if;',
    '',
    ...selectEntity(spec, { locked: true }),
    `if ${rules} ->> 'version' <> ${literal(definitionVersion(spec))} then -- A migration came first.`,
    [
      `perform ${sw}.close_attempt(${rules}, sw_attempt, '{}', sw_old);`,
      `sw_found := ${functionOf(spec, 'transition')}(id, event, options);`,
      'result := sw_found.result;',
      '"row" := sw_found."row";',
      'return;',
    ],
    'end if;',
    'sw_attempt.id := coalesce(sw_found.id, sw_attempt.id);',
    'sw_attempt.state := sw_found.state;',
    'sw_attempt.version := sw_found.version;',
    'sw_old := sw_found.entity;',
    `result := ${sw}.check_attempt(sw_event, sw_attempt);`,
    'if result is not null then',
    [
      `"row" := case when result -> 'row' is null then sw_old else ${sw}.stored_row(sw_old, result -> 'row') end;`,
      'exit attempt;',
    ],
    'end if;',
    '',
    `sw_branch := ${functionOf(spec, 'check')}(sw_old, sw_attempt.state, event, sw_attempt.actor, sw_attempt.input);`,
    '"row" := sw_old;',
    "result := coalesce(case when sw_branch -> 'code' is not null then sw_branch end,",
    [
      `${sw}.check_guards(sw_attempt, sw_branch),`,
      `case when sw_branch -> 'needsApproval' = 'true' then ${sw}.check_approval(sw_attempt, ${sw}.exposed(${rules}, sw_old)) end);`,
    ],
    exitOnVerdict,
  ];
}

function apply(spec: MachineSpec): Code {
  const sw = schemaName(spec.schema);
  const rules = `${functionOf(spec, 'rules')}()`;
  const writes = `${sw}.writes_to(${literal(tableSql(spec))}::regclass)`;
  return [
    "sw_to := sw_branch ->> 'to';",
    "sw_earlier_intent := current_setting('statewall_call.intent', true);",
    `sw_done := set_config('statewall_call.intent', ${sw}.intent_of(${rules}, sw_attempt, (sw_branch -> 'branch')::integer)::text, true);`,
    `sw_writes := ${writes};`,
    ...updates(spec),
    "if not found or current_setting('statewall_call.intent') <> '' or sw_earlier_intent <> '' then",
    [`perform ${sw}.require_recorded(found);`, `perform ${sw}.withdraw(sw_earlier_intent);`],
    'end if;',
    '"row" := sw_found.entity;',
    '',
    `if ${writes} <> sw_writes + 1 then -- Another trigger may have written the row too.`,
    [
      `select stored.version, stored."row" as entity into sw_found from ${functionOf(spec, 'find')}($1) stored;`,
      'if not record_image_eq(sw_found.entity, "row") then',
      [
        '"row" := sw_found.entity;',
        `perform ${sw}.amend_result(sw_attempt.machine, sw_attempt.id, sw_attempt.key,`,
        ['sw_found.version, to_jsonb("row"));'],
      ],
      'end if;',
    ],
    'end if;',
    `result := ${sw}.success(true, sw_attempt.state, sw_to, coalesce(sw_found.version, 'deleted'));`,
    "if options -> 'keepLockTimeout' is not null and not jsonb_exists_any(options, '{preview,receipt}') then",
    ['return; -- Nothing is left to close.'],
    'end if;',
  ];
}

/** What the state column stores for the state `sw_to`. */
function storedValueOf(spec: MachineSpec): string {
  const stored = `${functionOf(spec, 'rules')}() -> 'states' -> sw_call.sw_to ->> 'value'`;
  return `${schemaName(spec.schema)}.as_type_of(${aliasSql(spec)}.${identifier(spec.column)}, ${stored})`;
}

/** One statement for each branch with a `set`, and one for all the others. */
function updates(spec: MachineSpec): Code {
  const plain = update(spec, assignments(spec));
  const setting = spec.events.flatMap((event) =>
    event.branches.flatMap((branch, index) => (branch.set.length > 0 ? [{ event, branch, index }] : [])),
  );
  if (setting.length === 0) return plain;
  return [
    'sw_actor := sw_attempt.actor;',
    'sw_input := sw_attempt.input;',
    ...setting.flatMap(({ event, branch, index }, place) => [
      `${place === 0 ? 'if' : 'elsif'} event = ${literal(event.name)}${event.branches.length > 1 ? ` and sw_branch -> 'branch' = '${index}'` : ''} then`,
      update(spec, assignments(spec, storedValuesSql(spec, [branch.to]), branch.set)),
    ]),
    'else',
    plain,
    'end if;',
  ];
}

/** The SET list of a transition. By default it moves the row to `sw_to`, and sets nothing else but `touch`. */
export function assignments(
  spec: MachineSpec,
  state = storedValueOf(spec),
  set: BranchSpec['set'] = [],
): Code {
  const setsTouch = set.some(({ column }) => column === spec.touch);
  const all = [
    { column: spec.column, sql: state },
    ...set,
    ...(spec.touch && !setsTouch ? [{ column: spec.touch, sql: 'now()' }] : []),
  ];
  return commaSeparated(all.map(({ column, sql }) => `${identifier(column)} = ${sql}`));
}

function update(spec: MachineSpec, setList: Code): Code {
  const alias = aliasSql(spec);
  return [
    `update ${tableSql(spec)} as ${alias} set`,
    setList,
    `where ${sameKeySql(spec, alias, 'sw_old')}`,
    `returning ${schemaName(spec.schema)}.row_version(xmin, ctid, tableoid) as version, (${alias}.*)::${tableSql(spec)} as entity into sw_found;`,
  ];
}
