import { fileURLToPath } from 'node:url';
import type { Config } from 'statewall';
import { definitionVersion, describeMachine, schemaName } from '#codegen';
import { checkConfigOptions, checkOptions, defaultSchema } from '#core';
import { type DatabaseHandle, databaseOf } from '../../database/database.js';
import { hasTable } from '../migration-lock.js';
import { catalogFindings } from './catalog.js';
import { defaultFindings } from './defaults.js';
import type { StatusFinding } from './finding.js';
import { migrationFindings } from './migrations.js';
import { unfinishedFindings } from './unfinished.js';

export interface StatusOptions {
  readonly db: DatabaseHandle;
  readonly config: Config;
  /** The folder of generated migrations. Without it, the machines are compared with the database directly. */
  readonly folder?: string | URL;
}

export interface Status {
  readonly ok: boolean;
  readonly findings: StatusFinding[];
}

/** Reads the catalog, and reports where it is not what the migrations and the definitions say. It writes nothing. */
export async function status(options: StatusOptions): Promise<Status> {
  checkOptions(options, ['db', 'config', 'folder']);
  const { db, config, folder } = options;
  checkConfigOptions(config);
  const schema = config.schema ?? defaultSchema;
  const sw = schemaName(schema);
  return databaseOf(db).connection(async (connection) => {
    const isInstalled = await hasTable(connection, schema, 'migrations');
    const pairs = async (query: string) => {
      const rows = isInstalled ? (await connection.query(query)).rows : [];
      return new Map(rows.map(({ name, value }) => [name as string, value as string]));
    };
    const findings = folder
      ? migrationFindings(
          config,
          folder instanceof URL ? fileURLToPath(folder) : folder,
          await pairs(`select name, checksum as value from ${sw}.migrations order by name`),
        )
      : definitionFindings(
          config,
          await pairs(
            `select name, definition ->> 'version' as value from ${sw}.machines where removed_at is null`,
          ),
        );
    if (isInstalled) {
      findings.push(
        ...(await catalogFindings(connection, schema)),
        ...(await defaultFindings(connection, sw)),
        ...(await unfinishedFindings(connection, sw)),
      );
    }
    return { ok: findings.length === 0, findings };
  });
}

function definitionFindings(config: Config, versions: ReadonlyMap<string, string>): StatusFinding[] {
  return config.machines
    .map((machine) => describeMachine(machine, config.schema ?? defaultSchema))
    .filter((spec) => versions.get(spec.name) !== definitionVersion(spec))
    .map(({ name }) => ({
      kind: 'definition',
      problem: versions.has(name) ? 'altered' : 'missing',
      name,
      machine: name,
      message: `The database has ${versions.has(name) ? 'another' : 'no'} definition of the machine ${JSON.stringify(name)}.`,
      fix: 'Run "statewall generate" and apply the migration. If this code is the older one, deploy the newer.',
    }));
}
