"""The table of symbol meta-information: add, remove, dump, check and the installed header."""

import hashlib
import re
import shutil
import struct

import pytest
from abi_files import ARM, INCLUDE, broken_rules, change_section, dumped, stored, symbols_of
from harness import CLANG, GCC, compile_c, dwarf2ctf, refusal, run, section
from objects import elf_of, patch

SOURCE = """
    int key = 1;
    static int hidden __attribute__((used));
    __thread int per_thread;
    extern int elsewhere;
    int report(void) { return elsewhere; }
    __asm__(".data; .type unique, %gnu_unique_object; unique: .long 0; .text");
"""


def symmeta(*arguments, **options):
    return dwarf2ctf("symmeta", *arguments, **options)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    directory = tmp_path_factory.mktemp("symmeta")
    plain, filled = compile_c(directory / "plain.o", SOURCE), directory / "filled.o"
    symmeta("add", "-o", filled, plain, "key", "SMT_RETAIN", "1")
    symmeta("add", filled, "report", "SMT_PRINTF_FMT", "%d%s")
    return directory


@pytest.fixture
def plain(originals, tmp_path):
    return shutil.copy(originals / "plain.o", tmp_path)


@pytest.fixture
def filled(originals, tmp_path):
    return shutil.copy(originals / "filled.o", tmp_path)


@pytest.mark.parametrize("target, version", [
    ("x86_64-linux-gnu", 2), ("x86_64-linux-gnu", 1), ("i386-linux-gnu", 2),
    ("powerpc-linux-gnu", 1), ("s390x-linux-gnu", 2),
])
def test_layout_in_each_class_and_byte_order(tmp_path, target, version):
    path = compile_c(tmp_path / "a.o", SOURCE, cc=CLANG, flags=("-c", f"--target={target}"))
    options = ("--table-version", "1") if version == 1 else ()
    symmeta("add", *options, path, "key", "SMT_LOCATION", "0xfffffff0")
    symmeta("add", path, "hidden", "noinit", "1")
    symmeta("add", path, "report", "SMT_PRINTF_FMT", "%d / %d = %f\n")
    symmeta("add", path, "per_thread", "0xe1", "77")
    index = {name: symbols[0].index for name, symbols in symbols_of(path).items()}
    assert stored(path) == (version, [
        (index["key"], 2, 0xFFFFFFF0), (index["hidden"], 3, 1),
        (index["report"], 4, "%d%f"), (index["per_thread"], 0xE1, 77)])
    assert dumped(path) == [("key", "SMT_LOCATION", 0xFFFFFFF0), ("hidden", "SMT_NOINIT", 1),
                            ("report", "SMT_PRINTF_FMT", "%d%f"), ("per_thread", "0xe1", 77)]
    assert not broken_rules("symmeta", path)


def test_dump_has_the_layout_of_the_specification(plain):
    symmeta("add", plain, "key", "SMT_RETAIN", "1")
    symmeta("add", plain, "key", "SMT_LOCATION", "0x1000")
    index = symbols_of(plain)["key"][0].index
    assert re.sub(" +", " ", symmeta("dump", plain).stdout) == (
        "SYMBOL META-INFORMATION TABLE:\nIdx Kind Value Sym idx Name\n"
        f"0: SMT_RETAIN 0x1 {index} key\n1: SMT_LOCATION 0x1000 {index} key\n")


@pytest.mark.parametrize("format, specifiers", [
    ("100%% plain %%d", ""),
    ("%-08.3lx %lx %2$*1$hhu %zu%'d", "%lx%hhu%zu%d"),
    ("%Lf%lld%ld% d%#.*s", "%Lf%lld%ld%d%s"),
])
def test_format_is_reduced(plain, format, specifiers):
    symmeta("add", plain, "report", "SMT_PRINTF_FMT", format)
    assert stored(plain)[1][0][2] == specifiers


def test_no_entry_is_there_twice(filled):
    symmeta("add", filled, "key", "SMT_RETAIN", "1")
    symmeta("add", filled, "report", "SMT_PRINTF_FMT", "%x %d")
    assert dumped(filled) == [("key", "SMT_RETAIN", 1), ("report", "SMT_PRINTF_FMT", "%d%s%x")]


@pytest.mark.parametrize("arguments, status, message", [
    (("key", "SMT_RETAIN", "2"), 1, "has SMT_RETAIN 0x1 already"),
    (("report", "SMT_NOINIT", "1"), 1, "'report' is STT_FUNC"),
    (("key", "SMT_PRINTF_FMT", "%d"), 1, "is for STT_FUNC symbols"),
    (("per_thread", "SMT_LOCATION", "16"), 1, "is STT_TLS"),
    (("elsewhere", "SMT_RETAIN", "1"), 1, "is STT_NOTYPE"),
    (("unique", "SMT_RETAIN", "1"), 1, "binding below STB_LOOS"),
    (("missing", "SMT_RETAIN", "1"), 1, "no symbol 'missing'"),
    (("report", "SMT_PRINTF_FMT", "50%"), 1, "no conversion at '%'"),
    (("key", "SMT_NONE", "1"), 2, "is none of"),
    (("key", "0xbf", "1"), 2, "is none of"),
    (("key", "0x100", "1"), 2, "is none of"),
    (("key", "SMT_LOCATION", "0x10000000000000000"), 2, "VALUE is a number"),
    (("key", "SMT_RETAIN"), 2, "takes FILE SYMBOL KIND VALUE"),
])
def test_refused_entry_changes_nothing(filled, arguments, status, message):
    before = elf_of(filled).data
    assert message in refusal("symmeta", "add", filled, *arguments, status=status)
    assert elf_of(filled).data == before


def test_value_must_fit_the_class(tmp_path):
    path = compile_c(tmp_path / "a.o", "int key = 1;", cc=ARM)
    assert "ELF32" in refusal("symmeta", "add", path, "key", "SMT_LOCATION", "0x100000000")


def test_namesakes_are_told_apart_by_index(tmp_path):
    sources = ["static int same __attribute__((used)) = 1;"] * 2
    path = compile_c(tmp_path / "a.o", *sources, flags=("-r",))
    assert "2 symbols are called 'same'" in refusal("symmeta", "add", path, "same", "retain", "1")
    second = symbols_of(path)["same"][1].index
    symmeta("add", path, second, "retain", "1")
    assert stored(path)[1] == [(second, 1, 1)]


def test_remove(filled):
    symmeta("add", filled, "key", "SMT_NOINIT", "1")
    symmeta("remove", filled, "key", "SMT_RETAIN")
    assert "no such entry" in refusal("symmeta", "remove", filled, "key", "SMT_RETAIN")
    symmeta("remove", filled, "report")
    assert [entry[1:] for entry in stored(filled)[1]] == [(3, 1)]
    symmeta("remove", filled, "key")
    assert section(filled, ".symtab_meta") is None and section(filled, ".strtab_meta") is None


def test_archive(plain, tmp_path):
    other = compile_c(tmp_path / "other.o", "extern int key; int *pointer = &key;")
    run("ar", "rcs", tmp_path / "lib.a", other, plain)
    symmeta("add", tmp_path / "lib.a", "key", "SMT_RETAIN", "1")
    assert symmeta("dump", tmp_path / "lib.a").stdout.startswith("plain.o:\n")
    assert dumped(tmp_path / "lib.a") == [("key", "SMT_RETAIN", 1)]


@pytest.mark.parametrize("fields, rules", [
    ({"type": 1}, {"section"}), ({"flags": 2}, {"section"}), ({"link": 1}, {"link"}),
    ({"info": 0}, {"version"}), ({"info": 3}, {"version"}), ({"info": 2}, {"strings"}),
    ({"size": 19}, {"size"}), ({"size": 40}, {"size"}),
])
def test_damaged_header(filled, fields, rules):
    change_section(filled, ".symtab_meta", **fields)
    assert broken_rules("symmeta", filled) == rules


@pytest.mark.parametrize("symbol, kind, value, rule", [
    ("key", 1, 1, "duplicate"), ("key", 0, 0, "kind"), ("key", 5, 0, "kind"),
    ("key", 0x100, 0, "kind"), ("report", 3, 1, "type"), ("unique", 1, 1, "binding"),
    ("report", 4, 999, "strings"), ("report", 4, 2, "specifiers"), (None, 1, 1, "symbol"),
])
def test_damaged_entry(filled, symbol, kind, value, rule):
    index = symbols_of(filled)[symbol][0].index if symbol else 9999
    patch(filled, elf_of(filled).find(".symtab_meta").offset + 36, "<IIQ", kind, index, value)
    assert broken_rules("symmeta", filled) == {rule}


def test_second_table(filled):
    change_section(filled, ".comment", **elf_of(filled).find(".symtab_meta")._asdict())
    assert broken_rules("symmeta", filled) == {"one-table"}


def test_stale_table_is_not_made_to_look_sound(filled):
    patch(filled, elf_of(filled).find(".symtab").offset + 24 + 16, "<Q", 5)
    assert "hash: .symtab has changed" in symmeta("check", filled, status=1).stdout
    assert ".symtab has changed" in refusal("symmeta", "dump", filled)
    assert ".symtab has changed" in refusal("symmeta", "add", filled, "key", "noinit", "1")
    symmeta("remove", "--all", filled)
    assert not broken_rules("symmeta", filled)


@pytest.mark.parametrize("strip", ["strip", "llvm-strip-22"])
def test_repair_after_strip(tmp_path, strip):
    same = "static int same __attribute__((used)) = 1;"
    path = compile_c(tmp_path / "a", same, same + "int gone; int main(void) { return 0; }",
                     flags=())
    place = symbols_of(path)["same"][1]
    symmeta("add", path, place.index, "SMK_RETAIN", "1")
    symmeta("add", path, "main", "SMT_PRINTF_FMT", "%d")
    symmeta("add", path, "gone", "SMT_NOINIT", "1")
    before = dumped(path)
    run(strip, "-g", path)
    symmeta("repair", path)
    assert dumped(path) == before and not broken_rules("symmeta", path)
    assert stored(path)[1][0][0] == next(
        symbol.index for symbol in symbols_of(path)["same"] if symbol.value == place.value)
    run("objcopy", "--strip-symbol=gone", path)
    assert "symbols are gone: 1" in symmeta("repair", path).stderr
    assert dumped(path) == before[:2]
    run("objcopy", "-R", ".sym_meta_names", "--strip-symbol=main", path)
    assert "no .sym_meta_names" in refusal("symmeta", "repair", path)


def foreign_table(directory, target, contents, **header):
    """An object with another producer's table, made from its symbols' indexes and .symtab."""
    source = "int key = 1, other = 2, printf(char *, ...); int f(void) { return printf(0); }"
    flags = ("-c", f"--target={target}", "-fdata-sections", "-w")
    path, table = compile_c(directory / "a.o", source, cc=CLANG, flags=flags), directory / "table"
    table.write_bytes(b"")
    run("llvm-objcopy-22", f"--add-section=.symtab_meta={table}", path)
    elf, index = elf_of(path), {name: found[0].index for name, found in symbols_of(path).items()}
    body = contents(index, elf.body(elf.find(".symtab")))
    path.write_bytes(elf.data + body)
    header.setdefault("link", elf.sections.index(elf.find(".symtab")))
    change_section(path, ".symtab_meta", offset=len(elf.data), size=len(body), **header)
    return path


def test_table_of_msp430_gcc(tmp_path):
    def contents(index, symbols, entries=(("key", 2, 0x2400),)):
        return b"\2" + hashlib.sha1(symbols).digest() + b"".join(
            struct.pack("<2I", index[name] << 8 | kind, value) for name, kind, value in entries)

    path = foreign_table(tmp_path, "msp430", contents, type=0x6FFFFFF8, link=0)
    assert dumped(path) == [("key", "SMT_LOCATION", 0x2400)] and not broken_rules("symmeta", path)
    assert "holds only" in refusal("symmeta", "add", path, "key", "noinit", "1")
    symmeta("add", path, "other", "SMK_RETAIN", "1")
    symmeta("link", "--", "ld.lld-22", "-r", path, "-o", tmp_path / "all.o")
    for made in path, tmp_path / "all.o":
        elf, index = elf_of(made), {name: all[0].index for name, all in symbols_of(made).items()}
        table = elf.find(".symtab_meta")
        assert (table.type, table.link, table.info) == (0x6FFFFFF8, 0, 0)
        assert elf.body(table) == contents(index, elf.body(elf.find(".symtab")),
                                           [("key", 2, 0x2400), ("other", 1, 1)])
    patch(path, elf_of(path).find(".symtab").offset + 16 + 8, "<I", 5)
    assert broken_rules("symmeta", path) == {"hash"}


@pytest.mark.parametrize("type, tail, rules", [
    (0x6FFF4C0D, b"", set()), (0x6FFF4C09, b"\6\1\1", {"kind"}), (0x6FFF4C0C, b"\4sd", {"size"}),
    (0x6FFF4C0D, b"\1\1\x81\1", {"symbol"}),
])
def test_table_of_ti_arm_clang(tmp_path, type, tail, rules):
    def contents(index, _):
        return b"\1\4sd\0%c\4F\0%c\5f\0%c\1\1%c" % (*[index["printf"]] * 3, index["key"]) + tail

    path = foreign_table(tmp_path, "thumbv6m-none-eabi", contents, type=type)
    assert broken_rules("symmeta", path) == rules
    if not rules:
        assert dumped(path) == [
            ("printf", "SMT_PRINTF_FMT", "sd"), ("printf", "SMT_PRINTF_FMT", "F"),
            ("printf", "TI_FORWARD", 0), ("key", "SMT_RETAIN", 1)]
        assert "only inferred" in refusal("symmeta", "add", path, "other", "retain", "1")
        symmeta("link", "--", "ld.lld-22", "-r", path, "-o", tmp_path / "all.o")
        assert dumped(tmp_path / "all.o") == [("key", "SMT_RETAIN", 1)]


def test_relr_is_not_the_table_and_the_program_still_runs(tmp_path):
    source = "int a, *p = &a; int main(void) { return *p; }"
    path = compile_c(tmp_path / "a", source, flags=("-pie", "-Wl,-z,pack-relative-relocs"))
    relr = section(path, ".relr.dyn")
    assert relr and dumped(path) == [] and not broken_rules("symmeta", path)
    symmeta("add", path, "a", "SMT_RETAIN", "1")
    dwarf2ctf(path)
    assert section(path, ".relr.dyn") == relr and not broken_rules("symmeta", path)
    run(path)
    run("nm", path)
    symmeta("add", path, "a", "SMT_LOCATION", "0x10")
    assert broken_rules("symmeta", path) == {"location"}


DIRECTIVES = {
    "a.S": r"""
        .data
        .type key, %object
        key: .long 1
        .sym_meta_info key, SMT_LOCATION, 0x1000 + 4
        .sym_meta_info key, 0xc0, 9
        .text
        .type report, %function
        report: nop
        .sym_meta_info report, SMT_PRINTF_FMT, "%d, %5s\n"
        .sym_meta_info report, SMT_PRINTF_FMT, "%lu %d"
    """,
    "a.c": r"""
        #define BASE (0x1000UL)
        #define LONG "lu"
        int key = 1;
        SYM_META_INFO(key, SMT_LOCATION, (BASE) + (1 << 2));
        __asm__(".sym_meta_info key, 0xc0, 9");
        void report(void) {}
        SYM_META_PRINTF(report, "%d; \"%5s\"\n");
        SYM_META_PRINTF(report, "%" LONG " %d");
    """,
}


@pytest.mark.parametrize("cc", [GCC, CLANG, ARM])
@pytest.mark.parametrize("name", DIRECTIVES)
def test_directive(tmp_path, cc, name):
    (tmp_path / name).write_text("#include <dwarf2ctf/sym_meta_info.h>\n" + DIRECTIVES[name])
    flags = ("-c", INCLUDE, "-Wall", "-Wextra", "-Werror")
    path = compile_c(tmp_path / "a.o", tmp_path / name, cc=cc, flags=flags)
    expected = [("key", "SMT_LOCATION", 0x1004), ("key", "0xc0", 9),
                ("report", "SMT_PRINTF_FMT", "%d%s%lu")]
    assert dumped(path) == expected
    symmeta("add", path, "key", "SMT_RETAIN", "1")
    assert len(stored(path)[1]) == 4 and dumped(path)[:3] == expected


@pytest.mark.parametrize("directive, flags, message", [
    ("SYM_META_INFO(gone, SMT_RETAIN, 1);", ("-c",), "no symbol 'gone'"),
    ("int __attribute__((SYM_META_LOCATION(BASE))) a;", ("-c",), "needs a number"),
    ("SYM_META_INFO(main, SMT_KEEP, 1);", ("-c",), "the kind 'SMT_KEEP'"),
    ("SYM_META_INFO(main, SMT_RETAIN, 1);", (), "directives that had no effect"),
])
def test_directive_that_cannot_work(tmp_path, directive, flags, message):
    source = f"#include <dwarf2ctf/sym_meta_info.h>\nint main(void) {{ return 0; }}\n{directive}"
    path = compile_c(tmp_path / "a", source, flags=(INCLUDE, *flags))
    assert message in symmeta("check", path, status=1).stdout
