import type { Code } from '../code.js';
import { functionOf } from '../names.js';
import { literal, schemaName } from '../quote.js';
import { newVersionSql, tableSql } from '../row-sql.js';
import type { MachineSpec } from '../spec.js';
import { routes } from './direct-routes.js';

/**
 * The edges along which a change needs an entry and nothing else: no message, timer or frozen column.
 * Each has the branch of each event, and the event of a direct write if no condition decides that.
 */
export function quietEdges(spec: MachineSpec): object {
  const untimed = spec.states.filter(({ timers }) => timers.length === 0);
  const all = routes(spec).filter(({ from, to }) => from !== to && untimed.some(({ name }) => name === to));
  const edgesFrom = (state: string) => {
    const leaving = all.filter(({ from }) => from === state);
    return leaving.flatMap(({ to }) => {
      const along = leaving.filter((route) => route.to === to);
      if (along.some(({ emit }) => emit.length > 0)) return [];
      const [open, another] = along.filter(({ direct }) => direct !== 'never');
      const calls = Object.fromEntries(along.map(({ event, branch }) => [event, branch]));
      return [[to, { calls, direct: open?.direct === 'always' && !another ? open.event : undefined }]];
    });
  };
  return Object.fromEntries(
    untimed
      .filter(({ frozen }) => frozen.length === 0)
      .map(({ name }) => [name, Object.fromEntries(edgesFrom(name))]),
  );
}

/**
 * Records a change along a quiet edge and returns. It refuses nothing: any doubt is left to `record_update`.
 * PL/pgSQL prepares each expression anew in each transaction, so this pays by meeting few.
 */
export function recordQuietly(spec: MachineSpec): Code {
  const sw = schemaName(spec.schema);
  const rules = `${functionOf(spec, 'rules')}()`;
  const machine = literal(spec.name);
  const record = (intent: string, counter: string): Code => [
    `insert into ${sw}.history values ((${sw}.new_entry(${rules}, 'transition', sw_new_id, sw_from, sw_to, ${intent})).*);`,
    `sw_done := ${sw}.tally(${machine}, '${counter}', lastval());`,
  ];
  return [
    `sw_edge := ${rules} -> 'quiet' -> sw_from -> sw_to;`,
    "if sw_edge is not null and pg_trigger_depth() = 1 and current_setting('statewall_call.overtaken', true) is distinct from 'true' then",
    [
      `sw_intent := ${sw}.announced();`,
      `if (sw_intent.depth, sw_intent.machine, sw_intent."table") = (1, ${machine}, ${literal(tableSql(spec))})`,
      [
        `and not ${sw}.is_privileged(sw_intent) and (sw_intent.id <> sw_new_id) is not true`,
        "and (sw_edge -> 'calls' -> sw_intent.event)::integer = sw_intent.branch",
      ],
      'then',
      [
        `sw_done := ${sw}.use_up(sw_intent);`,
        ...record('sw_intent', 'calls'),
        'if sw_intent.key is not null then',
        [
          `insert into ${sw}.idempotency_keys values (${machine}, sw_new_id, sw_intent.key, sw_new_id, sw_intent.request,`,
          [`${sw}.stored_result(sw_from, sw_to, ${newVersionSql(spec)}, new));`],
        ],
        'end if;',
        'return null;',
      ],
      "elsif sw_intent.via is null and jsonb_exists(sw_edge, 'direct') then",
      [
        `perform from ${sw}.quarantine q where q.machine = ${machine} and q.entity_id = sw_new_id;`,
        'if not found then',
        [...record(`${sw}.new_intent(null, event => sw_edge ->> 'direct')`, 'bypasses'), 'return null;'],
        'end if;',
      ],
      'end if;',
    ],
    'end if;',
  ];
}
