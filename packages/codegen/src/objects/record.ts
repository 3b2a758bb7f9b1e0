import { functionOf } from '../names.js';
import { literal, schemaName } from '../quote.js';
import { idSql, sameKeySql, stateSql, tableSql } from '../row-sql.js';
import type { MachineSpec } from '../spec.js';
import { type DatabaseObject, functionObject } from './object.js';

export function recordFunction(spec: MachineSpec): DatabaseObject {
  const sw = schemaName(spec.schema);
  const rules = `${functionOf(spec, 'rules')}()`;
  const version = `${sw}.row_version(new.xmin, new.ctid, tg_relid)`;
  return functionObject(spec, 'record', {
    purpose:
      "Refuses an illegal write, and records a legal one. Only this bookkeeping has the owner's rights.",
    signature: '() returns trigger\nlanguage plpgsql security definer set search_path = pg_catalog, pg_temp',
    body: [
      '#variable_conflict use_column',
      'declare',
      [
        `sw_old_id constant text := ${idSql(spec, 'old')};`,
        `sw_new_id constant text := ${idSql(spec, 'new')};`,
        `sw_from constant text := ${stateSql(spec, 'old')};`,
        `sw_to constant text := ${stateSql(spec, 'new')};`,
        'sw_moved record;',
      ],
      'begin',
      [
        "if tg_op = 'UPDATE' and sw_old_id is distinct from sw_new_id then",
        [`perform ${sw}.record_key_change(${rules}, sw_old_id, sw_from, sw_new_id, sw_to);`],
        "elsif tg_op = 'UPDATE' then",
        [
          `perform ${sw}.record_update(${rules}, sw_new_id, sw_from, sw_to, old, new,`,
          [`${version}, state_written => tg_nargs > 0);`],
        ],
        "elsif tg_op = 'INSERT' then",
        [
          'if pg_partition_root(tg_relid) is not null then',
          [
            `if ${sw}.ends_move(${literal(spec.name)}, sw_new_id) then`,
            ['return null;'],
            `elsif (select count(*) from ${tableSql(spec)} as entity where ${sameKeySql(spec, 'entity', 'new')}) > 1 then`,
            [`perform ${sw}.refuse_twin(${rules}, sw_new_id, sw_to);`],
            'end if;',
          ],
          'end if;',
          `perform ${sw}.record_insert(${rules}, sw_new_id, sw_to, new, ${version});`,
        ],
        'else',
        [
          'if pg_partition_root(tg_relid) is not null then',
          [
            `sw_moved := ${functionOf(spec, 'find')}(sw_old_id);`,
            'if sw_moved.id is not null then -- The row is in another partition now.',
            [
              `perform ${sw}.record_update(${rules}, sw_old_id, sw_from, sw_moved.state, old, sw_moved."row",`,
              ['sw_moved.version, state_written => true);'],
              `insert into ${sw}.moves values (${literal(spec.name)}, sw_old_id);`,
              'return null;',
            ],
            'end if;',
          ],
          'end if;',
          `perform ${sw}.record_delete(${rules}, sw_old_id, sw_from);`,
        ],
        'end if;',
        'return null;',
      ],
      'end',
    ],
  });
}
