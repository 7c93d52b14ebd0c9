#!/bin/sh
# .debug_info ends in zero bytes that are too few for a unit's length, as when a linker
# script aligns the end of the section.
# needs: gcc binutils
set -eu
unset CDPATH
src=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: build.sh OUTDIR}"
cd "$1"

gcc -gdwarf-4 -fPIC -c "$src/clock.c" -o clock.o
as --64 "$src/pad.s" -o pad.o
ld -shared clock.o pad.o -o input
