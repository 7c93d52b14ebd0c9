#!/bin/sh
# A C++ unit whose functions all take and return nothing has no type and no
# DW_AT_prototyped, though it is compiled with full -g.
# needs: g++
set -eu
unset CDPATH
src=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: build.sh OUTDIR}"
cd "$1"

g++ -g -c "$src/hooks.cc" -o input
