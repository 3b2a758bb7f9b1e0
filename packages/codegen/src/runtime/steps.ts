import { comment, literal, schemaName } from '../quote.js';
import type { Snapshot } from '../snapshot.js';
import { currentRuntime, firstRuntimeId } from './runtime.js';
import type { SharedObject } from './shared-objects.js';
import { pendingUpgrades, type Upgrade } from './upgrades.js';

type Installed = Pick<Snapshot, 'schema' | 'upgrades' | 'runtime'>;

interface Difference {
  readonly upgrades: readonly Upgrade[];
  readonly dropped: readonly string[];
  readonly created: readonly SharedObject[];
}

function differenceFrom({ upgrades, runtime }: Installed): Difference {
  const { objects, upgrades: all } = currentRuntime();
  const installed = runtime?.objects ?? {};
  const signature = (digest?: string) => digest?.split('.')[0];
  const wanted = new Map(objects.map(({ name, digest }) => [name, signature(digest)]));
  const outdated = Object.keys(installed).filter((name) => wanted.get(name) !== signature(installed[name]));
  // A policy or a trigger would stay with the function that it was created with.
  const dependents = objects
    .filter(({ name }) => !isFunction(name) && name in installed && !outdated.includes(name))
    .filter(({ statement }) => outdated.some((name) => statement.includes(`${name.split(' ')[1]}(`)));
  return {
    upgrades: pendingUpgrades(all, upgrades),
    dropped: [...dependents.map(({ name }) => name), ...outdated.reverse()],
    created: objects.filter(
      (object) => installed[object.name] !== object.digest || dependents.includes(object),
    ),
  };
}

function altersTables({ upgrades, dropped, created }: Difference): boolean {
  return (
    upgrades.length > 0 || [...dropped, ...created.map(({ name }) => name)].some((name) => !isFunction(name))
  );
}

/**
 * A writer locks its own table and then Statewall's, so these are taken all at once. With only Statewall's, a
 * tool that applies the machines' file in the same transaction would wait for writers that wait for it.
 */
function lockSteps(created: readonly SharedObject[]): string[] {
  return [
    ...created.filter(isForLocks).map(({ statement }) => statement),
    `perform statewall.lock_tables(variadic array(
  select definition ->> 'table' from statewall.machines where removed_at is null
  union all select polrelid::regclass::text from pg_policy join pg_class c on c.oid = polrelid
  where c.relnamespace = (select relnamespace from pg_class where oid = 'statewall.machines'::regclass)));`,
  ];
}

function isForLocks({ name }: SharedObject): boolean {
  return ['function statewall.safe_wait', 'function statewall.lock_tables'].includes(name);
}

/** The lines of comment that open a runtime's migration. */
export function runtimeSummary(before: Installed): string[] {
  const difference = differenceFrom(before);
  const { dropped, created } = difference;
  const schema = JSON.stringify(before.schema);
  if (!before.runtime) {
    return [
      `Installs Statewall's tables and shared functions in the schema ${schema}. It touches no table of yours.`,
    ];
  }
  return [
    `Upgrades Statewall's runtime in the schema ${schema}. It changes no table of yours.`,
    `Objects created or replaced: ${created.length}. Dropped, once no open transaction can need them: ${dropped.length}.`,
    altersTables(difference)
      ? "It alters tables of Statewall's, and rewrites none. Until it commits, it locks them and the machines' tables."
      : 'It locks no table.',
    'The roles in grantTo may call the new functions as they may the others.',
  ];
}

/**
 * The statement that takes a database from the runtime of `before` to this one. It depends on nothing else of a
 * project. It passes over a database that has had it, since a tool that resets one may leave the schema standing.
 */
export function runtimeStep(before: Installed): string {
  const sw = schemaName(before.schema);
  const { id } = currentRuntime();
  const from = before.runtime?.id;
  const hasFunction = (name: string) =>
    `exists (select from pg_proc p join pg_namespace n on n.oid = p.pronamespace
  where n.nspname = ${literal(before.schema)} and p.proname = '${name}')`;
  const refuse = `raise sqlstate 'SW002' using
    message = format(${literal(`This migration expects ${from ? `the runtime ${from}` : 'no runtime'} of Statewall's, and the database has %s.`)}, coalesce(sw_runtime, 'none')),
    hint = 'Apply the migrations in order. If some were deleted, restore them and the snapshot, and run "statewall generate" again.';`;
  return `declare
  sw_check_bodies constant text := current_setting('check_function_bodies');
  sw_runtime text;
  sw_functions jsonb;
begin

if ${hasFunction('runtime')} then
  sw_runtime := ${sw}.runtime();
elsif ${hasFunction('begin_migration')} then
  sw_runtime := '${firstRuntimeId}';
end if;

if sw_runtime is not distinct from ${from ? literal(from) : 'null'} then

${changeSteps(before).join('\n\n')}

elsif sw_runtime is null then
  ${refuse}
elsif sw_runtime <> '${id}' and not exists (select from ${sw}.upgrades where name = 'runtime ${id}') then
  ${refuse}
end if;

end;`;
}

/** A function that goes is only marked, for `drop_retired`. One whose name is needed again gets another. */
function clearingSteps(
  { runtime }: Installed,
  dropped: readonly string[],
  created: readonly SharedObject[],
): string[] {
  const ifExists = (name: string, statements: string) =>
    `if to_regproc('${name.split(' ')[1]}') is not null then ${statements} end if;`;
  const drop = (name: string) =>
    isFunction(name) ? ifExists(name, `drop ${name};`) : `drop ${name.replace(' ', ' if exists ')};`;
  const retire = (name: string) => {
    const mark = `comment on ${name} is 'Retired.';`;
    if (!created.some((object) => object.name === name)) return ifExists(name, mark);
    return `${drop(`${name}_retired`)}\n${ifExists(name, `${mark} alter ${name} rename to ${name.split('.')[1]}_retired;`)}`;
  };
  // An earlier upgrade may have retired one of the same name.
  const added = runtime ? created.filter(({ name }) => isFunction(name) && !(name in runtime.objects)) : [];
  return [
    ...dropped.map((name) => (isFunction(name) ? retire(name) : drop(name))),
    ...added.map(({ name }) => drop(name)),
  ];
}

function isFunction(name: string): boolean {
  return name.startsWith('function ');
}

function changeSteps(before: Installed): string[] {
  const sw = schemaName(before.schema);
  const difference = differenceFrom(before);
  const { upgrades, dropped } = difference;
  const locks = before.runtime !== undefined && altersTables(difference);
  const created = difference.created.filter((object) => !(locks && isForLocks(object)));
  const recorded = [...upgrades.map(({ name }) => name), `runtime ${currentRuntime().id}`];
  const createSchema = `if to_regnamespace(${literal(sw)}) is null then
  create schema ${sw};
end if;
create table ${sw}.upgrades (name text primary key, applied_at timestamptz not null default now());`;
  const steps = [
    "perform set_config('check_function_bodies', 'off', true); -- A function may name one that comes later.",
    ...(locks ? lockSteps(difference.created) : []),
    ...upgrades.map(({ name, sql }) => `${comment(name)}\n${sql.trimEnd()}`),
    clearingSteps(before, dropped, created).join('\n'),
    ...created.map(({ statement }) => statement),
    `insert into statewall.upgrades values ${recorded.map((name) => `(${literal(name)})`).join(', ')} on conflict do nothing;
perform statewall.finish_upgrade(sw_functions);
perform set_config('check_function_bodies', sw_check_bodies, true);`,
  ];
  return [
    before.runtime
      ? `select jsonb_object_agg(signature, fingerprint) into sw_functions from ${sw}.shared_catalog();`
      : createSchema,
    ...steps.filter(Boolean).map((sql) => sql.replaceAll('statewall.', () => `${sw}.`)),
  ];
}
