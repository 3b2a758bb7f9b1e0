#!/usr/bin/env bash
# Installs Statewall outside the checkout, from a tarball and from the git URL of HEAD, and runs the
# README's opening example as written.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

first_block() {
  awk -v fence="\`\`\`$1" '$0 == fence { inside = 1; next } inside && /^```/ { exit } inside' "$repository/README.md"
}

check() {
  mkdir "$scratch/$1" && cd "$scratch/$1"
  echo '{ "private": true }' >package.json
  npm_config_allow_git=all npm install --no-audit --no-fund --loglevel=error "$2" kysely zod @electric-sql/pglite
  first_block ts >example.mjs
  node example.mjs >printed.txt
  first_block text | diff - printed.txt

  echo "import { defineConfig } from 'statewall'; export default defineConfig({ machines: [] });" >statewall.config.ts
  npx --no-install statewall generate
  echo "Installed from a $1, the README's example prints what the README says."
}

cd "$repository"
tarball=$(npm pack --silent --pack-destination "$scratch" | tail -n 1)
check tarball "$scratch/$tarball"
check git-url "git+file://$repository#$(git -C "$repository" rev-parse HEAD)"
