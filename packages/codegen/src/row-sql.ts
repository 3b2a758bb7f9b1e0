import { identifier, literal, literals, schemaName } from './quote.js';
import type { MachineSpec, ParentSpec, RowSpec } from './spec.js';

// SQL for the parts of a row that Statewall reads. `row` is the name that the row has in the statement.

export function tableSql({ table }: Pick<RowSpec, 'table'>): string {
  return `${identifier(table.schema)}.${identifier(table.name)}`;
}

/** The name under which conditions see the row. */
export function aliasSql({ table }: RowSpec): string {
  return identifier(table.name);
}

/** The id as history keeps it: the key's text, or a JSON list of such texts. */
export function idSql(spec: RowSpec, row: string): string {
  const parts = spec.key.map((column) => `${row}.${identifier(column)}::text`).join(', ');
  return spec.compositeKey ? `jsonb_build_array(${parts})::text` : parts;
}

/** The state's name. A value that is no state reads as itself, with a mark if that is a state's name. */
export function stateSql(spec: RowSpec, row: string): string {
  const stored = `${row}.${identifier(spec.column)}::text`;
  if (spec.states.every(({ name, value }) => name === value)) return stored;
  const values = new Map(spec.states.map(({ name, value }) => [String(value), name]));
  const strays = spec.states.flatMap(({ name }) =>
    values.has(name) ? [] : [[name, `unknown value ${name}`] as const],
  );
  const cases = [...values, ...strays].map(([value, name]) => `when ${literal(value)} then ${literal(name)}`);
  return `case ${stored} ${cases.join(' ')} else ${stored} end`;
}

/** The tenant as records spell it. `tenant_of` gives the same from a whole row. */
export function tenantSql({ column }: NonNullable<MachineSpec['tenant']>, row: string): string {
  return `nullif(to_jsonb(${row}.${identifier(column)}) #>> '{}', '')`;
}

/** In a trigger, the version of the row as it was just written. */
export function newVersionSql(spec: RowSpec): string {
  return `${schemaName(spec.schema)}.row_version(new.xmin, new.ctid, tg_relid)`;
}

export function sameKeySql(spec: RowSpec, row: string, other: string): string {
  return spec.key
    .map((column) => `${row}.${identifier(column)} = ${other}.${identifier(column)}`)
    .join(' and ');
}

/** Whether `child` belongs to `parent`. */
export function linkSql({ by, rows }: ParentSpec, child: string, parent: string): string {
  return by
    .map(
      (column, index) =>
        `${child}.${identifier(column)} = ${parent}.${identifier(rows.key[index] as string)}`,
    )
    .join(' and ');
}

export function hasOtherParent({ by }: ParentSpec, row: string, earlier = 'old'): string {
  return `row(${columnsSql(earlier, by)}) is distinct from row(${columnsSql(row, by)})`;
}

export function columnsSql(row: string, columns: readonly string[]): string {
  return columns.map((column) => `${row}.${identifier(column)}`).join(', ');
}

/** Where a row that was deleted from its partition is now. An older row with the same key is no move. */
export function movedRowSql(spec: RowSpec, row: string): string {
  return `from ${tableSql(spec)} as entity where ${sameKeySql(spec, 'entity', row)} and age(entity.xmin) <= 0`;
}

/** What the column stores for these states, as untyped literals that fit text, an enum and an integer. */
export function storedValuesSql(spec: RowSpec, states: readonly string[]): string {
  return literals(spec.states.filter(({ name }) => states.includes(name)).map(({ value }) => String(value)));
}
