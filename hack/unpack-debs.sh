#!/usr/bin/env bash
# Unpacks packages of the distribution into a folder. It needs no root, and installs nothing, so no service starts.
set -euo pipefail

target=${1:?usage: unpack-debs.sh FOLDER PACKAGE...}
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$target"
apt=(-qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
apt-get "${apt[@]}" update
(cd "$work" && apt-get "${apt[@]}" download "$@")
for package in "$work"/*.deb; do
  dpkg-deb --extract "$package" "$target"
done
