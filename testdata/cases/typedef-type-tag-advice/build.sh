#!/bin/sh
# Later versions of clang also write btf_type_tag as a child of
# a typedef. Tags under pointers still mean the pointee, so no advice to read them otherwise is
# due. clang 22 gives the same DWARF when a typedef's declaration tag is renamed in the IR.
# needs: clang-22
set -eu
unset CDPATH
src=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: build.sh OUTDIR}"
cd "$1"

clang-22 -g -S -emit-llvm "$src/arena.c" -o unit.ll
grep -q '"btf_decl_tag"' unit.ll
sed -i 's/"btf_decl_tag"/"btf_type_tag"/' unit.ll
clang-22 -g -c unit.ll -o input
