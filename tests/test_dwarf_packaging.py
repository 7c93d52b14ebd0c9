"""However a toolchain packages the DWARF of one program, its types come out the same."""

import shutil

import pytest
from harness import (
    CLANG, FORMATS, GCC, TESTDATA, check, compare, convert_every_way, facts, refusal, run, stats,
)

SOURCES = [TESTDATA / "library" / name for name in ("desk.c", "office.c", "shelf.c")]
COMPARED = "struct,union,member,enum,enumerator,typedef,forward,func,params,var"
EXPECTED = """
    struct book size 64
    member book.shelf at 64 type ptr struct shelf
    member book.renewals at 257 bits 5
    member book.isbn at 320 type [2] [7] char
    enumerator condition.CONDITION_LOST -1
    enumerator condition.CONDITION_NEW 200
    struct shelf size 16
    struct cursor size 16
    struct cursor size 8
    struct note size 16
    struct note size 24
    absent forward struct shelf
    func count_books type fn(ptr const struct shelf) -> count_t
    func complain type fn(ptr const char, ...) -> void
    func lend type fn(ptr struct book, date_t) -> int
    func desk_line type fn(ptr const struct cursor) -> int
    absent func chain_length
    var main_shelf type struct shelf
    var place type struct cursor
    var returned type [4] struct book
"""


def link(directory, cc, *flags, name="library.so"):
    """Compile each source on its own, so that .dwo files have their usual names."""
    directory.mkdir(exist_ok=True)
    options = ["-g", "-O2", "-fPIC", *flags]
    run(cc, *options, "-c", *SOURCES, cwd=directory)
    if cc == CLANG:
        options.append("-fuse-ld=lld")
    objects = [f"{source.stem}.o" for source in SOURCES]
    run(cc, *options, "-shared", "-nostdlib", *objects, "-o", name, cwd=directory)
    return directory / name


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    libraries = {cc: link(tmp_path_factory.mktemp("plain"), cc) for cc in (GCC, CLANG)}
    return {cc: convert_every_way(library) for cc, library in libraries.items()}


def assert_like_plain(converted, plain):
    for format in FORMATS:
        check(converted, format, EXPECTED)
        compare(facts(converted, format, only=COMPARED), facts(plain, format, only=COMPARED))
        assert stats(converted, format)["struct"] == stats(plain, format)["struct"]


@pytest.mark.parametrize("cc, flags", [
    (GCC, "-gdwarf-2 -gstrict-dwarf"),
    (GCC, "-gdwarf-4 -gdwarf64"),
    (GCC, "-fno-merge-debug-strings"),
    (GCC, "-gdwarf-4 -fdebug-types-section"),
    (GCC, "-gdwarf-5 -fdebug-types-section"),
    (GCC, "-gdwarf-4 -gsplit-dwarf -fdebug-types-section"),
    (GCC, "-gdwarf-5 -gsplit-dwarf -fdebug-types-section"),
    (GCC, "-flto"),
    (GCC, "-flto -flto-partition=1to1 -gdwarf-4"),
    (CLANG, "-gdwarf-2"),
    (CLANG, "-gdwarf64 -ffunction-sections"),
    (CLANG, "-gdwarf-4 -gsplit-dwarf"),
    (CLANG, "-gdwarf-5 -gsplit-dwarf -fsplit-dwarf-inlining"),
    (CLANG, "-gdwarf-5 -gsplit-dwarf=single"),
    (CLANG, "-flto=full"),
    (CLANG, "-flto=thin"),
])
def test_compiler_flags(tmp_path, plain, cc, flags):
    assert_like_plain(convert_every_way(link(tmp_path, cc, *flags.split())), plain[cc])


@pytest.mark.parametrize("cc, flags, packager", [
    (GCC, "-gdwarf-4 -fdebug-types-section", "dwp"),
    (GCC, "-gdwarf-4 -g3", "dwp"),
    (CLANG, "-gdwarf-4", "llvm-dwp-22"),
    (CLANG, "-gdwarf-5", "llvm-dwp-22"),
    (CLANG, "-gdwarf-5 -fdebug-types-section -fdebug-macro", "llvm-dwp-22"),
])
def test_split_dwarf_package(tmp_path, plain, cc, flags, packager):
    library = link(tmp_path, cc, "-gsplit-dwarf", *flags.split())
    run(packager, "-e", library, "-o", f"{library}.dwp", cwd=tmp_path)
    for dwo in tmp_path.glob("*.dwo"):
        dwo.unlink()
    assert_like_plain(convert_every_way(library), plain[cc])


@pytest.mark.parametrize("version, reader", [("-gdwarf-4", "libdwarf"), ("-gdwarf-5", "native")])
def test_clang_modules(tmp_path, version, reader):
    (tmp_path / "module.modulemap").write_text('module pair { header "pair.h" }')
    (tmp_path / "pair.h").write_text("struct pair { int a, b; };")
    (tmp_path / "use.c").write_text('#include "pair.h"\nstruct pair pair;')
    run(CLANG, version, "-fmodules", "-gmodules", "-fmodules-cache-path=cache", "-c", "use.c",
        cwd=tmp_path)
    converted = convert_every_way(tmp_path / "use.o", reader)
    check(converted, "btf", "struct pair size 8\nvar pair type struct pair")


def test_gcc_lto_objects(tmp_path):
    """A partial link leaves references into sections that only a later link reads."""
    link(tmp_path, GCC, "-flto", "-ffat-lto-objects")
    check(convert_every_way(tmp_path / "shelf.o"), "btf", "var main_shelf type struct shelf")
    partial = (GCC, "-g", "-flto", "-r", "desk.o", "shelf.o")
    run(*partial, "-ffat-lto-objects", "-o", "fat.o", cwd=tmp_path)
    assert "-flinker-output=nolto-rel" in refusal(tmp_path / "fat.o")
    run(*partial, "-flinker-output=nolto-rel", "-o", "plain.o", cwd=tmp_path)
    check(convert_every_way(tmp_path / "plain.o"), "btf", "var main_shelf type struct shelf")


def test_dwo_files_are_found_beside_a_moved_file(tmp_path, plain):
    link(tmp_path / "built", GCC, "-gsplit-dwarf")
    (tmp_path / "built").rename(tmp_path / "moved")
    assert_like_plain(convert_every_way(tmp_path / "moved" / "library.so"), plain[GCC])


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_missing_and_stale_dwo_files_are_refused(tmp_path, version):
    library = link(tmp_path, GCC, "-gsplit-dwarf", version)
    shutil.copy(tmp_path / "desk.dwo", tmp_path / "shelf.dwo")
    assert "shelf.dwo: it is from another compilation" in refusal(library)
    (tmp_path / "shelf.dwo").unlink()
    assert "split DWARF is missing: shelf.dwo" in refusal(library)


@pytest.mark.parametrize("options, reader", [((), "libdwarf"), (("--dwarf-5",), "native")])
def test_dwz_shared_file(tmp_path, plain, options, reader):
    library = link(tmp_path, GCC)
    shutil.copy(library, tmp_path / "twin.so")
    run("dwz", *options, "-m", "common.debug", "library.so", "twin.so", cwd=tmp_path)
    assert_like_plain(convert_every_way(library, reader), plain[GCC])
    (tmp_path / "common.debug").unlink()
    assert "common.debug" in refusal(library)


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_type_units_in_section_groups(tmp_path, version):
    link(tmp_path, GCC, version, "-fdebug-types-section")
    check(convert_every_way(tmp_path / "shelf.o"), "btf", """
        struct book size 64
        member shelf.first at 0 type ptr struct book
        var main_shelf type struct shelf
    """)


@pytest.mark.parametrize("cc, flag", [(GCC, "-g1"), (CLANG, "-gline-tables-only")])
def test_line_tables_give_no_prototypes(tmp_path, cc, flag):
    """Such units name functions, and each looks like `void f(void)`."""
    full = link(tmp_path, cc)
    run(cc, flag, "-O2", "-fPIC", "-c", SOURCES[0], cwd=tmp_path)
    run("ld", "-shared", *tmp_path.glob("*.o"), "-o", full)
    for format in FORMATS:
        check(convert_every_way(full), format, "struct shelf size 16\nabsent func lend")


METER = """
    namespace lab {
    struct Meter {
        long total;
        Meter(long start);
        long add(short step, const char *unit);
        int never_defined(double, Meter *);
        static int count;
        static int next() { static unsigned short serial = 7; return serial += count; }
    };
    }
"""
METER_USES = {
    "meter.cc": """
        lab::Meter::Meter(long start) : total(start) { count = next(); }
        long lab::Meter::add(short step, const char *unit) { return total += step * *unit; }
        int lab::Meter::count;
    """,
    "bench.cc": 'long measure(long start) { return lab::Meter(start).add(2, "m"); }',
    "probe.cc": 'long probe(lab::Meter *meter) { return meter->add(lab::Meter::next(), "s"); }',
}


@pytest.mark.parametrize("flags, dwz", [
    ("-flto", ""),
    ("-fno-lto", "library.so"),
    ("-fno-lto", "-m common.debug library.so twin.so"),
    ("-flto", "-m common.debug library.so twin.so"),
])
def test_declarations_that_lie_in_another_unit(tmp_path, flags, dwz):
    """Only there do a member function and a function's static variable have names and types."""
    (tmp_path / "meter.h").write_text(METER)
    for name, text in METER_USES.items():
        (tmp_path / name).write_text(f'#include "meter.h"\n{text}')
    run(GCC, "-g", flags, "-fPIC", "-shared", "-nostdlib", *METER_USES, "-o", "library.so",
        cwd=tmp_path)
    shutil.copy(tmp_path / "library.so", tmp_path / "twin.so")
    if dwz:
        run("dwz", *dwz.split(), cwd=tmp_path)
    this = "const ptr struct lab::Meter"
    check(convert_every_way(tmp_path / "library.so"), "ctf", f"""
        func _ZN3lab5Meter3addEsPKc type fn({this}, short, ptr const char) -> long
        func _ZN3lab5Meter4nextEv type fn() -> int
        var _ZN3lab5Meter5countE type int
        var _ZZN3lab5Meter4nextEvE6serial type unsigned short
    """)
