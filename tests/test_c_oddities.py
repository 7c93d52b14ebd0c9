"""Corners of C where the DWARF, taken at its word, gives a wrong type."""

import pytest
from harness import CLANG, FORMATS, GCC, SHARED, check, compile_c, dwarf2ctf, load, stats


def convert(directory, *sources, expect="", cc=GCC):
    """Check both formats; return the file and the summary."""
    path = compile_c(directory / "input", *sources, cc=cc, flags=("-w", *SHARED))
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


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_an_array_that_is_completed_later(tmp_path, cc):
    convert(tmp_path, """
        static int late[];
        int *use(void) { return late; }
        static int late[] = { 1, 2, 3 };
        char tentative[], none[0];
        struct text { int length; char letters[]; } text = { 5, "hello" };
    """, cc=cc, expect="""
        var late type [3] int
        var tentative type [1] char
        var none type [0] char
        var text type struct text""")


def test_a_vtable_is_no_pointer(tmp_path):
    (tmp_path / "shape.cc").write_text("struct Shape { virtual void f(); }; void Shape::f() {}")
    convert(tmp_path, tmp_path / "shape.cc", cc=CLANG, expect="absent var _ZTV")


OPAQUE = "struct state *handle;"
LOCAL = "int count(void) { struct state { struct state *next; } it = { 0 }; return !it.next; }"
OTHER_LOCAL = "int other(void) { struct state { short a; } it = { 0 }; return it.a; }"
REAL = "struct state { char bytes[40]; } real;"


@pytest.mark.parametrize("sources, size", [
    ([OPAQUE + LOCAL], None),
    ([LOCAL, OPAQUE], None),
    ([OPAQUE + LOCAL + OTHER_LOCAL], None),
    ([OPAQUE + LOCAL, REAL], 40),
], ids=["one unit", "two units", "two functions", "defined elsewhere"])
def test_a_forward_never_means_a_struct_inside_a_function(tmp_path, sources, size):
    path, _ = convert(tmp_path, *sources, expect="struct state size 8")
    btf, ctf = load(path, "btf"), load(path, "ctf")
    pointers = [(btf, next(t.ref for t in btf.types.values() if t.name == "handle")),
                (ctf, dict(ctf.symbols)["handle"])]
    for container, pointer in pointers:
        target = container.types[container.types[pointer].ref]
        assert (target.kind, target.size) == (("struct", size) if size else ("fwd", 0))
