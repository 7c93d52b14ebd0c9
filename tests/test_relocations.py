"""DWARF that a linker has yet to finish: relocations of every machine and form, parts, padding."""

import re
import struct

import pytest

from harness import (
    CLANG, FORMATS, GCC, TESTDATA, assert_refused, check, compile_c, convert_every_way, dwarf2ctf,
    facts, run, section,
)
from objects import assert_typed, elf_of, make_object, patch

CREL = "-Wa,--crel,--allow-experimental-crel"
# The aliases are not in the DWARF, so only a relocated address gives them their types.
DATA = """
    struct reading { char channel; int level; };
    short limit = 1;
    struct reading latest = { 2, 3 };
    static int samples[3] __attribute__((used)) = { 4 };
"""
ALIASES = """
    .globl other_latest, other_samples
    .equiv other_latest, latest
    .equiv other_samples, samples
"""
DATA_FACTS = """
    struct reading size 8
    member reading.level at 32 type int
    var latest type struct reading
    ctf: var other_latest type struct reading
    ctf: var other_samples type [3] int
"""


def portable_assembly(directory, bits):
    """gcc's output for DATA, in directives that mean the same to every GNU assembler."""
    text = compile_c(directory / "data.s", DATA, flags=("-S", f"-m{bits}")).read_text()
    for x86, portable in (("value", "2byte"), ("long", "4byte"), ("quad", "8byte")):
        text = text.replace(f"\t.{x86}\t", f"\t.{portable}\t")
    text = re.sub(r"\t\.(file|ident|align).*\n", "", text).replace("@", "%")
    text = re.sub(r'\.string\t"(.*)"', r'.ascii "\1\\0"', text)
    return re.sub(r"\t\.zero\t", "\t.skip\t", text) + ALIASES


@pytest.mark.parametrize("target, bits", [
    ("alpha-linux-gnu", 64), ("arc-linux-gnu", 32), ("avr", 32), ("hppa-linux-gnu", 32),
    ("hppa64-linux-gnu", 64), ("ia64-linux-gnu", 64), ("or1k-elf", 32), ("sh4-linux-gnu", 32),
    ("xtensa-lx106-elf", 32),
])
def test_gnu_assembler(target, bits, tmp_path):
    path = tmp_path / "data.o"
    run(f"{target}-as", "-o", path, input=portable_assembly(tmp_path, bits))
    dwarf2ctf(path)
    for format in FORMATS:
        check(path, format, DATA_FACTS)


@pytest.mark.parametrize("target", ["hexagon", "hexagon-linux-musl"])
def test_hexagon(target, tmp_path):
    """Without an operating system, small common symbols have section numbers of their own."""
    path = make_object(tmp_path / "unit.o", f"--target={target}", "-O1", "-fcommon", cc=CLANG)
    assert_typed(convert_every_way(path))


@pytest.mark.parametrize("target", ["avr", "msp430"])
def test_addresses_of_16_bits(target, tmp_path):
    source = """
        long first(long x) { return x; }
        char second(char x) { return x; }
        char other(char) __attribute__((alias("second")));
    """
    flags = ("-c", "-w", f"--target={target}", "-ffunction-sections")
    path = compile_c(tmp_path / "unit.o", source, cc=CLANG, flags=flags)
    check(convert_every_way(path), "ctf", "func other type fn(char) -> char")


@pytest.mark.parametrize("data", ["0x800100", "0x800000"], ids=["apart", "same-low-bits"])
def test_variables_of_a_linked_avr_program(tmp_path, data):
    """The linker puts RAM at 0x800000, and clang's DWARF has only the low 16 bits."""
    source = """
        char first = 1;
        long inner(void) { static long kept = 1; return ++kept; }
        __attribute__((section(".progmem.data"), used)) static const char pad = 1, table[4] = "a";
    """
    unit = compile_c(tmp_path / "unit.o", source, cc=CLANG, flags=("-c", "-w", "--target=avr"))
    (tmp_path / "script").write_text("SECTIONS { .text 0 : { *(.progmem.data) *(.text) }"
                                     f" .data {data} : {{ *(.data) }} }}")
    run("avr-ld", "-T", tmp_path / "script", unit, "-o", tmp_path / "program")
    check(convert_every_way(tmp_path / "program"), "ctf", """
        var inner.kept type long
        var table type [4] const char
    """)


def test_object_beyond_16_bit_addresses_is_refused(tmp_path):
    source = "char a[30000] = {1}, b[30000] = {1}, c[30000] = {1}, d = 1;"
    path = compile_c(tmp_path / "big.o", source, cc=CLANG, flags=("-c", "-w", "--target=avr"))
    assert_refused(path, "larger than the 64 KiB that its DWARF can address")


@pytest.mark.parametrize("flags", [
    "--target=i386-linux-gnu -gdwarf-4", "--target=powerpc64-linux-gnu", "--target=riscv64 -O1",
    "--target=armeb-linux-gnueabi", "-gdwarf64 -gz -ffunction-sections",
])
def test_compact_relocations_mean_what_plain_ones_do(flags, tmp_path):
    plain = make_object(tmp_path / "plain.o", *flags.split(), cc=CLANG)
    compact = make_object(tmp_path / "compact.o", *flags.split(), CREL, cc=CLANG)
    records = section(compact, ".crel.debug_info")
    dwarf2ctf(plain, compact)
    assert_typed(compact)
    assert section(compact, ".crel.debug_info") == records
    assert records
    for format in FORMATS:
        assert facts(compact, format) == facts(plain, format)


def patch_section_header(path, name, field_offset, layout, value):
    elf = elf_of(path)
    (table,) = struct.unpack_from("<Q", path.read_bytes(), 40)
    patch(path, table + 64 * elf.sections.index(elf.find(name)) + field_offset, layout, value)


def test_truncated_compact_relocations_are_refused(tmp_path):
    path = make_object(tmp_path / "unit.o", CREL, cc=CLANG)
    size = len(section(path, ".crel.debug_info"))
    for shorter in (size - 1, 1):
        patch_section_header(path, ".crel.debug_info", 32, "<Q", shorter)
        assert_refused(path, ".crel.debug_info: damaged")


@pytest.mark.parametrize("kind, flags", [(1, 0x40), (20, 0), (0x60000002, 0), (0x40000015, 0x40)])
def test_unknown_kind_of_relocations_is_refused(kind, flags, tmp_path):
    path = make_object(tmp_path / "unit.o")
    patch_section_header(path, ".rela.debug_info", 4, "<I", kind)
    patch_section_header(path, ".rela.debug_info", 8, "<Q", flags)
    assert_refused(path, f"debug_info: unknown kind of relocations, of section type {kind:#x}")


def make_large_object(directory):
    """Units with 150,000 relocations in all, whose names begin alike and part ways."""
    units = []
    for number, last in enumerate(("tail", "tail_end", "t" * 31, "t" * 32, "t" * 32 + "s")):
        members = "".join(f"int member_{i};" for i in range(3000))
        source = f"static struct wide {{ {members} long {last}; }} used __attribute__((used));"
        units.append(compile_c(directory / f"unit{number}.o", source))
    run("ld", "-r", "-o", directory / "large.o", *units * 10)
    return directory / "large.o"


@pytest.mark.threads
def test_large_object_has_the_types_that_the_linker_gives_it(tmp_path):
    path, linked = make_large_object(tmp_path), tmp_path / "linked.so"
    run("ld", "-shared", "-o", linked, path)
    dwarf2ctf(linked)
    ours, theirs = (facts(file, "btf", only="struct,member")
                    for file in (convert_every_way(path), linked))
    assert ours == theirs and len(ours) > 3000


def test_last_relocation_of_a_large_object_is_checked(tmp_path):
    path = make_large_object(tmp_path)
    records = elf_of(path).find(".rela.debug_info")
    patch(path, records.offset + records.size - 16, "<I", 200)
    assert_refused(path, "unknown x86-64 relocation type 200")


def grouped_assembly(directory, name, source):
    """gcc's output, with each debug section in a COMDAT group and labels of its own."""
    text = compile_c(directory / f"{name}.s", source, flags=("-S",)).read_text()
    text = re.sub(r"\t\.file.*\n", "", text).replace(".L", f".L{name}")
    return re.sub(r"\.section\t(\.debug_\w+),.*", rf'.section \1,"G",@progbits,{name},comdat', text)


@pytest.mark.parametrize("compression", ["none", "zlib", "zlib-gnu"])
def test_groups_with_their_own_abbreviations_and_strings(compression, tmp_path):
    path = tmp_path / "both.o"
    text = grouped_assembly(tmp_path, "one", "union either { long number; char *text; } either;")
    text += grouped_assembly(tmp_path, "two", DATA) + ALIASES
    run("as", f"--compress-debug-sections={compression}", "-o", path, input=text)
    assert len(re.findall(r" \.z?debug_abbrev", run("readelf", "-SW", path).stdout)) == 2
    expect = DATA_FACTS + "member either.text at 0 type ptr char\nvar either type union either"
    for format in FORMATS:
        check(convert_every_way(path), format, expect)


def test_reference_to_a_group_in_another_object_is_refused(tmp_path):
    text = (TESTDATA / "cases" / "comdat-debug-info" / "shape.s").read_text()
    path = tmp_path / "shape.o"
    run("as", "-o", path, input=text.replace("dw.point:", ""))
    assert_refused(path, "a reference leads outside the DWARF")


@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "aarch64_be-linux-gnu"])
@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_padding_between_units(target, version, tmp_path):
    """The zeros run into the unit's length, which starts with some of its own if big-endian."""
    def assemble(name, text):
        (tmp_path / name).write_text(text)
        run(CLANG, f"--target={target}", "-c", name, cwd=tmp_path)
        return f"{name[:-2]}.o"

    source = "static struct s { int a; } v; static __attribute__((used)) int f() { return v.a; }"
    flags = ("-c", f"--target={target}", version)
    unit = compile_c(tmp_path / "unit.o", source, cc=CLANG, flags=flags)
    pads = [assemble(f"pad{n}.s", f".section .debug_info\n.zero {n}") for n in (1, 2, 3, 7)]
    inputs = [word for pad in pads for word in (pad, unit)]
    run("ld.lld-22", "-shared", *inputs, pads[2], "-o", "padded.so", cwd=tmp_path)
    assert "converted 4 units" in dwarf2ctf(tmp_path / "padded.so").stdout
    check(tmp_path / "padded.so", "btf", "struct s size 4\nfunc f type fn() -> int")


@pytest.mark.parametrize("cc, flags, packager", [
    (GCC, "-gdwarf-5", None),
    (GCC, "-gdwarf-5 -fdebug-types-section", None),
    (GCC, "-gdwarf-4 -fdebug-types-section", "dwp"),
    (CLANG, "-gdwarf-4", None),
    (CLANG, "-gdwarf-5", "llvm-dwp-22"),
])
def test_split_file_named_directly(cc, flags, packager, tmp_path):
    sources = [TESTDATA / "library" / name for name in ("desk.c", "shelf.c")]
    run(cc, "-g", "-O2", "-gsplit-dwarf", *flags.split(), "-c", *sources, cwd=tmp_path)
    path = tmp_path / "shelf.dwo"
    expect = "struct book size 64\nmember shelf.first at 0 type ptr struct book\nabsent func"
    if packager:
        path = tmp_path / "both.dwp"
        run(packager, "desk.dwo", "shelf.dwo", "-o", path, cwd=tmp_path)
        expect += "\nstruct cursor size 8\nstruct cursor size 16"
    for format in FORMATS:
        check(convert_every_way(path), format, expect)
    assert "struct book {" in dwarf2ctf("show", path, "book").stdout
