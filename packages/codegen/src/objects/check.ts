import type { Code } from '../code.js';
import { functionOf } from '../names.js';
import { literal, literals, schemaName } from '../quote.js';
import { tableSql } from '../row-sql.js';
import type { EventSpec, MachineSpec } from '../spec.js';
import { fromRow, tryBranch } from './branches.js';
import { type Arm, dispatch } from './dispatch.js';
import { type DatabaseObject, functionObject } from './object.js';

// Volatile, so that each condition takes a new snapshot, after the row's lock was granted.
export function checkFunction(spec: MachineSpec): DatabaseObject {
  return functionObject(spec, 'check', {
    purpose: 'The first branch of an event whose state and conditions hold, or why there is none.',
    signature: `(
  sw_row ${tableSql(spec)}, sw_state text, sw_event text, sw_actor jsonb, sw_input jsonb
) returns jsonb language plpgsql`,
    body: [
      '#variable_conflict use_column',
      'declare',
      ["sw_failed text[] := '{}';", 'sw_unmet text[];'],
      'begin',
      [
        ...dispatch(
          'sw_event',
          spec.events.map(
            (event): Arm => [
              event.name,
              event.branches.flatMap((branch, index) =>
                tryBranch(spec, branch, 'sw_row', take(spec, event, index, branch.to)),
              ),
            ],
          ),
        ),
        `return ${schemaName(spec.schema)}.no_branch(${functionOf(spec, 'rules')}(), sw_event, sw_state, sw_failed);`,
      ],
      'end',
    ],
  });
}

function take(spec: MachineSpec, { approval }: EventSpec, branch: number, to: string): Code {
  if (!approval) return [`return ${literal(JSON.stringify({ branch, to, needsApproval: false }))};`];
  const tests = [
    approval.for && `(sw_actor ->> 'type' in (${literals(approval.for)})) is true`,
    approval.when && `(select ${approval.when.sql} ${fromRow(spec, 'sw_row')}) is not false`,
  ];
  return [
    `return ${literal(JSON.stringify({ branch, to }))}::jsonb || jsonb_build_object('needsApproval',`,
    [`${tests.filter(Boolean).join(' and ') || 'true'});`],
  ];
}
