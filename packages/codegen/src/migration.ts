import { type Config, DefinitionError } from 'statewall';
import { checkConfigOptions, defaultSchema } from '#core';
import { describeMachine } from './describe.js';
import { installedMachine, machineSteps, renamesBetween } from './machine-steps.js';
import { checksumOf, migrationBlock } from './migration-block.js';
import { literal, literals, schemaName } from './quote.js';
import { emptySnapshot, type Snapshot } from './snapshot.js';
import { upgradeSteps, upgrades } from './upgrades.js';

export interface Migration {
  readonly name: string;
  /** One statement, so it is atomic under any migration tool. */
  readonly sql: string;
}

export interface GeneratedMigration extends Migration {
  /** Puts the earlier definitions back. History, and Statewall's own tables, stay. */
  readonly down: string;
  /** The state after this migration, to pass as `before` next time. */
  readonly snapshot: Snapshot;
}

/** The migration that takes a database from `before` to the config, or nothing if they agree. */
export function generateMigration(
  config: Config,
  before?: Snapshot,
  name = `${String((before?.migrations.length ?? 0) + 1).padStart(4, '0')}_statewall`,
): GeneratedMigration | undefined {
  checkConfigOptions(config);
  const schema = config.schema ?? defaultSchema;
  const last = before ?? emptySnapshot(schema);
  if (last.schema !== schema) {
    throw new DefinitionError('The config', [
      `schema is "${schema}", but earlier migrations put Statewall in "${last.schema}". Change it back.`,
    ]);
  }
  const hideIndexes = config.hideIndexes ?? last.machines.some(({ spec }) => spec.hideIndexes);
  const specs = config.machines.map((machine) => ({
    ...describeMachine(machine, schema),
    ...(hideIndexes && { hideIndexes }),
  }));
  const grantTo = [...new Set([config.grantTo ?? []].flat())].sort();
  const allUpgrades = upgrades(schema);
  const upgrading = upgradeSteps(
    schema,
    allUpgrades.filter((upgrade) => !last.upgrades.includes(upgrade.name)),
  );
  const changes = machineSteps(specs, last.machines);
  const sameRoles = JSON.stringify(grantTo) === JSON.stringify(last.grantTo);
  if (upgrading.length + changes.length === 0 && sameRoles) return undefined;

  const sql = upSql(last, name, upgrading, [...changes, grantStep(schema, grantTo)]);
  const snapshot: Snapshot = {
    format: 1,
    schema,
    upgrades: allUpgrades.map((upgrade) => upgrade.name),
    grantTo,
    migrations: [...last.migrations, { name, checksum: checksumOf(sql) }],
    machines: specs.map(installedMachine),
  };
  return { name, sql, down: downSql(name, snapshot, last), snapshot };
}

function upSql(
  { schema, migrations }: Snapshot,
  name: string,
  upgrading: string[],
  changes: string[],
): string {
  const sw = schemaName(schema);
  const previous = migrations.at(-1);
  const follows = previous ? literals([previous.name, previous.checksum]) : 'null, null';
  const begin = `if ${sw}.begin_migration(${literal(name)}, sw_checksum, ${follows}) then`;
  if (previous) {
    const requireSchema = `if to_regnamespace(${literal(sw)}) is null then
  raise sqlstate 'SW002' using hint = 'Apply the migrations in order.',
    message = ${literal(`Migration ${name} needs ${previous.name}, which is not applied.`)};
end if;`;
    return migrationBlock([requireSchema, begin, ...upgrading, ...changes, 'end if;']);
  }
  const createSchema = `if to_regnamespace(${literal(sw)}) is null then
  create schema ${sw};
end if;
if to_regclass(${literal(`${sw}.upgrades`)}) is null then
  create table ${sw}.upgrades (name text primary key, applied_at timestamptz not null default now());
end if;`;
  return migrationBlock([createSchema, ...upgrading, begin, ...changes, 'end if;']);
}

function downSql(name: string, now: Snapshot, earlier: Snapshot): string {
  const specs = earlier.machines.map(({ spec }) => {
    const later = now.machines.find((machine) => machine.spec.name === spec.name)?.spec;
    const renames = later ? renamesBetween(spec, later) : [];
    return { ...spec, moved: renames.map(({ from, to }) => ({ from: to, to: from })) };
  });
  return migrationBlock([
    `perform ${schemaName(now.schema)}.undo_migration(${literal(name)});`,
    ...machineSteps(specs, now.machines),
    grantStep(now.schema, earlier.grantTo),
  ]);
}

function grantStep(schema: string, roles: readonly string[]): string {
  return `perform ${schemaName(schema)}.grant_access(array[${literals(roles)}]::text[]);`;
}
