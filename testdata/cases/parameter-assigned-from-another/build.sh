#!/bin/sh
# A static function assigns one parameter to another. A late entry in the first one's location list is then
# the entry value of the second's register, though the entry at the function's first address names the right
# register. The function is no clone and keeps to the ABI. Linux's tcp_ack_update_rtt has this shape.
# needs: gcc
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"; out=$(cd "$1" && pwd)
gcc -g -O2 -c "$here/settle.c" -o "$out/input"
[ "$(readelf --debug-dump=loc "$out/input" | grep -c "entry_value: (DW_OP_reg1 (rdx))")" -ge 2 ]
