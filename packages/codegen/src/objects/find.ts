import type { Code } from '../code.js';
import { identifier, schemaName } from '../quote.js';
import { idSql, sameKeySql, stateSql, tableSql } from '../row-sql.js';
import type { MachineSpec } from '../spec.js';
import { type DatabaseObject, functionObject } from './object.js';

export function idFunction(spec: MachineSpec): DatabaseObject {
  return functionObject(spec, 'id', {
    purpose: 'An id as history spells it.',
    signature: '(given text) returns text language plpgsql stable',
    body: [
      'declare',
      [`sw_key ${tableSql(spec)};`],
      'begin',
      readKey(spec),
      [`return ${idSql(spec, 'sw_key')};`],
      'exception when data_exception then',
      ['return given;'],
      'end',
    ],
  });
}

export function findFunction(spec: MachineSpec): DatabaseObject {
  const sw = schemaName(spec.schema);
  const select = (ending: string): Code => [
    `select ${idSql(spec, 'entity')} as id, ${stateSql(spec, 'entity')} as state,`,
    [
      `${sw}.row_version(entity.xmin, entity.ctid, entity.tableoid) as version,`,
      `(entity.*)::${tableSql(spec)} as entity`,
    ],
    `into sw_found from ${tableSql(spec)} as entity`,
    `where ${sameKeySql(spec, 'entity', 'sw_key')}`,
    [`and (nullif($2, 'null') is null or ${sw}.in_scope(entity.*, $2))${ending}`],
  ];
  return functionObject(spec, 'find', {
    purpose: 'One row, or NULLs. A row outside the scope is not locked, so waiting gives nothing away.',
    signature: `(
  given text, scope jsonb default null, locked boolean default false,
  out id text, out state text, out version text, out "row" ${tableSql(spec)}
) language plpgsql`,
    body: [
      '#variable_conflict use_column',
      'declare',
      [`sw_key ${tableSql(spec)};`, 'sw_found record;'],
      'begin',
      readKey(spec),
      [
        'if locked then',
        select(' for no key update;'),
        'else',
        select(';'),
        'end if;',
        'id := sw_found.id;',
        'state := sw_found.state;',
        'version := sw_found.version;',
        '"row" := sw_found.entity;',
      ],
      'end',
    ],
  });
}

function readKey(spec: MachineSpec): Code {
  return spec.key.map(
    (column, index) =>
      `sw_key.${identifier(column)} := ${spec.compositeKey ? `given::jsonb ->> ${index}` : 'given'};`,
  );
}
