#!/bin/sh
# Usage: kernel.sh OUTDIR
# Makes the inputs of the kernel's cases, from $VMLINUX and the directory $MODULES.
set -eu
cd "$1"

# A link spares each case a large copy, so no case may write to it.
ln -s "$VMLINUX" vmlinux
dwarf2ctf --ctf-file vmlinux.ctf --btf-file vmlinux.btf vmlinux
objcopy -g --update-section .BTF=vmlinux.btf "$VMLINUX" base
dwarf2ctf --ctf --debug-file vmlinux base
mkdir modules
for name in fat tun nf_nat; do
	cp "$(find "$MODULES" -name "$name.ko")" modules
done
cp modules/tun.ko .
dwarf2ctf --strip-signature --replace-btf --parent base -o child.ko tun.ko
