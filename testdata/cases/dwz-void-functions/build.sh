#!/bin/sh
# dwz moves the declarations of C++ functions that take and return nothing into a partial unit that
# holds no type. They must keep their prototypes, as they do before dwz; this is not -g1.
# needs: g++ dwz binutils
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
g++ -g -O0 -shared -fPIC "$here/a.cc" "$here/b.cc" -o input
dwz input
readelf --debug-dump=info input | grep -q DW_TAG_partial_unit
