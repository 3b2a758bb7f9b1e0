import type { Code } from '../code.js';
import { literal, literals } from '../quote.js';
import { movedRowSql, stateSql } from '../row-sql.js';
import type { EventSpec, MachineSpec } from '../spec.js';
import { tryBranch } from './branches.js';
import { commonIntent } from './compiled.js';
import { judgedSetting, needsCaller, type Route, routes } from './direct-routes.js';
import { type DatabaseObject, functionObject } from './object.js';

/**
 * Conditions must see what the writer sees, so they cannot run in the recording trigger. The writer
 * may have no rights in Statewall's schema, so this function names nothing in it.
 */
export function judgeFunction(spec: MachineSpec): DatabaseObject | undefined {
  const judged = routes(spec).filter((route) => route.direct === 'judged');
  if (judged.length === 0) return undefined;
  const setting = literal(judgedSetting(spec));
  const findNothing = `sw_done := set_config(${setting}, '{}', true);`;
  const intent = "current_setting('statewall_call.intent', true)";
  return functionObject(spec, 'judge', {
    purpose:
      "For a direct write: each event's branch, or its failed conditions, judged with the writer's rights.",
    signature: '() returns trigger language plpgsql',
    body: [
      '#variable_conflict use_column',
      'declare',
      [
        'sw_state text; sw_to text; sw_judged jsonb; sw_failed text[]; sw_unmet text[]; sw_virtual jsonb; sw_done text;',
      ],
      'begin',
      [
        `if ${intent} = ${literal(commonIntent(spec))} and pg_trigger_depth() = 1 then`,
        ['return null;'],
        `elsif ${intent} <> '' and starts_with(${intent}, -- An intent starts with its depth and machine.`,
        [`left(row(pg_trigger_depth(), ${literal(spec.name)}::text, null::text)::text, -1))`],
        'then',
        [`${findNothing} return null;`],
        'end if;',
        `sw_state := ${stateSql(spec, 'old')}; sw_to := ${stateSql(spec, 'new')}; sw_judged := '{}';`,
        "if tg_op = 'DELETE' then -- It may be a move to another partition.",
        readMovedState(spec, findNothing),
        'end if;',
        ...fillVirtualColumns,
        ...spec.events.flatMap((event) =>
          judgeEvent(
            spec,
            event,
            judged.filter((route) => route.event === event.name),
          ),
        ),
        `sw_done := set_config(${setting}, sw_judged::text, true);`,
        'return null;',
      ],
      ...(spec.mode === 'observe'
        ? ['exception when others then -- Observing never fails a write.', [`${findNothing} return null;`]]
        : []),
      'end',
    ],
  });
}

const fillVirtualColumns: Code = [
  "if current_setting('server_version_num')::integer >= 180000 then -- In a trigger a virtual column is NULL.",
  [
    "for sw_done in select format('select jsonb_build_object(%L, (%s)::%s) from (select ($1).*) entity', attname, pg_get_expr(adbin, adrelid), format_type(atttypid, atttypmod))",
    "from pg_catalog.pg_attribute join pg_catalog.pg_attrdef on (adrelid, adnum) = (attrelid, attnum) where attrelid = tg_relid and attgenerated = 'v' loop",
    ['execute sw_done into sw_virtual using old; old := jsonb_populate_record(old, sw_virtual);'],
    'end loop;',
  ],
  'end if;',
];

// Planned each time: a cached sequential scan would make a large write quadratic, and switching such scans
// off would reach the user's conditions too.
function readMovedState(spec: MachineSpec, findNothing: string): Code {
  const query = `select ${stateSql(spec, 'entity')} ${movedRowSql(spec, '($1)')}`;
  return [
    'begin',
    [`execute ${literal(query)} into sw_to using old;`],
    'exception when insufficient_privilege then -- Deleting takes no right to read.',
    [`${findNothing} return null;`],
    'end;',
  ];
}

function judgeEvent(spec: MachineSpec, event: EventSpec, judged: Route[]): Code {
  if (judged.length === 0) return [];
  const name = literal(event.name);
  const branches = event.branches.flatMap((branch, index) =>
    needsCaller(branch)
      ? []
      : tryBranch(spec, branch, 'old', [
          `sw_judged := sw_judged || ${literal(JSON.stringify({ [event.name]: index }))};`,
          'exit branches;',
        ]),
  );
  return [
    `if sw_to in (${literals([...new Set(judged.map((route) => route.to))])}) then`,
    [
      "sw_failed := '{}';",
      '<<branches>> begin',
      [...branches, `sw_judged := sw_judged || jsonb_build_object(${name}, sw_failed);`],
      'end;',
    ],
    'end if;',
  ];
}
