"""C beside other languages: what C's types can say of them is kept, and the rest is counted."""

import pytest
from harness import (
    CLANG, FORMATS, GCC, SHARED, TESTDATA, check, compile_c, convert_every_way, dwarf2ctf, facts,
    load, refusal, run, stats,
)

LANGUAGES = TESTDATA / "languages"


def convert(path, *options):
    converted = path.with_name("converted")
    summary = dwarf2ctf("-v", *options, "-o", converted, path)
    for format in FORMATS:
        stats(converted, format)
    dwarf2ctf("verify", converted)
    return converted, summary.stdout + summary.stderr


@pytest.mark.parametrize("compiler", [
    "g++", "g++ -gdwarf-3", "g++ -fdebug-types-section",
    "clang++-22 -fstandalone-debug", "clang++-22 -fstandalone-debug -fdebug-types-section",
])
def test_classes(tmp_path, compiler):
    program = tmp_path / "classes"
    run(*compiler.split(), "-g", "-w", LANGUAGES / "classes.cc", "-o", program)
    converted, summary = convert(program)
    check(converted, "ctf", run(program).stdout + """
        member Crate._base at 0 type struct Named
        absent member Named.instances
        struct left::Item size 1
        member right::Item.part at 64 type ptr struct right::Item::Part
        struct right::Item::Part size 2
        enumerator Crate::Side.top 200
        var _ZN5Named9instancesE type int
        func crate_count type fn(ptr const struct Crate) -> int
        func _Z8first_ofIJcdEEiiDpT_ type fn(int, char, double) -> int
    """)
    assert "Shared" in summary, "a virtual base has no place, which must be said"


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_long_qualified_names_are_whole(tmp_path, cc):
    """The scan holds them in parts, and spells one out early for a class defined outside it."""
    space = "space" * 16
    source = tmp_path / "long.cc"
    text = f"""namespace {space} {{ struct Outer {{ struct Inner; Inner *inner; }}; }}
               struct {space}::Outer::Inner {{ typedef short Count; Count count; }};
               __attribute__((used)) static {space}::Outer outer;
               __attribute__((used)) static {space}::Outer::Inner inner;"""
    source.write_text(text)
    library = compile_c(tmp_path / "long.so", source, source, cc=cc, flags=SHARED)
    check(convert(library)[0], "ctf", f"""
        member {space}::Outer.inner at 0 type ptr struct {space}::Outer::Inner
        struct {space}::Outer::Inner size 2
        member {space}::Outer::Inner.count at 0 type {space}::Outer::Inner::Count
    """)


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_both_readers_agree_on_the_standard_library(tmp_path, cc):
    """libdwarf takes no fast path. The second unit finds its names already put together."""
    source = tmp_path / "table.cc"
    source.write_text("""
        #include <map>
        #include <memory>
        __attribute__((used)) static std::unique_ptr<int> take(std::map<int, int> table, int key)
        { return std::make_unique<int>(table[key]); }
    """)
    unit = compile_c(tmp_path / "table.o", source, cc=cc, flags=("-c", "-O1", "-fPIC"))
    library = tmp_path / "lib.so"
    run(cc, *SHARED, unit, unit, "-o", library)
    check(convert_every_way(library), "ctf", "member std::_Rb_tree_node_base._M_color at 0 "
          "type enum std::_Rb_tree_color")


def test_rust(tmp_path):
    program = tmp_path / "records"
    run("rustc", "-g", "-Awarnings", "-Cprefer-dynamic", "-Crpath", LANGUAGES / "records.rs",
        "-o", program)
    converted, _ = convert(program)
    check(converted, "ctf", run(program).stdout + """
        member records::Header.length at 32 type u32
        func header_length type fn(ptr struct records::Header, ptr struct records::Shuffled) -> u32
    """)


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_excluded_languages(tmp_path, cc):
    c = compile_c(tmp_path / "c.o", "struct plain { int a; } plain;", cc=cc)
    run(cc, "-g", "-w", "-c", LANGUAGES / "classes.cc", "-o", tmp_path / "classes.o")
    run("ld", "-r", c, tmp_path / "classes.o", "-o", tmp_path / "both.o")
    for excluded, kept, dropped in (("rust,c++", "plain", "Counted"), ("c", "Counted", "plain")):
        dwarf2ctf("--lang-exclude", excluded, "-o", tmp_path / "out.o", tmp_path / "both.o")
        structs = facts(tmp_path / "out.o", "btf", only="struct")
        assert f"struct {kept} size 4" in structs and f"struct {dropped} size 4" not in structs
    for option, name in (("--lang", "plain"), ("--lang-exclude", "Counted")):
        assert name in dwarf2ctf("show", "--dwarf", option, "c", tmp_path / "both.o", name).stdout
    assert "unknown language 'klingon'" in refusal("--lang-exclude=c,klingon", c, status=2)


@pytest.mark.parametrize("shared", [False, True], ids=["plain", "dwz"])
def test_fortran(tmp_path, shared):
    """Columns come first, arrays count from 1, and arguments go by reference."""
    for name in ("one", "two"):
        run("gfortran", "-g", "-shared", "-fPIC", LANGUAGES / "grids.f90", "-o", name, cwd=tmp_path)
    if shared:
        run("dwz", "-m", "common", "one", "two", cwd=tmp_path)
    converted, summary = convert(tmp_path / "one")
    check(converted, "ctf", """
        member grids::grid.cells at 0 type [3] [2] integer(kind=4)
        member grids::grid.heap at 192 type struct array_descriptor
        member grids::grid.shifted at 704 type [6] integer(kind=4)
        var __grids_MOD_table type [6] [5] [4] integer(kind=4)
        var __grids_MOD_line type [7] integer(kind=4)
        absent func __grids_MOD_bump
    """)
    assert "array_descriptor" in summary


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_a_declared_enum_keeps_its_size(tmp_path, cc):
    source = "enum class Code : short; struct Reply { Code code; char more; } reply;"
    (tmp_path / "reply.cc").write_text(source)
    path = compile_c(tmp_path / "reply.o", tmp_path / "reply.cc", cc=cc)
    converted, _ = convert(path)
    for format in FORMATS:
        types = load(converted, format).types
        code = next(t for t in types.values() if t.name == "Code")
        assert (code.size or types[code.ref].size) == 2
