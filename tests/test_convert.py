"""The convert command on one file: its options, its summary and its errors."""

import json
import os
import pty
import re
import shutil
import subprocess

import pytest

import harness
from harness import CLANG, FORMATS, SECTIONS, assert_refused, compile_c, dwarf2ctf, section

SOURCE = """
struct board { char cells[2][3]; struct board *next; } board;
int score __attribute__((section(".data..percpu")));
static int hidden(void) { return score; }
int play(struct board *b, int move) { return b->cells[0][move] + hidden(); }
"""
FACTS = """
struct board size 16
member board.cells at 0 type [2] [3] char
var board type struct board
func play type fn(ptr struct board, int) -> int
"""
LOSSY = "enum wide { WIDE_LOW = 1, WIDE_HIGH = 1ULL << 40 } wide; _Complex double wave;"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("convert") / "game.so"
    flags = (*harness.SHARED, "-Wl,--unique=.data..percpu")
    return compile_c(path, SOURCE, flags=flags)


@pytest.fixture
def game(original, tmp_path):
    return shutil.copy(original, tmp_path / original.name)


def held_formats(path):
    return {format for format in FORMATS if section(path, SECTIONS[format])}


@pytest.mark.parametrize("options, formats", [
    ([], {"btf", "ctf"}),
    (["convert"], {"btf", "ctf"}),
    (["--ctf", "--btf"], {"btf", "ctf"}),
    (["--ctf"], {"ctf"}),
    (["--btf"], {"btf"}),
])
def test_choice_of_formats(game, options, formats):
    dwarf2ctf(*options, game)
    assert held_formats(game) == formats
    for format in formats:
        harness.check(game, format, FACTS)


def test_every_way_of_writing_gives_the_same_containers(game, original, tmp_path):
    copy, bare = tmp_path / "copy", {format: tmp_path / format for format in FORMATS}
    dwarf2ctf("-o", copy, game)
    dwarf2ctf("--ctf-file", bare["ctf"], "--btf-file", bare["btf"], game)
    for format in FORMATS:
        piped = dwarf2ctf(f"--{format}-file", "-", game, text=False)
        assert piped.stdout == bare[format].read_bytes() == section(copy, SECTIONS[format])
        assert b"converted" in piped.stderr
    assert game.read_bytes() == original.read_bytes()
    for _ in range(2):
        dwarf2ctf(game)
        assert game.read_bytes() == copy.read_bytes()


def test_the_summary_stays_out_of_a_container(game):
    outputs = [dwarf2ctf("--btf-file", name, game, text=False) for name in ("-", "/dev/stdout")]
    assert outputs[0].stdout == outputs[1].stdout


def test_one_format_bare_and_the_other_in_the_object(game, tmp_path):
    dwarf2ctf("--ctf", "--btf-file", tmp_path / "bare", game)
    assert held_formats(game) == {"ctf"}
    harness.check(tmp_path / "bare", "btf", FACTS)


@pytest.mark.parametrize("options, format, expect", [
    ("", "ctf", "header label dwarf2ctf\nheader version 2\nfunc hidden type fn() -> int"),
    ("--label v1.0", "ctf", "header label v1.0\nabsent header label dwarf2ctf"),
    ("--ctf-version 3", "ctf", "header version 3" + FACTS),
    ("--ctf-version 3 --ctf-version auto", "ctf", "header version 2"),
    ("--dynsym", "ctf", "absent func hidden" + FACTS),
    ("--flatten-arrays", "btf", "member board.cells at 0 type [6] char"),
    ("--flatten-arrays", "ctf", FACTS),
    ("--vars all", "btf", "var score type int" + FACTS),
    ("--vars percpu", "btf", "var score type int\nabsent var board"),
    ("--vars none", "btf", "absent var\nabsent section\nstruct board size 16"),
    ("--vars none", "ctf", FACTS),
])
def test_option(game, options, format, expect):
    dwarf2ctf(*options.split(), game)
    harness.check(game, format, expect)


@pytest.mark.parametrize("options, flags", [([], 1), (["--no-compress"], 0)])
def test_compression(game, options, flags):
    dwarf2ctf(*options, game)
    assert section(game, ".SUNW_ctf")[3] == flags
    harness.check(game, "ctf", FACTS)


@pytest.mark.parametrize("options, cells", [([], "[6]"), (["--no-flatten-arrays"], "[2] [3]")])
def test_arrays_of_a_module_are_flattened(tmp_path, options, cells):
    module = compile_c(tmp_path / "game.ko", SOURCE + harness.MODULE_MARK)
    dwarf2ctf(*options, module)
    harness.check(module, "btf", f"member board.cells at 0 type {cells} char")


def test_version_3_is_chosen_only_when_needed(tmp_path):
    path = harness.build_case("format-limits", tmp_path)
    assert_refused(path, "does not fit CTF version 2", "--ctf-version=2")
    assert "note: wrote CTF version 3: " in dwarf2ctf(path).stderr
    harness.check(path, "ctf", "header version 3")


def test_excluding_languages(tmp_path):
    path = harness.build_case("mixed-languages", tmp_path)
    everything = harness.summary(path)["total"]
    without = harness.summary("--lang-exclude=rust,c++", path)["total"]
    assert (without["units"], without["excluded_units"]) == (everything["units"] - 1, 1)
    assert without["btf"]["types"] < everything["btf"]["types"]


@pytest.mark.parametrize("option", ["--lang-exclude=c", "--lang=rust"])
def test_excluding_every_unit_gives_empty_containers(game, option):
    dwarf2ctf(option, game)
    for format in FORMATS:
        assert not harness.stats(game, format)


def test_separate_debug_file(game, tmp_path):
    build_id = re.search(r"Build ID: (\w+)", harness.run("readelf", "-n", game).stdout)[1]
    debug_dir = tmp_path / "root/usr/lib/debug"
    debug_file = debug_dir / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug"
    debug_file.parent.mkdir(parents=True)
    harness.run("objcopy", "--only-keep-debug", game, debug_file)
    harness.run("strip", game)
    assert_refused(game, "no DWARF")
    for option in (
        f"--debug-file={debug_file}", f"--debug-dir={debug_dir}", f"--root={tmp_path}/root"
    ):
        dwarf2ctf(option, "-o", tmp_path / "copy", game)
        for format in FORMATS:
            harness.check(tmp_path / "copy", format, FACTS)
    other = compile_c(tmp_path / "other.so", LOSSY, flags=harness.SHARED)
    assert_refused(game, "does not match", "--debug-file", other)


@pytest.mark.threads
def test_bytes_do_not_depend_on_threads(tmp_path):
    units = [
        f"""#include <{("stdio", "signal", "dirent")[n % 3]}.h>
        struct private {{ char name[{n % 4 + 1}]; struct shared *owner; }};
        struct shared {{ struct private *data; struct later{n + 1} *next; }};
        struct later{n} {{ struct shared shared; }};
        static struct later{n} state;
        void *get{n}(struct private *p) {{ return p ? p : (void *)&state; }}"""
        for n in range(20)
    ]
    flags = (*harness.SHARED, "-fno-eliminate-unused-debug-types")
    path = compile_c(tmp_path / "many.so", *units, flags=flags)
    results = set()
    for threads in (1, 2, 16, 16):
        dwarf2ctf(f"-j{threads}", "-o", tmp_path / "copy", path)
        results.add((tmp_path / "copy").read_bytes())
    assert len(results) == 1


def test_dwarf_for_which_the_heap_is_warmed(tmp_path):
    """That takes 8 MiB of units, half a MiB of names and two threads."""
    names = [f"{'long_' * 40}{n}" for n in range(3000)]
    members = ", ".join(f"m{n}" for n in range(30))
    source = "\n".join(f"struct {name} {{ int {members}; }};" for name in names)
    unit = compile_c(tmp_path / "u.o", source, flags=("-c", "-fno-eliminate-unused-debug-types"))
    path = compile_c(tmp_path / "large.so", *[unit] * 10, flags=harness.SHARED)
    one, two = tmp_path / "one.btf", tmp_path / "two.btf"
    dwarf2ctf("-j1", "--btf-file", one, path)
    assert harness.summary("-j2", "--btf-file", two, path)["total"]["dwarf_bytes"] > 8 << 20
    assert one.read_bytes() == two.read_bytes()
    harness.check(two, "btf", f"struct {names[0]} size 120\nstruct {names[-1]} size 120")


@pytest.mark.threads
def test_archive(tmp_path):
    members = [
        compile_c(tmp_path / "game.o", SOURCE),
        compile_c(tmp_path / "plain.o", "int plain;", flags=("-c", "-g0")),
        compile_c(tmp_path / "lossy.o", LOSSY),
    ]
    archive, empty = tmp_path / "all.a", tmp_path / "plain.a"
    harness.run("ar", "rc", archive, *members)
    harness.run("ar", "rc", empty, members[1])
    assert_refused(empty, "no DWARF in any member")
    assert_refused(archive, "not a bare one", "--btf-file", tmp_path / "bare")

    result = harness.summary("-v", "-j2", archive)["files"][0]
    assert (result["objects"], result["objects_without_dwarf"]) == (2, 1)
    assert result["ctf"]["losses"][0]["subjects"][0].startswith("lossy.o: ")
    harness.run("ar", "x", archive, cwd=tmp_path)
    assert [len(held_formats(member)) for member in members] == [2, 0, 2]
    harness.check(members[0], "ctf", FACTS)


def module_with_btf(directory):
    module = compile_c(directory / "game.ko", SOURCE + harness.MODULE_MARK)
    dwarf2ctf("--btf", "--vars=none", module)
    return module


def bpf_object(directory):
    return compile_c(directory / "bpf.o", SOURCE, cc=CLANG, flags=("-c", "--target=bpf"))


@pytest.mark.parametrize("make", [module_with_btf, bpf_object])
def test_btf_in_use(make, tmp_path):
    path = make(tmp_path)
    old = section(path, ".BTF")
    assert "--replace-btf" in assert_refused(path, "--btf-file", "--btf")
    assert_refused(path, "in use", "--ctf", "--btf", "--dynsym")
    assert "note: kept its .BTF" in dwarf2ctf(path).stderr
    assert section(path, ".BTF") == old and "ctf" in held_formats(path)
    dwarf2ctf("--btf-file", tmp_path / "bare", path)
    dwarf2ctf("--replace-btf", path)
    assert section(path, ".BTF") == (tmp_path / "bare").read_bytes() != old


def test_allocated_btf_is_never_replaced(tmp_path):
    source = SOURCE + 'const char btf[] __attribute__((section(".BTF"))) = "in use";'
    path = compile_c(tmp_path / "vmlinux", source, flags=("-nostdlib", "-static", "-eplay"))
    for options in (["--btf"], ["--replace-btf"]):
        assert_refused(path, "allocated", *options)
    assert harness.summary(path)["files"][0]["kept_btf"]
    assert section(path, ".BTF") == b"in use\0"


def test_summary_counts_losses_and_verbose_names_them(tmp_path):
    path = compile_c(tmp_path / "lossy.o", LOSSY)
    plain, verbose, quiet = (dwarf2ctf(*options, path) for options in ([], ["-v"], ["-q"]))
    assert "enumerators cut to 32 bits: 1\n" in plain.stdout
    assert "WIDE_HIGH" not in plain.stdout
    for word in ("WIDE_HIGH", "complex", "scan", "dedup", "encode", "write"):
        assert word in verbose.stdout
    assert plain.stderr == verbose.stderr == quiet.stderr == quiet.stdout == ""


def test_json_summary_is_true(game):
    summary = harness.summary(game)
    assert [summary[key] for key in ("converted", "skipped", "failed")] == [1, 0, 0]
    (result,) = summary["files"]
    assert (result["path"], result["status"], result["units"]) == (str(game), "converted", 1)
    for format in FORMATS:
        assert result[format] == summary["total"][format]
        assert result[format]["bytes"] == len(section(game, SECTIONS[format]))
        assert result[format]["types"] == sum(harness.stats(game, format).values())
        assert result[format]["functions"] == len(harness.facts(game, format, only="func"))
        assert result[format]["variables"] == len(harness.facts(game, format, only="var"))


def test_any_file_name_gives_one_line_and_valid_json(tmp_path):
    name = os.fsdecode(b'odd\n"\\\x1b\xff\xc3\xa9')
    result = dwarf2ctf("--json", name, cwd=tmp_path, status=1, text=False)
    assert result.stderr.count(b"\n") == 1 and b"\x1b" not in result.stderr
    assert json.loads(result.stdout)["files"][0]["path"] == 'odd\n"\\\x1b\xff\xe9'


@pytest.mark.parametrize("damage, cause", [
    (lambda image: b"", "not an ELF file"),
    (lambda image: b"#!/bin/sh\n" * 20, "not an ELF file"),
    (lambda image: image[:20], "truncated"),
    (lambda image: image[:len(image) // 2], "truncated"),
    (lambda image: image[:-1], "truncated"),
    (lambda image: image.replace(b".debug_info", b".other_info"), "no DWARF"),
], ids=["empty", "script", "header cut", "half", "last byte cut", "no DWARF"])
def test_bad_file(game, tmp_path, damage, cause):
    game.write_bytes(damage(game.read_bytes()))
    for options in ([], ["-o", tmp_path / "out"], ["--btf-file", tmp_path / "out"]):
        assert assert_refused(game, cause, *options).startswith(f"dwarf2ctf: {game}: ")
    assert list(tmp_path.iterdir()) == [game]


def test_missing_file(tmp_path):
    assert "absent: cannot open: No such file" in harness.refusal(tmp_path / "absent")


def test_output_that_cannot_be_written(game, tmp_path):
    assert_refused(game, "No such file", "-o", tmp_path / "absent/out")
    assert_refused(game, "No such file", "--ctf", "--btf-file", tmp_path / "absent/out")
    with open("/dev/full", "w") as full:
        assert_refused(game, "No space left", "--btf-file", "-", stdout=full)
        assert "standard output" in harness.refusal("--json", game, stdout=full)


def test_a_bare_container_never_replaces_the_input(game, tmp_path):
    (tmp_path / "link").symlink_to(game)
    for name in (game, tmp_path / "link"):
        assert_refused(game, "is an input", "--ctf-file", name)


def test_dynsym_needs_one(tmp_path):
    assert_refused(compile_c(tmp_path / "game.o", SOURCE), "no .dynsym", "--dynsym")


@pytest.mark.parametrize("words, cause", [
    ("", "no file"),
    ("--frobnicate a", "unknown option '--frobnicate'"),
    ("-qZv a", "unknown option '-Z'"),
    ("a --label", "'--label' needs a value"),
    ("--dynsym=1 a", "'--dynsym' takes no value"),
    ("--label= a", "empty"),
    ("-j0 a", "from 1 to"),
    ("-j 2x a", "not '2x'"),
    ("--ctf-version 4 a", "auto|2|3"),
    ("--vars some a", "all|percpu|none"),
    ("--reader libdw a", "native|libdwarf"),
    ("--pointer-tags both a", "pointee|self"),
    ("--lang-exclude klingon a", "klingon"),
    ("--btf-without float,int a", "not 'int'"),
    ("dupm a", "put 'dump' first"),
    ("-v verify a", "put 'verify' first"),
    ("-q -v a", "exclude each other"),
    ("-o out a b", "single FILE"),
    ("--btf-file out .", "single FILE"),
    ("--ctf-file - --btf-file - a", "same file"),
    ("--ctf-file - --btf-file /dev/stdout a", "same file"),
    ("--json --btf-file - a", "standard output"),
    ("-o out --btf-file bare a", "nothing to write"),
    ("--distill-base --btf-file out -o out a", "same file"),
    ("--distill-base a", "needs --parent"),
    ("--distill-base --parent p --ctf a", "needs BTF"),
])
def test_usage_error(words, cause, tmp_path):
    assert cause in harness.refusal(*words.split(), status=2, cwd=tmp_path)


def test_a_container_is_not_written_to_a_terminal(game):
    with open((ends := pty.openpty())[0]), open(ends[1], "w") as terminal:
        assert "binary" in harness.refusal("--btf-file=-", game, status=2, stdout=terminal)


@pytest.mark.parametrize("option", ["--btf-file", "-o"])
@pytest.mark.parametrize("other", ["out", "./out", "sub/../out", "link"])
def test_two_names_for_one_output(game, tmp_path, option, other):
    (tmp_path / "sub").mkdir()
    (tmp_path / "link").symlink_to("out")
    line = harness.refusal("--ctf-file=out", "--btf", option, other, game, status=2, cwd=tmp_path)
    assert "same file" in line and not (tmp_path / "out").exists()
    dwarf2ctf("--ctf-file=sub/out", "--btf", option, other, game, cwd=tmp_path)
    assert harness.stats(tmp_path / "sub/out", "ctf") and harness.stats(tmp_path / "out", "btf")


def test_version():
    version = harness.build_info("projectinfo")["version"]
    assert dwarf2ctf("--version", stderr=subprocess.STDOUT).stdout == f"dwarf2ctf {version}\n"
