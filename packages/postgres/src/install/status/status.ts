import { fileURLToPath } from 'node:url';
import type { Config } from 'statewall';
import { definitionVersion, describeMachines, schemaName } from '#codegen';
import { checkConfigOptions, checkOptions, defaultSchema } from '#core';
import type { Connection } from '../../database/connection.js';
import { type DatabaseHandle, databaseOf } from '../../database/database.js';
import { readApplied } from '../applied.js';
import { accessFindings, installWarnings } from './access.js';
import { catalogFindings } from './catalog.js';
import { defaultFindings } from './defaults.js';
import type { StatusFinding, StatusWarning } from './finding.js';
import { migrationFindings } from './migrations.js';
import { stagedFindings, unfinishedFindings } from './unfinished.js';

export interface StatusOptions {
  readonly db: DatabaseHandle;
  readonly config: Config;
  /** The folder of generated migrations. Without it, the machines are compared with the database directly. */
  readonly folder?: string | URL;
}

export interface Status {
  readonly ok: boolean;
  readonly findings: StatusFinding[];
  /** Set only if there are any. They leave `ok` as it is. */
  readonly warnings?: StatusWarning[];
}

/** Reads the catalog, and reports where it is not what the migrations and the definitions say. It writes nothing. */
export async function status(options: StatusOptions): Promise<Status> {
  checkOptions(options, ['db', 'config', 'folder']);
  const { db, config, folder } = options;
  checkConfigOptions(config);
  const schema = config.schema ?? defaultSchema;
  const sw = schemaName(schema);
  return databaseOf(db).connection(async (connection) => {
    const applied = await readApplied(connection, schema);
    const findings = folder
      ? migrationFindings(config, folder instanceof URL ? fileURLToPath(folder) : folder, applied)
      : definitionFindings(config, applied.runtime ? await versionsIn(connection, sw) : new Map());
    if (applied.runtime) {
      findings.push(
        ...(await catalogFindings(connection, schema)),
        ...(await defaultFindings(connection, sw)),
        ...(await unfinishedFindings(connection, sw)),
        ...(await stagedFindings(connection)),
      );
    }
    // These call functions that may be among those that drifted.
    const isSound = !findings.some(({ kind, machine }) => kind === 'function' && machine === null);
    if (isSound) findings.push(...(await accessFindings(connection, schema)));
    const warnings = isSound ? await installWarnings(connection, schema) : [];
    return { ok: findings.length === 0, findings, ...(warnings.length > 0 && { warnings }) };
  });
}

async function versionsIn({ query }: Connection, sw: string): Promise<Map<string, string>> {
  const { rows } = await query(
    `select name, definition ->> 'version' as version from ${sw}.machines where removed_at is null`,
  );
  return new Map(rows.map(({ name, version }) => [String(name), String(version)]));
}

function definitionFindings(config: Config, versions: ReadonlyMap<string, string>): StatusFinding[] {
  return describeMachines(config.machines, config.schema ?? defaultSchema)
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
