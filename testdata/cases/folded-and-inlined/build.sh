#!/bin/sh
# gcc folds a static function into an equal one, inlines it into a caller, and still gives it code and a
# symbol of its own, since its address is taken. Its DWARF is only an abstract instance. The symbol has the
# source's prototype, and pahole writes it. Linux's hung_up_tty_compat_ioctl has this shape.
# needs: gcc
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"; out=$(cd "$1" && pwd)
gcc -g -O2 -c "$here/ops.c" -o "$out/input"
nm "$out/input" | grep -q " t compat$"
