#!/bin/sh
# Usage: testdata.sh OUTDIR OLD
# Makes the inputs of the cases. OLD holds the sources of the build that is on the PATH.
set -eu
data=$(CDPATH='' cd "$(dirname "$0")/../../testdata" && pwd)
old=$2
cd "$1"

shared() {
	gcc -g -O1 -shared -fPIC -nostdlib "$@"
}

# damage FROM TO OFFSET: a copy with four bytes set.
damage() {
	cp "$1" "$2"
	printf '\377\377\377\177' | dd of="$2" bs=1 seek="$3" conv=notrunc status=none
}

# With DWARF alone.
for script in "$data"/cases/*/build.sh; do
	sh "$script" "case-$(basename "$(dirname "$script")")"
done
for unit in desk shelf office; do
	gcc -g -O1 -fPIC -c "$data/library/$unit.c"
done
shared -Wl,--build-id desk.o shelf.o office.o -o lib.so
shared -Dshort=long "$data/library/desk.c" "$data/library/shelf.c" -o changed.so
shared "$data/btf/kinds.c" -o src-btf.so
shared "$data/ctf/types.c" -o src-ctf.so
shared "$data/inspect/kinds.c" -o src-kinds.so
shared "$data/inspect/awkward.c" -o src-awkward.so
clang-22 -g -c "$data/btf/tags.c" -o src-tags.o
g++ -g -c "$data/languages/classes.cc" -o src-classes.o
echo 'char this_module[8] __attribute__((section(".gnu.linkonce.this_module")));' |
	gcc -g -c -include "$data/btf/module.c" -x c - -o mod.ko
xz -k mod.ko
gzip -k mod.ko
zstd -q mod.ko
(cat mod.ko && printf 'sign\0\0\2\0\0\0\0\0\0\0\0\4~Module signature appended~\n') >signed.ko
objcopy -g office.o nodwarf.o
ar rcs lib.a desk.o shelf.o nodwarf.o
ar rcsT thin.a desk.o
objcopy --only-keep-debug lib.so lib.debug
objcopy -g --add-gnu-debuglink=lib.debug lib.so stripped.so
mkdir -p tree/sub
cp lib.so stripped.so desk.o "$data/library/library.h" tree
cp mod.ko mod.ko.xz signed.ko tree/sub
ln -s lib.so tree/link.so

# With containers.
for file in src-*; do
	dwarf2ctf -o "has-${file#src-}" "$file"
done
dwarf2ctf -o both.so lib.so
dwarf2ctf -o both.a lib.a
dwarf2ctf -o both-changed.so changed.so
dwarf2ctf -o has-big-endian case-bitfields-big-endian/input
dwarf2ctf -o has-v3.so --ctf --ctf-version 3 --dynsym lib.so
dwarf2ctf -o has-btf-only.so --btf --vars none --flatten-arrays lib.so
dwarf2ctf --no-compress --ctf-file bare.ctf --btf-file bare.btf lib.so
objcopy -g both.so has-no-dwarf.so
for unit in desk shelf office; do
	dwarf2ctf-ctfconvert -l unit -o "$unit-ctf.o" "$unit.o"
done
cp has-btf.so parent.so
dwarf2ctf --ctf-file parent.ctf --btf-file parent.btf src-btf.so
dwarf2ctf --parent parent.so -o child.ko mod.ko
dwarf2ctf --parent parent.so --ctf-file child.ctf --btf-file child.btf mod.ko
dwarf2ctf --parent parent.so --btf --distill-base -o distilled.ko mod.ko
xz -k child.ko

# Damaged and wrong.
: >bad-empty
echo 'Neither an object nor a container.' >bad-text
head -c 2000 both.so >bad-short.so
head -c 100 child.ko.xz >bad-short.ko.xz
for format in btf ctf; do
	head -c 100 "bare.$format" >"bad-short.$format"
	for offset in 2 12 20 60 200; do
		damage "bare.$format" "bad-$offset.$format" "$offset"
	done
done
objcopy --update-section .BTF=bad-60.btf both.so bad-btf.so
objcopy --update-section .SUNW_ctf=bad-short.ctf both.so bad-ctf.so
objcopy --update-section .BTF=bare.ctf --update-section .SUNW_ctf=bare.btf both.so bad-swapped.so
objcopy --update-section .BTF=bare.btf --update-section .SUNW_ctf=bare.ctf both-changed.so \
	bad-stale.so
objcopy --update-section .BTF.base=bad-text distilled.ko bad-base.ko
objcopy --update-section .debug_abbrev=bad-text both.so bad-dwarf.so

# For symmeta, labels and fdpic.
echo 'int key = 1, spare; int main(void) { return 0; }' |
	gcc -g -c -fdata-sections -x c - -o plain.o
dwarf2ctf symmeta add -o meta1.o --table-version 1 plain.o key SMT_RETAIN 1
dwarf2ctf symmeta add -o meta2.o plain.o key SMT_RETAIN 1
dwarf2ctf symmeta add meta2.o main SMT_PRINTF_FMT '%d %s'
objcopy --add-symbol added=1 meta2.o meta-stale.o
gcc -g "$data/labels/host.c" "$data/labels/independent.c" -o labelled \
	'-Wl,--export-dynamic-symbol=custom_labels_*'
shared -mtls-dialect=gnu2 "$data/labels/independent.c" -o libcustomlabels-own.so
dwarf2ctf labelled

for unit in library loader other program; do
	arm-linux-gnueabi-gcc -g -mfdpic -Wa,--fdpic -O1 -fPIC -DWITH_LIBRARY -c \
		"$data/fdpic/$unit.c" -o "fdpic-$unit.o"
done
link='arm-linux-gnueabi-ld -b elf32-littlearm-fdpic --oformat elf32-littlearm-fdpic'
$link -shared -soname libscale.so fdpic-library.o -o libscale.so
$link -pie --no-dynamic-linker -T "$data/fdpic/rofixup.ld" fdpic-loader.o fdpic-other.o \
	fdpic-program.o libscale.so -o arm
dwarf2ctf libscale.so

# Clients of the library, built as they would have been against the old one.
for client in "$(find "$old" -path '*/examples/describe.c')" "$old/testdata/library/client.c"; do
	gcc -pthread -I"$old/include" "$client" "$PROGRAMS"/libdwarf2ctf.so.* \
		-o "$(basename "$client" .c)"
done
