import { identifier, literal } from '#codegen';
import { quoted } from '#core';
import type { Connection } from '../../database/connection.js';
import type { StatusFinding } from './finding.js';

interface Installed {
  readonly name: string;
  readonly table: string;
  readonly column: string;
  readonly initial: string[];
  readonly states: Record<string, { value: string | number }>;
}

// As Postgres prints one: 0, 'open'::text, ('-1'::integer)::smallint. To evaluate any other default could write.
const constant = /^\(*(?:'((?:[^']|'')*)'|(\d+))(?:\)|::[\w ."]+(?:\(\d+\))?)*$/;

/** State columns whose default is no initial state, as after a rename. An INSERT that relies on it is illegal. */
export async function defaultFindings({ query }: Connection, sw: string): Promise<StatusFinding[]> {
  const { rows } = await query(
    `select m.definition::text, pg_get_expr(d.adbin, d.adrelid) as expression from ${sw}.machines m
     join pg_attribute a on a.attrelid = to_regclass(m.definition ->> 'table') and a.attname = m.definition ->> 'column'
     join pg_attrdef d on (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
     where m.removed_at is null order by m.name`,
  );
  return rows.flatMap(({ definition, expression }): StatusFinding[] => {
    const { name, table, column, initial, states }: Installed = JSON.parse(definition as string);
    const [, text, digits] = constant.exec(expression as string) ?? [];
    const given = text?.replaceAll("''", "'") ?? digits;
    const values = initial.map((state) => String(states[state]?.value));
    if (given === undefined || values.includes(given)) return [];
    return [
      {
        kind: 'table',
        problem: 'altered',
        name: table,
        machine: name,
        message: `The default of ${table}.${identifier(column)} is ${quoted([given])}, which is no initial state of the machine ${quoted([name])}.`,
        fix: `Drop the default, or run: ALTER TABLE ${table} ALTER ${identifier(column)} SET DEFAULT ${literal(values[0] as string)}`,
      },
    ];
  });
}
