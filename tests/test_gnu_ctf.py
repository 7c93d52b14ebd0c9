"""GNU CTF: ours as libctf, objdump, ld and libabigail read it, and what gcc and ld write."""

import json
import struct
import xml.etree.ElementTree as xml

import pytest

import harness
import libctf
from harness import CLANG, SHARED, TESTDATA, compile_c, dwarf2ctf, refusal, run
from objects import elf_of, patch

BOARD, PIECE = TESTDATA / "gnu_ctf/board.c", TESTDATA / "gnu_ctf/piece.c"
BOARD_FACTS = """
    member board.turn at 0 bits 3
    member board.score at 3 bits 9
    member board.side at 12 bits 4
    member board.check at 16 bits 1
    member board.moves at 17 bits 40
    member board.squares at 64 type [2] [3] [4] short
    member board.row at 448 type [4] short
    member board.clock at 512 type ptr struct clock
    member board.seconds at 576 type double
    member board.note at 640 type ptr fn(ptr const char, ...) -> int
    enumerator colour.BLACK -3
    forward struct clock
    func play type fn(ptr struct board, char, short) -> int
    func undo type fn(ptr struct board, int) -> int
    var board type struct board
    var drift type complex double
"""
TARGETS = ("x86_64", "aarch64_be", "armv7", "powerpc")
LAYOUTS = ("struct ", "union ", "member ", "enumerator ", "typedef ", "func ", "var ")
REVERSED = "--gnu-ctf-arrays=reversed"
MODULE = f"""{harness.MODULE_MARK}
    #include "{BOARD}"
    struct driver {{ struct board *board; struct state state; char flag : 2; }} driver;
"""


def converted(path, *sources, options=(), **how):
    dwarf2ctf("--gnu-ctf", *options, compile_c(path, *sources, **how))
    return path


def layouts(facts):
    return {fact for fact in facts if fact.startswith(LAYOUTS)}


def facts_that_we_read(path, *options):
    """By way of BTF, which typeinfo.py reads."""
    dwarf2ctf("--btf-file", out := path.with_suffix(".btf"), *options, path)
    return layouts(harness.facts(out))


@pytest.mark.parametrize("target", TARGETS)
def test_each_byte_order_and_word_size(target, tmp_path):
    flags = (f"--target={target}-linux-gnu", "-fuse-ld=lld", *SHARED)
    path = converted(tmp_path / "board.so", BOARD, cc=CLANG, flags=flags)
    libctf.check(path, f"{BOARD_FACTS}\nstruct board size 88")
    assert struct.unpack_from(elf_of(path).order + "H", harness.section(path, ".ctf")) == (0xDFF2,)
    assert "GNU CTF ok" in dwarf2ctf("verify", path).stdout
    text = run("objdump", "--ctf", path).stdout
    assert "word:3 [slice 0x0:0x3]" in text and "(kind 6) struct board (size 0x58)" in text

    abi = xml.fromstring(run("abidw", "--ctf", path).stdout)
    board = abi.find(".//class-decl[@name='board']")
    assert board.get("size-in-bits") == "704"
    offsets = [int(member.get("layout-offset-in-bits")) for member in board]
    assert offsets[:9] == [0, 3, 12, 16, 17, 64, 448, 512, 576]
    assert len(abi.findall(".//function-decl[@name='play']/parameter")) == 3

    child = converted(tmp_path / "child.o", MODULE, cc=CLANG, flags=(flags[0], "-c"),
                      options=("--parent", path))
    assert {f for f in libctf.facts(child, parent=path, own=True) if "board." in f} == set()
    libctf.check(child, "member driver.board at 0 type ptr struct board", parent=path)
    assert "GNU CTF ok" in dwarf2ctf("verify", "--parent", path, child).stdout
    assert "name the parent with --parent" in refusal("show", "--gnu-ctf", child)

    dwarf2ctf("merge", "--gnu-ctf-archive", archive := tmp_path / "ctfa", "--parent", path, child)
    libctf.check(archive, "member driver.state at 32 type struct state" if "64" not in target
                 else "member driver.state at 64 type struct state", "child.o")
    assert struct.unpack_from("<Q", archive.read_bytes(), 8) == (1 + ("64" in target),)


@pytest.mark.parametrize("case", [
    "array-dimensions", "atomic-members", "bitfields-big-endian", "enum-extremes", "format-limits",
    "same-name-structs", "unusual-base-types",
])
def test_hard_cases(case, tmp_path):
    path = harness.build_case(case, tmp_path)
    dwarf2ctf("--gnu-ctf", path)
    libctf.check(path, (TESTDATA / "cases" / case / "expect").read_text())
    dwarf2ctf("verify", "--reader=native", path)


def test_a_struct_of_over_4_gib(tmp_path):
    source = "struct vast { char a[3L << 30], b[3L << 30]; int bits : 5, last; } *vast;"
    path = converted(tmp_path / "vast.o", source)
    expect = {f"struct vast size {(6 << 30) + 8}", f"member vast.bits at {48 << 30} bits 5"}
    assert expect <= libctf.facts(path)
    assert "6442450952" in dwarf2ctf("show", "--gnu-ctf", path, "struct vast").stdout


def test_a_name_has_one_type_and_survives_strip(tmp_path):
    path = compile_c(tmp_path / "game.so", BOARD, PIECE, "__thread short mine;", flags=SHARED)
    losses = harness.summary("-v", "--gnu-ctf", path)["files"][0]["gnu-ctf"]["losses"]
    assert [sorted(loss["subjects"]) for loss in losses] == [["count", "count", "limit"]]
    d = libctf.dictionary(path)
    assert libctf.size_of(d, libctf.by_name(d, b"struct state")) == 12
    assert libctf.size_of(d, libctf.by_symbol(d, b"board_state")) == 4
    assert libctf.by_symbol(d, b"lift") == libctf.by_variable(d, b"lift") > 0
    run("strip", path)
    libctf.check(path, """
        var limit type char
        var mine type short
        absent var limit type int
        absent var count
        struct state size 4
        struct state size 12
    """)


def test_only_when_named_and_read_after_dwarf(tmp_path):
    path = compile_c(tmp_path / "board.so", BOARD, flags=SHARED)
    dwarf2ctf("-o", tmp_path / "default", path)
    assert harness.section(tmp_path / "default", ".ctf") is None
    dwarf2ctf("--gnu-ctf", path)
    assert harness.section(path, ".BTF") is harness.section(path, ".SUNW_ctf") is None

    def reads_dwarf():
        return "*on" in dwarf2ctf("show", path, "play").stdout

    assert reads_dwarf()
    run("objcopy", "--only-keep-debug", path, tmp_path / "debug")
    run("objcopy", "--strip-debug", f"--add-gnu-debuglink={tmp_path / 'debug'}", path)
    assert reads_dwarf()
    (tmp_path / "debug").unlink()
    assert not reads_dwarf()


def test_both_formats_with_records_account_for_the_symbols(tmp_path):
    path = compile_c(tmp_path / "board.so", BOARD, flags=SHARED[:2])
    total = harness.summary("--btf", "--gnu-ctf", path)["total"]
    assert total["gnu-ctf"]["untyped_symbols"] == total["btf"]["untyped_symbols"] > 0


def test_compression(tmp_path):
    source = "".join(f"struct s{n} {{ char c[{n}]; }} v{n};" for n in range(1, 200))
    packed = converted(tmp_path / "packed.o", source)
    plain = converted(tmp_path / "plain.o", source, options=("--no-compress",))
    assert [harness.section(path, ".ctf")[3] for path in (packed, plain)] == [0x7, 0x6]
    assert libctf.facts(packed) == libctf.facts(plain) > {"struct s199 size 199"}
    dwarf2ctf("diff", "--gnu-ctf", packed, plain)


def test_array_orders(tmp_path):
    path = converted(tmp_path / "ours.so", BOARD, flags=SHARED, options=(REVERSED,))
    libctf.check(path, "member board.squares at 64 type [4] [3] [2] short\n"
                       "member board.row at 448 type [4] short")
    run("gcc", "-gctf", *SHARED, BOARD, "-o", tmp_path / "gcc.so")
    run("abidiff", "--ctf", tmp_path / "gcc.so", path)
    dwarf2ctf("verify", REVERSED, path)
    assert "squares" in dwarf2ctf("verify", path, status=1).stderr

    dwarf2ctf("--gnu-ctf", "--gnu-ctf-arrays=flagged", path)
    assert harness.section(path, ".ctf")[3] == 0x16
    assert "squares[2][3][4]" in dwarf2ctf("show", "--gnu-ctf", REVERSED, path, "board").stdout
    child = compile_c(tmp_path / "child.o", PIECE)
    assert "cannot reverse" in refusal("--gnu-ctf", REVERSED, "--parent", path, child)


def test_ld_links_our_objects(tmp_path):
    objects = [converted(tmp_path / s.stem, s, flags=("-c", "-fPIC")) for s in (BOARD, PIECE)]
    run("ld", "-shared", *objects, "-o", linked := tmp_path / "game.so")
    libctf.check(linked, BOARD_FACTS.partition("func")[0])
    d = libctf.dictionary(linked)
    assert libctf.size_of(d, libctf.by_symbol(d, b"board")) == 88
    run("ld.lld-22", "-shared", *objects, "-o", linked)
    assert "a linker has joined" in refusal("show", "--gnu-ctf", linked)


@pytest.mark.parametrize("sources, flags", [
    ((BOARD,), ("-c",)),
    ((BOARD,), SHARED),
    ((BOARD, PIECE), SHARED),
    ((BOARD, PIECE), ("-r", "-Wl,--ctf-variables")),
    ((BOARD, "".join(f"struct s{n} {{ char c[{n}]; }} v{n};" for n in range(1, 200))), SHARED),
], ids=["gcc", "ld", "archive", "relocatable", "compressed"])
def test_what_gcc_and_ld_write(sources, flags, tmp_path):
    path = compile_c(tmp_path / "game", *sources, flags=("-gctf", *flags))
    ours = facts_that_we_read(path, "--from=gnu-ctf", REVERSED)
    # ld keeps only exported symbols.
    statics = {"var count type int", "var count type char", "var limit type int"}
    harness.compare(ours - statics, facts_that_we_read(path) - statics)
    assert "var board type struct board" in ours
    assert "GNU CTF ok" in dwarf2ctf("verify", REVERSED, path).stdout

    dwarf2ctf(path)
    assert "GNU" not in dwarf2ctf("verify", path).stdout
    dwarf2ctf("verify", "--btf", "--gnu-ctf", path, status=1)


def test_gccs_unknown_type_stays_unknown(tmp_path):
    path = compile_c(tmp_path / "half.o", "struct s { _Float16 h; } s;", flags=("-c", "-gctf"))
    assert "unknown" in dwarf2ctf("show", "--gnu-ctf", path, "struct s").stdout


def test_dump_gives_libctfs_ids(tmp_path):
    path = converted(tmp_path / "board.o", BOARD)
    d, dump = libctf.dictionary(path), json.loads(dwarf2ctf("dump", "-p", "--gnu-ctf", path).stdout)
    board = next(t for t in dump["types"] if t["name"] == "board")
    assert board["id"] == libctf.by_name(d, b"struct board")
    turn = dump["types"][board["members"][0]["type_id"] - 1]
    assert (turn["kind"], turn["nr_bits"], turn["root"]) == ("SLICE", 3, False)
    assert turn["type_id"] == libctf.by_name(d, b"word")
    assert {"name": "play", "type_id": libctf.by_variable(d, b"play")} in dump["functions"]
    lines = dwarf2ctf("dump", "--gnu-ctf", path, "word").stdout.splitlines()
    assert lines[1:] == [f"[{turn['type_id']}] TYPEDEF 'word' "
                         f"type_id={libctf.target_of(d, turn['type_id'])}"]


@pytest.fixture
def kernel(tmp_path):
    """A kernel, with its modules in the folder beside it."""
    (modules := tmp_path / "modules").mkdir()
    compile_c(tmp_path / "chess-pci.o", MODULE).rename(modules / "chess-pci.ko")
    compile_c(tmp_path / "piece.o", f'{harness.MODULE_MARK}\n#include "{PIECE}"')
    (tmp_path / "piece.o").rename(modules / "piece.ko")
    run("xz", modules / "piece.ko")
    return compile_c(tmp_path / "vmlinux", BOARD, flags=("-nostdlib", "-static", "-Wl,-e,play"))


@pytest.mark.threads
def test_a_kernel_archive(kernel, tmp_path):
    archive, flat = tmp_path / "vmlinux.ctfa", tmp_path / "flat"
    inputs = ("--parent", kernel, tmp_path / "modules")
    dwarf2ctf("merge", "-j1", "--gnu-ctf-archive", archive, *inputs)
    first = archive.read_bytes()
    dwarf2ctf("merge", "-j3", "--gnu-ctf-archive", archive, "--gnu-ctf-file", flat, *inputs)
    assert archive.read_bytes() == first
    libctf.check(archive, BOARD_FACTS, "shared_ctf")
    libctf.check(flat, f"{BOARD_FACTS}\nstruct driver size 16\nstruct state size 12")
    assert libctf.facts(archive, "vmlinux", own=True) == set()
    assert "struct board size 88" not in libctf.facts(archive, "chess_pci", own=True)
    for member, name, size in [("vmlinux", "board", 88), ("chess_pci", "driver", 16),
                               ("chess_pci", "state", 4), ("piece", "state", 12)]:
        d = libctf.dictionary(archive, member)
        assert libctf.size_of(d, libctf.by_name(d, f"struct {name}".encode())) == size

    run("objcopy", f"--add-section=.ctf={archive}", kernel, holder := tmp_path / "holder")
    text = run("objdump", "--ctf", "--ctf-parent=shared_ctf", holder).stdout
    assert "CTF archive member: chess_pci" in text and "struct driver (size 0x10)" in text
    assert {"struct driver size 16", "struct state size 4", "struct state size 12",
            "var piece_state type struct state"} <= facts_that_we_read(archive)
    members = json.loads(dwarf2ctf("dump", "-fjson", archive).stdout)["members"]
    assert [m["member"] for m in members] == ["shared_ctf", "chess_pci", "piece", "vmlinux"]
    assert "GNU CTF ok" in dwarf2ctf("verify", archive).stdout
    assert "is an archive" in refusal("--gnu-ctf", "--parent", archive, tmp_path / "chess-pci-0.c")


def test_archives_that_cannot_be_written(kernel, tmp_path):
    merge, modules = ("merge", "--gnu-ctf-archive", tmp_path / "out"), tmp_path / "modules"
    assert "--parent" in refusal(*merge, modules, status=2)
    assert "--shared" in refusal(*merge, "--shared", "--parent", kernel, modules, status=2)
    assert "is an input" in refusal(*merge[:2], kernel, "--parent", kernel, modules)
    (modules / "chess_pci.ko").write_bytes((modules / "chess-pci.ko").read_bytes())
    assert "two members would be named 'chess_pci'" in refusal(*merge, "--parent", kernel, modules)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("output, offset, layout, value, cause", [
    ("file", 2, "B", 3, "version byte 3"),
    ("file", 3, "B", 0x26, "unknown flags"),
    ("file", 3, "B", 0x07, "GNU CTF body"),
    ("file", 8, "I", 1 << 20, "lies outside the strings"),
    ("file", 24, "I", 2, "misaligned"),
    ("file", 48, "I", 1 << 20, "truncated"),
    ("file", 52, "I", 9999, "type 0x270f, which does not exist"),
    ("archive", 16, "Q", 1 << 60, "truncated"),
    ("archive", 48, "Q", 1 << 60, "outside the GNU CTF archive"),
    ("archive", 40, "Q", 1, "lacks its parent, 'shared_ctf'"),
])
def test_damage_is_named(output, offset, layout, value, cause, tmp_path):
    path = tmp_path / "bare"
    board = compile_c(tmp_path / "board.o", BOARD)
    dwarf2ctf("merge", f"--gnu-ctf-{output}", path, "--parent", board, board)
    patch(path, offset, f"<{layout}", value)
    assert cause in refusal("show", path)


def test_json_of_a_static_archive(tmp_path):
    members = [compile_c(tmp_path / f"{name}.o", f"int {name};") for name in "ab"]
    run("ar", "rc", tmp_path / "lib.a", *members)
    dwarf2ctf("--gnu-ctf", tmp_path / "lib.a")
    dump = json.loads(dwarf2ctf("dump", "--gnu-ctf", "--pretty", tmp_path / "lib.a").stdout)
    assert [(member["member"], member["objects"][0]["name"]) for member in dump["members"]] == [
        ("a.o", "a"), ("b.o", "b")]


def test_entries_without_names_are_counted(tmp_path):
    """ld lists the symbols by their place in .dynsym, which a bare dictionary lacks."""
    source = "int a, b; int f(void) { return a; }"
    path = compile_c(tmp_path / "lib.so", source, flags=(*SHARED, "-gctf"))
    (tmp_path / "bare").write_bytes(harness.section(path, ".ctf"))
    report = dwarf2ctf("--btf-file", tmp_path / "out", tmp_path / "bare").stdout
    assert "left out for want of a name: 3" in report
