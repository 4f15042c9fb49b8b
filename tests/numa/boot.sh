#!/usr/bin/env bash
# boot.sh SCRIPT PROGRAM... -- QEMU_OPTION...
# Runs a shell script in a guest without a network, with the programs on its PATH, and prints what
# the script prints. The kernel's own messages go to standard error.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root
mkdir -p "$root"/{bin,dev,proc,sys,tmp,libraries}
cp "$1" "$root/script"
shift

add_program() {
    local library
    cp "$1" "$root/bin/"
    for library in $(ldd "$1" 2>/dev/null | grep -o '/[^ ]*'); do
        case $library in
        */ld-linux*) cp --parents --dereference "$library" "$root" ;;
        *) cp --dereference "$library" "$root/libraries/" ;;
        esac
    done
}

add_program "$(command -v busybox)"
while [[ $1 != -- ]]; do
    add_program "$1"
    shift
done
shift

cat >"$root/init" <<'INIT'
#!/bin/busybox sh
export PATH=/bin LD_LIBRARY_PATH=/libraries
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t cgroup2 cgroup2 /sys/fs/cgroup
sh /script 2>&1 | cat >/dev/ttyS1 # Not a terminal, on which a run would show its progress.
poweroff -f
INIT
chmod +x "$root/init"
(cd "$root" && find . | cpio --quiet --create --format=newc) >"$scratch/initramfs"

kernel=$(printf '%s\n' /boot/vmlinuz-*-cloud-amd64 | sort --version-sort | tail -n 1)
timeout 600 qemu-system-x86_64 -accel tcg,thread=single -cpu qemu64,+popcnt \
    -nodefaults -display none -no-reboot \
    -kernel "$kernel" -initrd "$scratch/initramfs" -append 'console=ttyS0 quiet panic=-1' \
    -serial "file:$scratch/console" -serial "file:$scratch/output" "$@"
cat "$scratch/console" >&2
tr -d '\r' <"$scratch/output"
