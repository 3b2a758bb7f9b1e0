// Compiles the TypeScript examples of the manual against the built package, and follows its relative links.
// docs/contributing.md says what an example may import and take for granted.
import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { root } from './subpaths.js';

const fence = /^ *```(\w*).*\n([\s\S]*?)^ *```/gm;
const read = (page) =>
  readFileSync(join(root, page), 'utf8')
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n');
const lineAt = (text, index) => text.slice(0, index).split('\n').length;
const proseOf = (page) => read(page).replace(fence, (block) => block.replace(/.+/g, ''));

/** As GitHub makes them. */
function anchorsOf(page) {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)/gm)];
  return headings.map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function brokenLinks(page) {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, '');
  return [...prose.matchAll(/\]\((?![a-z]+:)([^)\s]+)/g)].flatMap(({ 1: link, index }) => {
    const [path, anchor] = decodeURI(link).split('#');
    const target = path ? join(dirname(page), path) : page;
    const found =
      existsSync(join(root, target)) &&
      (!anchor || !target.endsWith('.md') || anchorsOf(target).includes(anchor));
    return found ? [] : `${page}:${lineAt(prose, index)}: the link to ${link} leads nowhere.`;
  });
}

function examplesOf(page) {
  const text = read(page);
  return [...text.matchAll(fence)]
    .filter(([, language]) => ['ts', 'typescript'].includes(language))
    .map(({ 2: code, index }) => ({ page, code, line: lineAt(text, index) }));
}

function compile(examples, project) {
  const write = (path, text) => {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), text);
  };
  for (const { page, code, line } of examples) {
    const name = /^\/\/ ([\w.-]+\.m?ts)\b/.exec(code)?.[1];
    const isFree = name && !existsSync(join(project, page, name));
    // Blank lines keep the page's line numbers.
    write(join(page, isFree ? name : `${line}.ts`), '\n'.repeat(line) + code);
  }
  for (const page of new Set(examples.map(({ page }) => page))) {
    for (const [, link] of read(page).matchAll(/\]\(([./\w-]*examples\/[/\w.-]+)\.ts\)/g)) {
      const [name, source] = [join(page, `${basename(link)}.ts`), join(root, dirname(page), `${link}.js`)];
      if (!existsSync(join(project, name))) write(name, `export * from ${JSON.stringify(source)};`);
    }
  }
  for (const folder of ['test/docs', 'test/fixtures'])
    cpSync(join(root, folder), join(project, folder), { recursive: true });
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(root, join(project, 'node_modules/statewall'));
  symlinkSync(join(root, 'node_modules'), join(project, '../node_modules'));

  const include = ['test/docs', ...new Set(examples.map(({ page }) => page))];
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'nodenext',
    moduleDetection: 'force',
    lib: ['es2023'],
    types: ['node'],
    rootDirs: include,
  };
  write('package.json', JSON.stringify({ type: 'module' }));
  write(
    'tsconfig.json',
    JSON.stringify({ compilerOptions, include: include.map((folder) => `${folder}/*`) }),
  );
  const { status, stdout, stderr, error } = spawnSync(
    join(root, 'node_modules/.bin/tsc'),
    ['--pretty', 'false'],
    { cwd: project, encoding: 'utf8' },
  );
  if (error) throw error;
  return status === 0 ? [] : [(stdout + stderr).replace(/^(\S+\.md)\/\S+\((\d+),\d+\)/gm, '$1:$2')];
}

const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`),
  ...readdirSync(join(root, 'examples')).map((name) => `examples/${name}/README.md`),
].filter((page) => page.endsWith('.md') && existsSync(join(root, page)));
const examples = pages.flatMap(examplesOf);

const scratch = mkdtempSync(join(tmpdir(), 'statewall-docs-'));
process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
const problems = [...pages.flatMap(brokenLinks), ...compile(examples, join(scratch, 'project'))];
console.log(
  problems.join('\n') ||
    `${examples.length} examples compile, and the links of ${pages.length} pages resolve.`,
);
process.exitCode = problems.length > 0 ? 1 : 0;
