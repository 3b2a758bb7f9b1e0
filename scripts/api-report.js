// Writes the declarations of each subpath of the built package into api/. With --check it writes nothing,
// and fails if api/ is stale.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { isIdentifier, isModuleDeclaration, isSourceFile } from 'typescript/ast/is';
import { API, ModuleKind, SymbolFlags } from 'typescript/sync';
import { root, subpaths } from './subpaths.js';

const compiler = new API({ cwd: root });
const program = compiler.createProgram(
  subpaths.map(({ types }) => types),
  { module: ModuleKind.NodeNext },
);
const { checker } = program.getProject();

const nameOf = (statement) => (statement.declarationList?.declarations[0] ?? statement).name.text;
const statementOf = (node) => (isSourceFile(node.parent) ? node : statementOf(node.parent));

/** The top-level statements of this package that declare a symbol. */
function statementsOf(symbol) {
  const target = symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  return target.declarations
    .filter(({ path }) => !path.includes('/node_modules/') && /\/dist\/\w+\/src\//.test(path))
    .map((handle) => handle.resolve())
    .filter((node) => !isSourceFile(node))
    .map(statementOf);
}

function statementsUsedBy(statement) {
  const names = [];
  const visit = (node) => void (isIdentifier(node) ? names.push(node) : node.forEachChild(visit));
  visit(statement);
  return checker.getSymbolAtLocation(names).filter(Boolean).flatMap(statementsOf);
}

function textOf(statement) {
  return statement
    .getText()
    .replace(/^ *\/\*\*.*?\*\/\r?\n/gms, '')
    .replace(/^(export )?(declare )?/, '')
    .replaceAll('\r\n', '\n');
}

function section(title, statements) {
  const sorted = [...statements].sort((a, b) => nameOf(a).localeCompare(nameOf(b), 'en'));
  return sorted.length > 0 ? `\n## ${title}\n\n\`\`\`ts\n${sorted.map(textOf).join('\n\n')}\n\`\`\`\n` : '';
}

const modules = subpaths.map(({ specifier, types }) => {
  const file = program.getSourceFile(types);
  if (!file) throw new Error(`${types} is missing. Run "npm run build".`);
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(file));
  const statements = new Set([
    ...exported.flatMap(statementsOf),
    ...file.statements.filter(isModuleDeclaration),
  ]);
  return { specifier, names: exported.map(({ name }) => name).sort(), statements };
});

// Each declaration is listed once: where it is exported, or else where it is first used.
const listed = new Set(modules.flatMap(({ statements }) => [...statements]));
const reports = new Map();
for (const { specifier, names, statements } of modules) {
  const reached = [...statements];
  for (const statement of reached) {
    for (const used of statementsUsedBy(statement)) {
      if (!listed.has(used)) reached.push(used);
      listed.add(used);
    }
  }
  reports.set(
    `${specifier.replaceAll('/', '-')}.md`,
    `# ${specifier}\n\nWritten by \`npm run api\`.\n\n${names.map((name) => `- \`${name}\`\n`).join('')}` +
      section('Exported', statements) +
      section('Not exported, but part of those signatures', reached.slice(statements.size)),
  );
}
compiler.close();

const folder = join(root, 'api');
if (parseArgs({ options: { check: { type: 'boolean' } } }).values.check) {
  const read = (file) => (existsSync(file) ? readFileSync(file, 'utf8').replaceAll('\r\n', '\n') : undefined);
  for (const name of new Set([...reports.keys(), ...readdirSync(folder)])) {
    if (read(join(folder, name)) === reports.get(name)) continue;
    console.error(`api/${name} is stale. Run "npm run api", and review the change.`);
    process.exitCode = 1;
  }
} else {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  for (const [name, report] of reports) writeFileSync(join(folder, name), report);
}
