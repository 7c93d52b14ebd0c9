"""`symmeta link`, with GNU ld and lld. What the entries promise is tried by running the program."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from abi_files import ARM, INCLUDE, address_of, broken_rules, dumped, stored, symbols_of
from harness import CLANG, GCC, ROOT, TESTDATA, compile_c, dwarf2ctf, run, section
from objects import elf_of, patch

SOURCES = TESTDATA / "symmeta"
FIGURE_5 = [("core0_key", "SMT_RETAIN", 1), ("core0_key", "SMT_LOCATION", 0x10000000)]
HEADER = ("-include", ROOT / "include/dwarf2ctf/sym_meta_info.h")
MAIN = "int main(void) { return 0; }"
BFD, LLD = "-fuse-ld=bfd", "-fuse-ld=lld"
LLD_PATH = Path(shutil.which("ld.lld-22")).resolve().with_name("ld.lld")
each_linker = pytest.mark.parametrize("linker", [BFD, LLD])


@pytest.fixture(autouse=True)
def scratch_is_removed(tmp_path, monkeypatch):
    scratch = tmp_path / "scratch 'quoted'"
    scratch.mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(LLD_PATH.parent), prepend=os.pathsep)
    monkeypatch.setenv("TMPDIR", str(scratch))
    yield
    assert not list(scratch.iterdir())


def make(name, source, *flags, cc=GCC):
    flags = ("-c", *HEADER, "-fdata-sections", "-ffunction-sections", *flags)
    return compile_c(Path(name), source, cc=cc, flags=flags)


def link(*arguments, cc=GCC, options=(), status=0):
    command = (cc, *arguments, "-Wl,--gc-sections", "-o", "out")
    Path("out").unlink(missing_ok=True)
    result = dwarf2ctf("symmeta", "link", *options, "--", *command, status=status)
    assert Path("out").exists() == (status == 0)
    assert status or not (result.stderr or broken_rules("symmeta", "out"))
    return result


def located(declaration, address):
    """C text for a retained symbol at an address. Its name is the word before '=', '(' or '['."""
    name = re.search(r"(\w+) *[=(\[;]", declaration)[1]
    return (f"__attribute__((used)) {declaration}\nSYM_META_INFO({name}, SMT_RETAIN, 1);\n"
            f"SYM_META_INFO({name}, SMT_LOCATION, {address:#x});\n")


@each_linker
@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_figure_5(cc, linker):
    link(linker, INCLUDE, SOURCES / "figure5.c", cc=cc)
    assert run("./out").stdout == "0x1234\n"
    assert dumped("out") == FIGURE_5 and stored("out")[0] == 2
    assert not [name for name in symbols_of("out") if "symmeta" in name or name == "collected"]
    key = elf_of("out").find(".symtab").offset + 24 * symbols_of("out")["core0_key"][0].index
    patch("out", key + 16, "<Q", 4)
    assert broken_rules("symmeta", "out") == {"hash"}


@each_linker
@pytest.mark.parametrize("script", ["-Tscripts/more.ld", "-Lscripts,-Tmore.ld"])
def test_a_script_that_only_inserts(linker, script):
    Path("scripts").mkdir()
    Path("scripts/more.ld").write_text("SECTIONS { .more : { *(.more) } } INSERT AFTER .text;")
    link(linker, INCLUDE, SOURCES / "figure5.c", f"-Wl,{script}")
    assert run("./out").stdout == "0x1234\n" and dumped("out") == FIGURE_5


@pytest.mark.parametrize("flags", [
    ("-static",), ("-no-pie", "-Wl,--emit-relocs"), (LLD, "-Wl,--emit-relocs"), ("@arguments",),
])
def test_entries_added_to_an_object(flags):
    source = re.sub("(?m)^SYM_META.*", "", (SOURCES / "figure5.c").read_text())
    path = compile_c(Path("a b.o"), source, flags=("-c", INCLUDE))
    for name, kind, value in FIGURE_5:
        dwarf2ctf("symmeta", "add", path, name, kind, value)
    before = path.read_bytes()
    Path("arguments").write_text('"a b.o"\r\n')
    link(*([] if "@arguments" in flags else [path]), *flags)
    assert run("./out").stdout == "0x1234\n" and path.read_bytes() == before
    if "-Wl,--emit-relocs" in flags:
        assert re.search(r"PLT32 +0+ printf", run("readelf", "-rW", "out").stdout)


def test_other_ways_to_name_the_linker_and_to_strip():
    dwarf2ctf("symmeta", "link", "--", CLANG, INCLUDE, "-c", SOURCES / "figure5.c")
    Path("empty.s").write_text("")
    dwarf2ctf("symmeta", "link", "--", CLANG, "-Werror", "-c", "empty.s")
    report = link("figure5.o", f"--ld-path={LLD_PATH}", "-s", cc=CLANG, options=["--json"])
    assert run("./out").stdout == "0x1234\n" and section("out", ".symtab") is None
    assert json.loads(report.stdout)["stripped_entries"] == 2


def test_tool_that_does_not_know_the_table():
    link(INCLUDE, SOURCES / "figure5.c")
    run("objcopy", "--strip-symbol=main", "out")
    assert broken_rules("symmeta", "out")
    assert run("./out").stdout == "0x1234\n"


@each_linker
def test_many_locations(linker):
    low = 0x100000 if linker == BFD else 0x14000000  # lld puts nothing below its image base
    make("a.o", "#include <stdio.h>\n"
         + located("int first = 1;", 0x10000000) + located("static int second = 2;", 0x10000004)
         + located("char zeroed[5000];", 0x10000100) + located("int low = 3;", low)
         + located("const int constant = 4;", 0x11000000)
         + located("int function(void) { return first + second; }", 0x12000000)
         + located("int *pointer = &low;", 0x13000000)
         + """int main(void) {
                  zeroed[4999] += 5;
                  printf("%d %d %d %d", ((int (*)(void))0x12000000)(), **(int **)0x13000000,
                         *(int *)0x11000000, *(char *)(0x10000100 + 4999));
              }""")
    link("a.o", linker)
    assert run("./out").stdout == "3 3 4 5"
    assert Path("out").stat().st_size < 100_000


FIRST = located("int a = 1;", 0x10000000)


@pytest.mark.parametrize("cc, source, flag, message", [
    (GCC, located("long a = 1;", 0x10000000) + located("int b = 1;", 0x10000004), BFD,
     "'b' at 0x10000004 would overlap"),
    (GCC, located("int a = 1;", 0x10000002), BFD, "aligned to 4"),
    (GCC, FIRST + located("int b = 1;", 0x10001000), "-fno-data-sections", "share .data"),
    (GCC, FIRST + located("void f(void) {}", 0x10000100), BFD, "page"),
    (GCC, FIRST + located("void f(void) {}", 0x10000100), LLD, "page"),
    (GCC, FIRST, "-pie", "link an executable, with -no-pie"),
    (GCC, "int a, b; SYM_META_INFO(a, SMT_NOINIT, 1); SYM_META_INFO(a, SMT_RETAIN, 1);",
     "-fno-data-sections", "shares .bss with 'b'"),
    (GCC, FIRST, "-flto", "-fno-lto"),
    (CLANG, FIRST, "-flto", "-fno-lto"),
])
def test_wish_that_cannot_be_granted(cc, source, flag, message):
    make("a.o", source + MAIN, flag, cc=cc)
    linker = LLD if cc == CLANG else BFD
    assert message in link("a.o", linker, flag, cc=cc, status=1).stderr


@each_linker
def test_address_inside_the_program(linker):
    filler = "char big[1 << 16] = { 1 }; int main(void) { return big[1]; }"
    run(GCC, make("plain.o", filler), linker, "-no-pie", "-o", "plain")
    for name, message in ("main", "needs the permissions rw-"), ("big", "would overlap .data"):
        make("a.o", located("char a = 1;", address_of("plain", name) + 512 * (name == "big")))
        assert message in link("a.o", "plain.o", linker, status=1).stderr


@each_linker
def test_entries_follow_their_definitions(linker):
    static = 'static int same __attribute__((used)) = {}; SYM_META_INFO(same, {}, 1);\n'
    make("main.o", static.format(1, "SMT_RETAIN") + "int used(void), replaced = 1;"
         "int main(void) { return used() - replaced; }"
         "int dead = 1; SYM_META_INFO(dead, SMT_RETAIN, 2); SYM_META_INFO(dead, 0xe0, 5);")
    make("weak.o", "#pragma weak replaced\n" + located("int replaced = 9;", 0x10000000))
    make("used.o", static.format(2, "0xc0") + "int used(void) { return same - 1; }")
    make("unused.o", located("int unused = 1;", 0x10000000))
    run("ar", "rcs", "libmine.a", "used.o", "unused.o")
    link("weak.o", "main.o", "-L.", "-lmine", linker)
    run("./out")
    found = symbols_of("out")
    first, second = found["same"]
    assert stored("out")[1] == [(first.index, 1, 1), (second.index, 0xC0, 1)]
    assert "dead" not in found and "unused" not in found


@each_linker
def test_common_symbol_and_partial_link(linker):
    for name in "a.o", "b.o":
        make(name, located("int shared;", 0x10000000), "-fcommon")
    make("main.o", "int shared; int main(void) { return &shared != (int *)0x10000000; }",
         "-fcommon")
    link("a.o", "b.o", "main.o", linker)
    run("./out")
    make("c.o", located("static int local = 1;", 0x10001000))
    partial = "ld.lld" if linker == LLD else "ld"
    dwarf2ctf("symmeta", "link", "--", partial, "-r", "main.o", "a.o", "c.o", "-o", "all.o")
    assert len(stored("all.o")[1]) == 4
    link("all.o", linker)
    run("./out")
    assert address_of("out", "local") == 0x10001000


SCRIPT = """ENTRY(_start) SECTIONS {
    . = 0x400000; .text : { *(.text*) *(.eh_frame) }
    . = 0x600000; .data : { *(.data*) }
    .bss : { __bss_start = .; *(.bss*) %s __bss_end = .; }
}"""


@each_linker
@pytest.mark.parametrize("script", [None, "", "*(.noinit)"])
def test_noinit(linker, script):
    Path("own.ld").write_text(SCRIPT % script)
    flags = ("-DBSS_END=_end",) if script is None else ("-DBSS_END=__bss_end", "-T", "own.ld")
    command = (linker, INCLUDE, "-nostdlib", "-static", "-Wl,--build-id=none", *flags,
               SOURCES / "reset.c")
    if script:
        assert "lies between __bss_start and __bss_end" in link(*command, status=1).stderr
    else:
        link(*command)
        run("./out", status=0b1110)


@pytest.mark.parametrize("linker", ["arm-linux-gnueabi-ld", "ld.lld"])
def test_microcontroller(linker):
    def attempt(source, status=0):
        program = """const int orphan __attribute__((section("unnamed"))) = 1;
                     const int *volatile pointer = &orphan;
                     int zero; void reset(void) { zero = *pointer; }\n"""
        make("a.o", program + source, "-mthumb", "-fno-pie", cc=ARM)
        return dwarf2ctf("symmeta", "link", "--", linker, "-T", SOURCES / "board.ld", "a.o",
                         "--gc-sections", "-o", "out", status=status).stderr

    kept = "int kept%s; SYM_META_INFO(kept, SMT_RETAIN, 1); SYM_META_INFO(kept, SMT_NOINIT, 1);"
    warnings = attempt(located("const int key = 7;", 0x08003FFC)
                       + located("void f(void) {}", 0x08002000)
                       + located("char external_ram[1 << 20];", 0x60000000) + kept % "")
    found = {name: symbols[0].value for name, symbols in symbols_of("out").items()}
    assert (found["key"], found["f"], found["external_ram"]) == (0x08003FFC, 0x08002001, 0x60000000)
    assert found["reset"] == 0x08000001 and found["_ebss"] <= found["kept"] < 0x20000100
    assert ("where a heap would start" in warnings) == (found["kept"] >= found["_end"])
    assert found["orphan"] < 0x08000100 and not broken_rules("symmeta", "out")
    assert "permissions" in attempt(located("int variable = 1;", 0x08000004), status=1)
    if linker != "ld.lld":  # which loads such a section where it is used
        assert "without AT" in attempt(kept % " = 1", status=1)


@pytest.mark.parametrize("cc, flags", [
    (ARM, ("-mthumb", "-no-pie", "-Wl,--no-warn-rwx-segments")),
    (CLANG, ("--target=thumbv7m-none-eabi", LLD)),
])
def test_copy_table_in_rom(cc, flags):
    flags = (*flags, "-mcpu=cortex-m3", "-fno-pie", "-O1", "-Wall", "-Wextra", "-Werror",
             "-nostdlib", "-Wl,--build-id=none", INCLUDE, SOURCES / "rom.c")
    # Only the flash is loaded. Without the table, the values that belong in RAM are lost.
    for options, lost, status in ((["--copy-table"], [], 0b11111),
                                  ([], ["-R.location.2", "-R.location.3"], 0b11000)):
        link(*flags, "-T", SOURCES / "rom.ld", cc=cc, options=options)
        run("arm-linux-gnueabi-objcopy", "-Obinary", *lost, "out", "rom")
        assert Path("rom").stat().st_size == 0x3004
        run("qemu-system-arm", "-M", "lm3s6965evb", "-display", "none", "-nic", "none",
            "-semihosting", "-kernel", "rom", status=status)
    Path("own.ld").write_text((SOURCES / "rom.ld").read_text().replace(
        "SECTIONS {", "SECTIONS { /DISCARD/ : { *(.init_array.*) }"))
    result = dwarf2ctf("symmeta", "link", "--copy-table", "--", cc, *flags, "-T", "own.ld")
    assert "start-up code must call it" in result.stderr


def test_copy_table_needs_a_function_to_walk_it():
    make("a.o", located("int a = 1;", 0x10000000) + "void _start(void) {}")
    result = dwarf2ctf("symmeta", "link", "--copy-table", "--", "ld", "a.o", status=1)
    assert "no __sym_meta_copy()" in result.stderr


@each_linker
@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_location_attribute(cc, linker):
    make("a.o", """#define BASE 0x10000000UL
        int __attribute__((SYM_META_LOCATION(BASE))) variable = 1;
        static const int __attribute__((used, SYM_META_LOCATION(0x11000000))) constant = 2;
        __attribute__((SYM_META_LOCATION(0x12000000))) int f(void) { return variable; }
        int main(void) { return f() + *(const volatile int *)&constant; }""", cc=cc)
    link("a.o", linker, cc=cc, options=["--copy-table"])
    run("./out", status=3)
    assert [address_of("out", name) for name in ("variable", "constant", "f")] == [
        0x10000000, 0x11000000, 0x12000000]
    run(cc, "a.o", "-o", "plain")
    assert broken_rules("symmeta", "plain") == {"directive"}
    dwarf2ctf("symmeta", "remove", "a.o", "f")
    assert {entry[0] for entry in dumped("a.o")} == {"variable", "constant"}


PRINTS = r"""
    #include <stdarg.h>
    int printf(const char *, ...), vprintf(const char *, va_list);
    void hex(void) { printf("%08lx", 1L); }
    void real(void) { printf("%f", 1.0); }
    void passed(const char *format) { printf(format, 1); }
    void wrapped(const char *format, va_list list) { vprintf(*format ? format : "-", list); }
    void declared(const char *format) { printf(format, 1); }
    SYM_META_PRINTF(declared, "%c");
    const char *silent(void) { return "%g"; }
    int main(void) { printf("%d 100%%", 1); return 0; }
"""


@pytest.mark.parametrize("cc, flags", [
    (GCC, ()), (GCC, ("-fno-pie",)), (CLANG, ()), (ARM, ("-fno-pie",)), (ARM, ()),
])
def test_printf_entries_from_relocations(cc, flags):
    make("a.o", PRINTS, "-O1", *flags, cc=cc)
    linker = "arm-linux-gnueabi-ld" if cc == ARM else "ld"
    dwarf2ctf("symmeta", "link", "--find-printf", "--", linker, "-r", "a.o", "-o", "out")
    found = {name: specifiers for name, _, specifiers in dumped("out")}
    for name in "passed", "wrapped":
        assert {"d", "s", "llx", "Lg"} <= set(found.pop(name).split("%"))
    assert found == {"hex": "%lx", "real": "%f", "declared": "%c", "main": "%d"}


def test_printf_is_chosen_by_the_calls_that_are_kept():
    for name, size in ("full", 3000), ("tiny", 10):
        make(f"{name}.o", f'int puts(const char *); const char name[{size}] = "{name}";'
                          "int printf(const char *format, ...) { return puts(name); }")
    make("main.o", PRINTS.replace("SYM_META_PRINTF", "//"), "-O1")
    options = ("--find-printf", "--printf", "full.o", "--printf", "tiny.o=%d%lx")
    for kept, name in ("hex", "tiny"), ("real", "full"), ("passed", "full"):
        link("main.o", "-u", kept, options=options)
        assert run("./out").stdout == f"{name}\n"


def test_section_that_follows_a_symbol_is_reported():
    Path("own.ld").write_text(SCRIPT % "")
    make("a.o", located("const int key = 1;", 0x10000000)
         + 'const int orphan __attribute__((section("unnamed"))) = 1; void _start(void) {}')
    result = dwarf2ctf("symmeta", "link", "--", "ld", "-T", "own.ld", "a.o")
    assert f"unnamed has followed a symbol to {address_of('a.out', 'orphan'):#x}" in result.stderr


@each_linker
def test_smallest_printf_that_will_do(linker):
    offers = []
    variants = ("full", 3000, ""), ("tiny", 10, "=%d%s"), ("int", 500, "=%d%s%lx")
    for name, size, specifiers in variants:
        make(f"{name}.o", f'int puts(const char *); const char name[{size}] = "{name}";'
                          "int printf(const char *format, ...) { return puts(name); }")
        offers += ["--printf", f"{name}.o{specifiers}"]
    make("main.o", r"""
        int printf(const char *, ...);
        void hex(void) { printf("%08lx", 1L); }
        SYM_META_PRINTF(hex, "%08lx");
        void real(void) { printf("%f", 1.0); }
        SYM_META_PRINTF(real, "%f");
        int main(void) { printf("%d", 1); return 0; }
        SYM_META_PRINTF(main, "%d");
    """)
    for kept, name in ("main", "tiny"), ("hex", "int"), ("real", "full"):
        link("main.o", linker, "-u", kept, options=offers)
        assert run("./out").stdout == f"{name}\n"
    result = link("main.o", linker, "-u", "real", options=offers[2:], status=1)
    assert "needs %f%d, which no printf variant supports" in result.stderr


def test_linker_errors_are_shown():
    make("a.o", located("int a = 1;", 0x10000000) + "int f(void); int main(void) { return f(); }")
    assert link("a.o", status=1).stderr.count("undefined reference to `f'") == 1


def test_failure_leaves_alone_an_input_that_is_named_as_the_output():
    before = make("a.o", located("int a = 1;", 0x10000002) + MAIN).read_bytes()
    dwarf2ctf("symmeta", "link", "--", GCC, "a.o", "-o", "a.o", status=1)
    assert Path("a.o").read_bytes() == before


def test_the_name_of_the_program_is_no_response_file():
    Path("cross-ld").write_text("")
    result = dwarf2ctf("symmeta", "link", "--", "@cross-ld", status=1)
    assert "cannot run @cross-ld" in result.stderr
