import { sql } from 'kysely';

/** Runs statements as a superuser can, with every trigger off. */
export function withTriggersOff({ db }, ...statements: string[]) {
  return db.transaction().execute(async (tx) => {
    for (const statement of ['set local session_replication_role = replica', ...statements])
      await sql.raw(statement).execute(tx);
  });
}

/** A scan's violations as sorted "id rule" lines. */
export function findings({ violations }) {
  return violations
    .map(({ id, rule }) => `${typeof id === 'string' ? id : Object.values(id).join('/')} ${rule}`)
    .sort();
}
