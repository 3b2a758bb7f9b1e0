export { describeMachine } from './describe.js';
export { checkFolder, nextMigration, readMigrations, readSnapshot, writeMigration } from './folder.js';
export { type GeneratedMigration, generateMigration, type Migration } from './migration.js';
export { migrationLock } from './migration-block.js';
export { columnName, type FunctionRole, functionOf } from './names.js';
export { identifier, literal, schemaName } from './quote.js';
export { aliasSql, idSql, stateSql, tableSql } from './row-sql.js';
export type { Snapshot } from './snapshot.js';
export type * from './spec.js';
