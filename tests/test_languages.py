"""C beside other languages: what C's types can say of them is kept, and the rest is counted."""

import pytest
from harness import (
    CLANG, FORMATS, GCC, TESTDATA, check, compile_c, dwarf2ctf, facts, refusal, run, stats,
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
    assert "unknown language 'klingon'" in refusal("--lang-exclude=c,klingon", c, status=2)
