export { describeMachine } from './describe.js';
export { readMigrations, readSnapshot, writeMigration } from './folder.js';
export { type GeneratedMigration, generateMigration, type Migration, migrationLock } from './migration.js';
export { columnName, type FunctionRole, functionOf } from './names.js';
export { identifier, literal, schemaName } from './quote.js';
export { aliasSql, idSql, stateSql, tableSql } from './row-sql.js';
export type { Snapshot } from './snapshot.js';
export type * from './spec.js';
