#!/usr/bin/env bash
# Lints the tarball. Then installs Statewall outside the checkout, from that tarball and from the git URL of
# HEAD, checks each subpath, and runs the README's opening example as written.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

first_block() {
  awk -v fence="\`\`\`$1" '$0 == fence { inside = 1; next } inside && /^```/ { exit } inside' "$repository/README.md"
}

install() {
  npm_config_allow_git=all npm install --prefer-offline --no-audit --no-fund --loglevel=error "$@"
}

check() {
  mkdir "$scratch/$1" && cd "$scratch/$1"
  echo '{ "private": true }' >package.json
  install "$2" kysely zod
  node "$repository/scripts/check-subpaths.js"

  install @electric-sql/pglite
  first_block ts >example.mjs
  node example.mjs >printed.txt
  first_block text | diff - printed.txt

  echo "import { defineConfig } from 'statewall'; export default defineConfig({ machines: [] });" >statewall.config.ts
  npx --no-install statewall generate
  echo "Installed from a $1, each subpath works and the README's example prints what the README says."
}

cd "$repository"
tarball=$(npm pack --silent --pack-destination "$scratch" | tail -n 1)
npx --no-install publint run --strict "$scratch/$tarball"
# CommonJS loads the package through require(esm), which Node has since 20.19.
npx --no-install attw --profile node16 --ignore-rules cjs-resolves-to-esm --format table-flipped "$scratch/$tarball"
check tarball "$scratch/$tarball"
check git-url "git+file://$repository#$(git -C "$repository" rev-parse HEAD)"
