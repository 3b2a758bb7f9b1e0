import { type Code, commaSeparated } from '../code.js';
import { functionOf } from '../names.js';
import { identifier, literal, schemaName } from '../quote.js';
import { aliasSql, sameKeySql, storedValuesSql, tableSql } from '../row-sql.js';
import type { BranchSpec, MachineSpec } from '../spec.js';
import { type DatabaseObject, functionObject } from './object.js';
import { definitionVersion } from './rules.js';

// The lock and the write share one exception block: in two, every transition would create a multixact.
export function transitionFunction(spec: MachineSpec): DatabaseObject {
  const sw = schemaName(spec.schema);
  const rules = `${functionOf(spec, 'rules')}()`;
  return functionObject(spec, 'transition', {
    purpose: `Every state change of ${spec.name} goes through here, with the caller's rights.`,
    signature: `(
  id text, event text, options jsonb default '{}', out result jsonb, out "row" ${tableSql(spec)}
) language plpgsql`,
    body: [
      '#variable_conflict use_column',
      'declare',
      [
        `sw_attempt ${sw}.attempt := ${sw}.open_attempt(${literal(spec.name)}, id, event, options);`,
        'sw_actor constant jsonb := sw_attempt.actor;',
        'sw_input constant jsonb := sw_attempt.input;',
        `sw_old ${tableSql(spec)};`,
        'sw_found record;',
        'sw_branch jsonb;',
        'sw_earlier_claim text;',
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
    `result := ${sw}.check_definition(${rules}, sw_attempt);`,
    exitOnVerdict,
    '',
    `sw_found := ${functionOf(spec, 'find')}(id, options -> 'scope', locked => true);`,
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
    'sw_old := sw_found."row";',
    `result := ${sw}.check_attempt(${rules}, sw_attempt);`,
    `"row" := case when result -> 'row' is null then sw_old else jsonb_populate_record(sw_old, result -> 'row') end;`,
    exitOnVerdict,
    '',
    `sw_branch := ${functionOf(spec, 'check')}(sw_old, sw_attempt.state, event, sw_actor, sw_input);`,
    'result := coalesce(',
    [
      "case when sw_branch -> 'code' is not null then sw_branch end,",
      `${sw}.check_guards(sw_attempt, sw_branch),`,
      "case when sw_branch -> 'needsApproval' = 'true' then",
      [`${sw}.check_approval(sw_attempt, ${sw}.exposed(${rules}, sw_old)) end);`],
    ],
    exitOnVerdict,
  ];
}

function apply(spec: MachineSpec): Code {
  const sw = schemaName(spec.schema);
  const rules = `${functionOf(spec, 'rules')}()`;
  return [
    `sw_earlier_claim := ${sw}.announce(${rules},`,
    [
      `${sw}.claim_of(${rules}, sw_attempt) || jsonb_build_object('id', sw_attempt.id, 'branch', sw_branch -> 'branch'));`,
    ],
    ...spec.events.flatMap((event) =>
      event.branches.flatMap((branch, index) => [
        `if event = ${literal(event.name)}${event.branches.length > 1 ? ` and sw_branch -> 'branch' = '${index}'` : ''} then`,
        update(spec, branch),
        'end if;',
      ]),
    ),
    'if not found then',
    [
      "raise integrity_constraint_violation using message = 'another trigger on the table skipped the update.';",
    ],
    'end if;',
    `perform ${sw}.withdraw(sw_earlier_claim);`,
    '',
    '-- Read again, since other triggers may have written the row too.',
    `sw_found := ${functionOf(spec, 'find')}(id);`,
    'if not record_image_eq(sw_found."row", "row") then',
    [
      '"row" := sw_found."row";',
      `perform ${sw}.amend_result(sw_attempt.machine, sw_attempt.id, options ->> 'idempotencyKey',`,
      ['sw_found.version, to_jsonb("row"));'],
    ],
    'end if;',
    `result := ${sw}.success(true, sw_attempt.state, sw_branch ->> 'to', coalesce(sw_found.version, 'deleted'));`,
  ];
}

function update(spec: MachineSpec, branch: BranchSpec): Code {
  const setsTouch = branch.set.some(({ column }) => column === spec.touch);
  const assignments = [
    { column: spec.column, sql: storedValuesSql(spec, [branch.to]) },
    ...branch.set,
    ...(spec.touch && !setsTouch ? [{ column: spec.touch, sql: 'now()' }] : []),
  ];
  return [
    `update ${tableSql(spec)} as ${aliasSql(spec)} set`,
    commaSeparated(assignments.map(({ column, sql }) => `${identifier(column)} = ${sql}`)),
    `where ${sameKeySql(spec, aliasSql(spec), 'sw_old')} returning * into "row";`,
  ];
}
