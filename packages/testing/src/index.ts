export { legalPaths, type Path } from './legal-paths.js';
export { seed } from './seed.js';
export { type TestDatabase, type TestDatabaseOptions, testDatabase } from './test-database.js';
