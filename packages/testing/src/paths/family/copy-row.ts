import { randomUUID } from 'node:crypto';
import { columnName, identifier } from '#codegen';
import type { Row } from '../../report/index.js';
import type { Entity } from '../subject.js';

const catalog = `
  select a.attname as name, t.typcategory = 'N' as numeric, t.typname = 'uuid' as uuid,
    a.attidentity <> '' or coalesce(pg_get_expr(d.adbin, d.adrelid) like '%(%', false) as drawn,
    exists (select from pg_index i where i.indrelid = a.attrelid and i.indisunique and a.attnum = (
      select k.number from unnest(i.indkey::int2[]) with ordinality as k (number, place)
      join pg_attribute part on (part.attrelid, part.attnum) = (a.attrelid, k.number)
      where k.place <= i.indnkeyatts and part.attname <> all ($2::text[]) order by k.place desc limit 1)) as distinctive
  from pg_attribute a join pg_type t on t.oid = a.atttypid
  left join pg_attrdef d on (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
  where a.attrelid = $1::text::regclass and a.attnum > 0 and not a.attisdropped and a.attgenerated = ''`;

type Column = { name: string } & Record<'numeric' | 'uuid' | 'drawn' | 'distinctive', boolean>;

/** The values of a row like this one, with a new value in one column of each unique index. */
export async function valuesLike({ subject, key, state, occasion }: Entity, changes: Row): Promise<Row> {
  const { database, machine, spec, table, where } = subject;
  const kept = [spec.column, spec.tenant?.column ?? '', ...(spec.parent?.by ?? [])];
  const [stored] = await database.query<{ row: string }>(
    // As text, since JavaScript would round a large number.
    `select jsonb_object_agg(part.key, case jsonb_typeof(part.value) when 'number' then to_jsonb(part.value::text) else part.value end)::text as row
     from (select to_jsonb(entity.*) as whole from ${table} entity where ${where}) found, jsonb_each(whole) part`,
    key,
  );
  const row: Row = JSON.parse(stored?.row ?? '{}');

  async function another({ name, numeric, uuid }: Column): Promise<unknown> {
    if (!numeric) return uuid ? randomUUID() : `${row[name]}-${occasion.n}`;
    // Below zero, where the fixtures' own numbers are not.
    const [next] = await database.query(
      `select (least(min(${identifier(name)}), 0) - 1)::text as value from ${table}`,
    );
    return next?.value;
  }

  const values: Record<string, unknown> = {};
  for (const column of await database.query<Column>(catalog, [table, kept])) {
    if (!column.distinctive || row[column.name] === null) values[column.name] = row[column.name];
    else if (!column.drawn) values[column.name] = await another(column);
  }
  delete values[spec.column];
  for (const [name, value] of Object.entries(changes)) values[columnName(machine, name)] = value;
  return { ...values, [machine.column]: state };
}
