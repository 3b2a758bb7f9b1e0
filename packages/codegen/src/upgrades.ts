import { readdirSync, readFileSync } from 'node:fs';
import { literal, schemaName } from './quote.js';

/** One numbered step of Statewall's own tables and shared functions. */
export interface Upgrade {
  readonly name: string;
  readonly sql: string;
}

const folder = new URL('../../../migrations/', import.meta.url);

export function upgrades(schema: string): Upgrade[] {
  return readdirSync(folder)
    .filter((file) => file.endsWith('.sql'))
    .sort()
    .map((file) => ({
      name: file.slice(0, -'.sql'.length),
      sql: readFileSync(new URL(file, folder), 'utf8')
        .replaceAll('\r\n', '\n')
        .replaceAll('statewall.', `${schemaName(schema)}.`)
        .trimEnd(),
    }));
}

/** Each is guarded, because a tool that resets a database may leave Statewall's schema standing. */
export function upgradeSteps(schema: string, pending: readonly Upgrade[]): string[] {
  if (pending.length === 0) return [];
  const sw = schemaName(schema);
  return [
    `if to_regproc(${literal(`${sw}.shared_catalog`)}) is not null then
  select jsonb_object_agg(signature, fingerprint) into sw_functions from ${sw}.shared_catalog();
end if;`,
    ...pending.map(
      ({ name, sql }) => `if not exists (select from ${sw}.upgrades where name = ${literal(name)}) then
${sql}

insert into ${sw}.upgrades values (${literal(name)});
end if;`,
    ),
    `perform ${sw}.remember_shared(sw_functions);`,
  ];
}
