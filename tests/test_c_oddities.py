"""Corners of C where the DWARF, taken at its word, gives a wrong type."""

from harness import FORMATS, GCC, check, compile_c, dwarf2ctf, stats

SHARED = ("-w", "-shared", "-fPIC", "-nostdlib")


def convert(directory, *sources, expect="", cc=GCC, flags=SHARED):
    """Check both formats; return the file and the summary."""
    path = compile_c(directory / "input", *sources, cc=cc, flags=flags)
    summary = dwarf2ctf("-v", path).stdout
    dwarf2ctf("verify", path)
    for format in FORMATS:
        stats(path, format)
        check(path, format, expect)
    return path, summary


def test_a_struct_of_variable_size_has_no_members(tmp_path):
    _, summary = convert(tmp_path, """
        struct nothing {};
        struct hollow { struct nothing nothing; int none[0]; } hollow;
        int fill(int n) { struct varying { int a; char b[n]; } it; return it.a; }
    """, expect="""
        absent member varying.
        member hollow.none at 0 type [0] int""")
    assert "struct varying" in summary


def test_the_other_byte_order_is_no_plain_integer(tmp_path):
    _, summary = convert(tmp_path, """
        struct __attribute__((scalar_storage_order("big-endian"))) header
        { unsigned short port; int length; } header;
    """, expect="""
        struct header size 8
        absent member header.length at 32 type int""")
    assert "byte_swapped" in summary
