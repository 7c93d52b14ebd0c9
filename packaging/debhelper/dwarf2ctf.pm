# The dh add-on. CTF is written after the strip, which changes the symbol table that indexes it.
use strict;
use warnings;

# Before compat 12 the sequence has no dh_dwz.
insert_before('dh_dwz', 'dh_dwarf2ctf_save') or insert_before('dh_strip', 'dh_dwarf2ctf_save');
insert_after('dh_strip', 'dh_dwarf2ctf');

1;
