#!/usr/bin/env bash
# Fails if "make generate" or "go mod tidy" would change a file. It generates in a
# copy of the tree, so it changes no source, and uncommitted work makes no difference.
set -euo pipefail
cd "$(dirname "$0")/.."

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

# Nothing is generated from these, and tests may be writing there.
for entry in *; do
  [[ $entry == bin || $entry == dist || $entry == test ]] || cp -Rp "$entry" "$copy"
done
ln -s "$PWD/bin" "$copy/bin"

# controller-gen removes nothing, so what it wrote for a deleted type would go unseen.
find "$copy/apis" -name 'zz_generated.deepcopy.go' -delete
find "$copy/config" -name '*.yaml' -exec grep -q 'controller-gen.kubebuilder.io/version' {} \; -delete
make -s -C "$copy" generate-code
# This needs the programs, which a build in the copy would write over, without their version.
make -s generate-reference REFERENCE="$copy/docs/reference"

status=0
for folder in apis charts config docs/reference; do
  if ! diff -ru "$folder" "$copy/$folder"; then
    echo "$folder/ is stale: run \"make generate\", and delete what it no longer writes" >&2
    status=1
  fi
done
for module in . hack/fluxapply hack/kind hack/release hack/tools; do
  if ! go -C "$module" mod tidy -diff; then
    echo "$module/go.mod or go.sum is stale: run \"go -C $module mod tidy\"" >&2
    status=1
  fi
done
exit "$status"
