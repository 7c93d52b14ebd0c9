#!/bin/sh
# How the files in stored/ were made, with version 0.1.0 on the PATH. Never make them again: a
# later version adds files of its own.
# needs: clang-22 gcc
set -eu
unset CDPATH
src=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: store.sh OUTDIR}"
cd "$1"

for unit in parent child; do
	clang-22 -g -ffile-prefix-map="$src"=. -fdebug-compilation-dir=. -fdata-sections -c \
		"$src/$unit.c" -o "$unit.o"
done

dwarf2ctf --ctf --ctf-version 3 -o parent-v3.o parent.o
dwarf2ctf --no-compress --ctf-file parent.ctf --btf-file parent.btf parent.o
dwarf2ctf symmeta add -o meta-v1.o --table-version 1 parent.o first_device SMT_RETAIN 1
dwarf2ctf symmeta add -o meta-v2.o --table-version 2 parent.o first_device SMT_RETAIN 1
for file in meta-v1.o meta-v2.o; do
	dwarf2ctf symmeta add "$file" journal SMT_LOCATION 0x20000000
	dwarf2ctf symmeta add "$file" attach SMT_PRINTF_FMT '%d of %s'
done

# In place, so it ends with a marked tail.
dwarf2ctf parent.o

dwarf2ctf --ctf --parent parent-v3.o -o child-v3.o child.o
dwarf2ctf --btf --parent parent.o --distill-base -o distilled.o child.o
dwarf2ctf --parent parent.o child.o

# Killed after it wrote a second tail, and before it switched to that.
gcc -shared -fPIC "$src/../objects/faults.c" -o faults.so
cp parent.o interrupted.o
LD_PRELOAD=./faults.so FAULT=kill FAULT_STEP=2 dwarf2ctf --no-compress interrupted.o || true
rm faults.so
test "$(wc -c <interrupted.o)" -gt "$(wc -c <parent.o)"
cmp -n 64 interrupted.o parent.o
