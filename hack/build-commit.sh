#!/usr/bin/env bash
# Builds the programs of an earlier commit into a folder, laid out as make build lays out bin/.
set -euo pipefail
commit=$1
mkdir -p "$2"
out=$(cd "$2" && pwd)
cd "$(dirname "$0")/.."

# A shallow clone lacks the commit.
if ! git cat-file -e "$commit^{commit}" 2>/dev/null && ! git fetch --quiet --no-tags origin "$commit"; then
  echo "The upgrade test needs commit $commit, which this checkout lacks. Use a clone with its history: git fetch --unshallow" >&2
  exit 1
fi

source=$(mktemp -d)
trap 'rm -rf "$source"' EXIT
git archive "$commit" | tar -x -C "$source"
go -C "$source" build -buildvcs=false -o "$out/" ./cmd/...
go -C "$source" build -buildvcs=false -o "$out/plugins/" ./plugins/...
