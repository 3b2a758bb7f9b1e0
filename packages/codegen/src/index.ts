export { nextMigration, nextMigrations, readMigrations, writeMigration } from './folder.js';
export { type GeneratedMigration, generateMigration, type Migration } from './migration.js';
export type { Snapshot } from './snapshot.js';
