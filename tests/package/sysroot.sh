#!/usr/bin/env bash
# sysroot.sh ARCHITECTURE FOLDER PACKAGE...
# Unpacks Debian's packages and their dependencies. apt gets a state of its own, so the machine's
# packages are untouched.
set -euo pipefail
architecture=$1
sysroot=$(realpath --canonicalize-missing "$2")
shift 2
[[ $(cat "$sysroot/packages" 2>/dev/null) != "$*" ]] || exit 0

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state"/{lists,archives}/partial "$sysroot"
touch "$state/status"
private_apt() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}
private_apt update
private_apt install --download-only --yes --no-install-recommends "$@"
for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$sysroot"; done

# An absolute link would lead to the machine's own libraries.
find "$sysroot" -type l -lname '/*' -print0 | while read -r -d '' link; do
    ln --symbolic --relative --force --no-target-directory "$sysroot$(readlink "$link")" "$link"
done
echo "$*" >"$sysroot/packages"
