#!/usr/bin/env bash
# Builds a commit, and packs what the upgrade tests need of it as test/upgrade/<its version>.tgz.
# Run it once for each release, after `npm run dump` is committed. Needs GNU tar.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
commit=$(git rev-parse --verify "${1:?Usage: scripts/pack-release.sh <commit>}^{commit}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git archive "$commit" | tar -x -C "$scratch"
cd "$scratch"
fixture="test/upgrade/$(node -p "require('./package.json').version").tgz"
if [[ -e "$root/$fixture" ]]; then
  echo "$fixture exists, and a release stays as it is. Is the version of that commit raised?" >&2
  exit 1
fi

ln -s "$root/node_modules" node_modules
node_modules/.bin/tsc -b packages/{core,codegen,postgres,agents}
# The application that wrote the release's dump, as it was then.
node_modules/.bin/esbuild --loader=ts <test/dumps/refund.ts >refund.js
echo "$commit" >commit

# Without times and owners, so that the same build gives the same bytes.
find . -type f \( -path './dist/*.js' -o -path './migrations/*' -o -path './sql/*' \) -printf '%P\n' |
  cat - <(printf '%s\n' package.json refund.js commit) | LC_ALL=C sort |
  tar -c --files-from - --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=644 | gzip -9n >release.tgz
mv release.tgz "$root/$fixture"
echo "Wrote $fixture."
