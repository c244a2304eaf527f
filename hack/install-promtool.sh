#!/usr/bin/env bash
# Unpacks promtool from the distribution's package to the path that is given. conda-forge's
# prometheus lacks it, and building it takes many minutes. It needs no root, and installs nothing.
set -euo pipefail

target=${1:?usage: install-promtool.sh PATH}
if ! command -v apt-get >/dev/null; then
  echo "Put promtool on your PATH: it comes with every release of Prometheus." >&2
  exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$(dirname "$target")"
unpack=$(dirname "$0")/unpack-debs.sh
# After Debian 12, it has a package of its own.
"$unpack" "$work" promtool 2>/dev/null || "$unpack" "$work" prometheus
install "$work/usr/bin/promtool" "$target"
