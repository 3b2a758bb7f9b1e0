import { CompiledQuery } from 'kysely';
import { parseRefusal } from 'statewall/postgres';
import { identifier, schemaName } from '#codegen';
import type { Entity, Subject } from './subject.js';

/** Sets the state with plain SQL, says what the trigger made of that, and rolls back. */
export async function tryDirectWrite(
  { database, spec, table, where }: Subject,
  entity: Entity,
  value: string | number,
): Promise<'refused' | 'recorded as a violation' | 'let through'> {
  const tx = await database.db.withoutPlugins().startTransaction().execute();
  const run = async (text: string, values: unknown[] = []) =>
    (await tx.executeQuery<{ name: string }>(CompiledQuery.raw(text, values))).rows;
  try {
    // A CHECK would answer first, and hide a trigger that is missing.
    const checks =
      "select conname as name from pg_constraint where conrelid = $1::text::regclass and contype = 'c'";
    for (const { name } of await run(checks, [table])) {
      await run(`alter table ${table} drop constraint ${identifier(name)}`);
    }
    const violations = async () =>
      (await run(`select from ${schemaName(spec.schema)}.history where violation`)).length;
    const before = await violations();
    const values = [...entity.key, value];
    await run(`update ${table} set ${identifier(spec.column)} = $${values.length} where ${where}`, values);
    return (await violations()) > before ? 'recorded as a violation' : 'let through';
  } catch (error) {
    if (parseRefusal(error)) return 'refused';
    throw error;
  } finally {
    await tx.rollback().execute();
  }
}
