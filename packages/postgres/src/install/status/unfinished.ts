import type { Connection } from '../../database/connection.js';
import { isComplete } from '../baseline.js';
import type { StatusFinding } from './finding.js';

/** What `baseline` has yet to do. It calls none of Statewall's functions, which may have drifted. */
export async function unfinishedFindings({ query }: Connection, sw: string): Promise<StatusFinding[]> {
  const { rows } = await query(
    `select 'baseline' as kind, m.name, m.name as machine from ${sw}.machines m
     join ${sw}.baselines b on b.machine = m.name where m.removed_at is null and not ${isComplete('b')}
     union all
     select o.kind, o.name, o.machine from ${sw}.objects o join ${sw}.machines m on m.name = o.machine
     join pg_constraint c on c.conrelid = to_regclass(m.definition ->> 'table') and c.conname = o.name
     where o.kind = 'constraint' and not c.convalidated
     order by 1, 2`,
  );
  return (rows as Pick<StatusFinding, 'kind' | 'name' | 'machine'>[]).map((found) => ({
    ...found,
    problem: 'pending',
    message:
      found.kind === 'baseline'
        ? `The baseline of the machine ${JSON.stringify(found.machine)} is not complete.`
        : `The constraint ${found.name} of the machine ${JSON.stringify(found.machine)} is not validated.`,
    fix: 'Run "statewall baseline".',
  }));
}

/** The unique indexes that were built for a migration which has not taken them in. */
export async function stagedFindings({ query }: Connection): Promise<StatusFinding[]> {
  const { rows } = await query(
    `select oid::regclass::text as name from pg_class
     where relkind = 'i' and not relispartition and starts_with(relname, 'statewall_staged_') order by 1`,
  );
  return rows.map(({ name }) => ({
    kind: 'index',
    problem: 'pending',
    name: String(name),
    machine: null,
    message: `The index ${name} was built for a migration that is not applied, and refuses duplicates already.`,
    fix: `Apply the migration, or run: drop index concurrently ${name}`,
  }));
}
