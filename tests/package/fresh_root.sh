#!/usr/bin/env bash
# fresh_root.sh [CTEST_FLAG...]
# The README's two commands must be all that a minimal Debian needs, and the package must name
# all that it needs in another. Run as root.
set -euo pipefail
cd "$(dirname "$0")/../.."

# shellcheck source=/dev/null
release=$(source /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016 # The field is apt's.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' "Codename: $release" | sed -n 1p)
if [[ ! $mirror ]]; then
    echo "fresh_root: apt knows no Debian mirror for $release; run apt-get update" >&2
    exit 1
fi

scratch=$(mktemp -d "${TMPDIR:-/var/tmp}/lull-root.XXXXXX")
trap 'rm -rf --one-file-system "$scratch"' EXIT

# What is mounted or started in these namespaces ends with the command.
isolated() { unshare --mount --pid --fork --kill-child "$@"; }

# inside ROOT COMMAND...
inside() {
    isolated --mount-proc="$scratch/$1/proc" chroot "$scratch/$1" \
        sh -c 'mount -t sysfs -o ro sysfs /sys && mount -t devpts devpts /dev/pts && "$@"' - \
        env --ignore-environment --chdir=/lull PATH=/usr/sbin:/usr/bin HOME=/root \
        DEBIAN_FRONTEND=noninteractive "${@:2}"
}

isolated debootstrap --variant=minbase "$release" "$scratch/user" "$mirror" >/dev/null
cp /etc/hosts "$scratch/user/etc/"
mkdir "$scratch/user/lull"
cp --archive "$scratch/user" "$scratch/developer"
git ls-files -z | tar --create --null --files-from=- |
    tar --extract --directory="$scratch/developer/lull"

inside developer ./dev demo
inside developer ./dev package

cp "$scratch"/developer/lull/build/*.deb tests/examples/embedding.c "$scratch/user/lull/"
# shellcheck disable=SC2016 # The inner shell expands it.
inside user sh -ec 'apt-get update -qq
    apt-get install -qq --yes --no-install-recommends ./*.deb >/dev/null
    lull run cache --size=2000 --warmup=0 --ops=20000
    apt-get install -qq --yes --no-install-recommends gcc >/dev/null
    cc embedding.c -llull -o host
    ./host
    apt-get purge -qq --yes lull >/dev/null
    apt-get install -qq --yes ./*.deb >/dev/null
    for program in ocamlopt coqc why3 frama-c js_of_ocaml; do lull run "$program"; done'

inside developer ./dev test release "$@"
