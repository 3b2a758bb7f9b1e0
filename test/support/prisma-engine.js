#!/usr/bin/env node
// Prisma's command line starts a native schema engine, which no npm package holds. This program stands in for
// it, and passes each request to Prisma's WebAssembly build of the same engine.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  options: { datasource: { type: 'string' }, datamodels: { type: 'string', multiple: true } },
  strict: false,
});
// `cli can-connect-to-database`: the test has made the database.
if (positionals[0] === 'cli') process.exit(0);

const { PrismaPg } = await import('@prisma/adapter-pg');
const { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } = await import('@prisma/driver-adapter-utils');
const bindings = await import('@prisma/schema-engine-wasm/schema_engine_bg');
const wasm = new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm'));
const { instance } = await WebAssembly.instantiate(readFileSync(wasm), { './schema_engine_bg.js': bindings });
globalThis.PRISMA_WASM_PANIC_REGISTRY = {
  set_message: (message) => console.error(JSON.stringify({ level: 'ERROR', fields: { message } })),
};
bindings.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start();

const types = { char: 18, text: 25, nameArray: 1003, textArray: 1009 };

async function connect(connectionString, firstScript = '') {
  const adapter = await new PrismaPg({ connectionString, max: 1 }, { schema: 'public' }).connect();
  // The adapter would cut a script at each semicolon, also inside a DO block.
  adapter.executeScript = async (script) => void (await adapter.underlyingDriver().query(script));
  // It also refuses two types of the catalog, "char" and name[].
  adapter.queryRaw = async (query) => {
    const { fields, rows } = await adapter.performIO(query);
    const known = { [types.char]: types.text, [types.nameArray]: types.textArray };
    const performIO = () => ({
      rows,
      fields: fields.map(({ name, dataTypeID }) => ({ name, dataTypeID: known[dataTypeID] ?? dataTypeID })),
    });
    const result = await Object.getPrototypeOf(adapter).queryRaw.call({ performIO }, query);
    for (const [index, { dataTypeID }] of fields.entries())
      if (dataTypeID === types.char) result.columnTypes[index] = ColumnTypeEnum.Character;
    return result;
  };
  await adapter.executeScript(firstScript);
  return adapter;
}

const { url, shadowDatabaseUrl } = JSON.parse(values.datasource);
const files = values.datamodels.map((path) => ({ path, content: readFileSync(path, 'utf8') }));
const engine = await bindings.SchemaEngine.new(
  { datamodels: files.map(({ path, content }) => [path, content]) },
  () => {},
  bindMigrationAwareSqlAdapterFactory({
    provider: 'postgres',
    adapterName: '@prisma/adapter-pg',
    connect: () => connect(url),
    // This build leaves it to the adapter to empty the shadow database.
    connectToShadowDb: () => connect(shadowDatabaseUrl, 'drop schema public cascade; create schema public'),
  }),
);

// This build learns the schema's preview features only from a diff against its database.
await engine.diff({
  from: { tag: 'schemaDatasource', files, configDir: '.' },
  to: { tag: 'empty' },
  script: true,
  exitCode: null,
  filters: { externalTables: [], externalEnums: [] },
});

let applied = false;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  // This build replays migrations in the shadow database only for a diagnosis, and keeps the result.
  if (method === 'evaluateDataLoss' && applied) await engine.devDiagnostic(params);
  const answer = await engine[method](params).then(
    (result) => ({ result: result ?? null }),
    (error) => ({ error: { data: { message: error.message, error_code: error.code } } }),
  );
  applied ||= answer.result?.appliedMigrationNames?.length > 0;
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
process.exit(0);
