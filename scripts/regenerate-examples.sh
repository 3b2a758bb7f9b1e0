#!/usr/bin/env bash
# Rewrites each example's migrations from nothing, after a change to the generator or to migrations/.
set -euo pipefail
cd "$(dirname "$0")/.."
npm run --silent build
for config in examples/*/statewall.config.ts; do
  rm -rf "$(dirname "$config")/migrations"
  node dist/cli/src/bin.js generate --config "$config"
done
