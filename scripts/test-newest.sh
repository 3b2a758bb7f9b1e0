#!/usr/bin/env bash
# Builds and tests a copy of the working tree on Node 24 and Postgres 18, with the newest release of each
# peer that package.json admits. Arguments go to Vitest. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
command -v micromamba >/dev/null || {
  echo 'This needs micromamba, which fetches Node and Postgres: see docs/contributing.md.' >&2
  exit 2
}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod a+rx "$scratch" # Under root, the tests run Postgres as nobody.

micromamba create --yes --quiet --prefix "$scratch/programs" --override-channels --channel conda-forge nodejs=24 postgresql=18
export PATH="$scratch/programs/bin:$PATH"
export NODE_COMPILE_CACHE="$scratch/compiled"
unset DATABASE_URL

# Without the caches in node_modules, which another run may be writing.
mkdir "$scratch/statewall"
{ git ls-files -z --cached --others --exclude-standard; printf '%s\0' node_modules/{*,.bin,.package-lock.json}; } |
  tar -c --ignore-failed-read --null --files-from - | tar -x -C "$scratch/statewall"
cd "$scratch/statewall"

# The last alternative of each range is its newest major.
mapfile -t peers < <(node -p "Object.entries(require('./package.json').peerDependencies)
  .map(([name, range]) => name + '@' + range.split(' || ').at(-1)).join('\n')")
npm install --save-dev --ignore-scripts --no-audit --no-fund --loglevel=error "${peers[@]}" @types/node@24

echo "Node $(node --version), $(postgres --version)"
npm ls --depth=0 "${peers[@]%@*}"
npm test -- "$@"
