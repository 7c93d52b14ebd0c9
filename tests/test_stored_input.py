"""Stored types as the input of a conversion: --from, bare containers and standard input."""

import gzip
import shutil

import pytest

import harness
from harness import CLANG, FORMATS, LAYOUT_FACTS, SHARED, compile_c, dwarf2ctf, facts, refusal

COMMON = """
typedef unsigned long word;
enum state { IDLE, BUSY = -1 };
struct task { word map[2][3]; unsigned flags : 3; enum state state; struct task *next; };
"""
KERNEL = COMMON + """
struct secret { int key; } secret;
struct task first;
int schedule(struct task *task) { return task->flags; }
int yield(struct task *task) __attribute__((alias("schedule")));
"""
DRIVER = COMMON + """
struct driver { struct task task; char name[5]; } driver;
int probe(struct driver *driver, word id) { return id; }
"""
SYMBOLS = "func,var"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Libraries with only DWARF, and as NAME.btf and NAME.ctf with only that."""
    directory = tmp_path_factory.mktemp("stored")
    for name, source in (("kernel", KERNEL), ("driver", DRIVER)):
        path = compile_c(directory / name, source, flags=SHARED)
        harness.run("strip", "-g", path, "-o", directory / "bare")
        for format in FORMATS:
            parent = ["--parent", directory / f"kernel.{format}"] * (name == "driver")
            dwarf2ctf(f"--{format}", *parent, "--debug-file", path,
                      "-o", directory / f"{name}.{format}", directory / "bare")
    return directory


def test_btf_gives_the_ctf_that_dwarf_does(built, tmp_path):
    dwarf2ctf("--from", "btf", "--ctf", "-o", tmp_path / "out", built / "kernel.btf")
    harness.compare(facts(tmp_path / "out", "ctf"), facts(built / "kernel.ctf", "ctf"))
    assert {fact.split()[1] for fact in facts(tmp_path / "out", "ctf", only=SYMBOLS)} == {
        "secret", "first", "schedule", "yield"}


def test_ctf_gives_btf_that_bpftool_reads(built, tmp_path):
    out = tmp_path / "out"
    dwarf2ctf("--from", "ctf", "--btf-file", out, built / "kernel.ctf")
    harness.compare(facts(out, only=LAYOUT_FACTS), facts(built / "kernel.btf", only=LAYOUT_FACTS),
                    ctf=True)
    assert "FUNC 'yield'" in harness.run("bpftool", "btf", "dump", "file", out).stdout


@pytest.mark.parametrize("target", ["x86_64", "powerpc"])
def test_bare_input_keeps_its_machine_and_counts_losses(target, tmp_path):
    source = KERNEL + "enum wide { WIDE = 1ULL << 40 } wide;"
    path = compile_c(tmp_path / "k.o", source, cc=CLANG, flags=("-c", f"--target={target}"))
    btf, ctf, out = (tmp_path / name for name in ("btf", "ctf", "out"))
    dwarf2ctf("--btf-file", btf, "--ctf-file", ctf, path)
    losses = harness.summary("--ctf-file", out, btf)["total"]["ctf"]["losses"]
    assert {loss["reason"]: loss["count"] for loss in losses} == {
        "enumerators cut to 32 bits": 1,
        "functions and variables left out for want of a symbol": 4,
    }
    assert harness.load(out).dialect == harness.load(ctf).dialect
    harness.compare(facts(out), facts(ctf))


def test_boot_image_on_standard_input(built):
    btf = harness.section(built / "kernel.btf", ".BTF")
    image = gzip.compress(bytes(56) + b"ARMd" + btf)
    assert dwarf2ctf("--btf-file", "-", "-", input=image, text=False).stdout == btf


@pytest.mark.parametrize("source, format", [("btf", "ctf"), ("ctf", "btf")])
def test_child_stands_alone_with_what_it_reaches(source, format, built, tmp_path):
    out = tmp_path / "out"
    dwarf2ctf("--from", source, "--parent", built / f"kernel.{source}", f"--{format}-file", out,
              built / f"driver.{source}")
    assert facts(out, only="struct") == {"struct task size 64", "struct driver size 72"}


def test_child_becomes_a_child_in_a_walk(built, tmp_path):
    kernel, tree = tmp_path / "kernel.ctf", tmp_path / "tree"
    tree.mkdir()
    dwarf2ctf("--from", "btf", "--ctf", "-o", kernel, built / "kernel.btf")
    shutil.copy(built / "driver.btf", tree / "driver")
    shutil.copy(built / "driver", tree / "only-dwarf")
    (tree / "bare").write_bytes(harness.section(kernel, ".BTF"))
    summary = harness.summary("--from", "btf", "--ctf", "--parent", kernel, tree)
    assert (summary["converted"], summary["skipped"]) == (1, 2)
    harness.compare(facts(tree / "driver", "ctf", kernel, own=True),
                    facts(built / "driver.ctf", "ctf", built / "kernel.ctf", own=True))


def test_vars_applies(built, tmp_path):
    dwarf2ctf("--from=btf", "--vars=none", "--btf-file", tmp_path / "out", built / "kernel.btf")
    assert {fact.split()[1] for fact in facts(tmp_path / "out", only=SYMBOLS)} == {"schedule"}


def test_refusals(built, tmp_path):
    bare, out = tmp_path / "bare", tmp_path / "out"
    bare.write_bytes(harness.section(built / "kernel.btf", ".BTF"))
    harness.assert_refused(bare, "--ctf-file or --btf-file")
    harness.assert_refused(bare, "is an input", "--btf-file", bare)
    harness.assert_refused(bare, "no DWARF", "--from=dwarf", "--btf-file", out)
    harness.assert_refused(bare, "holds no CTF", "--from=ctf", "--btf-file", out)
    harness.assert_refused(bare, "holds no CTF", "--parent", built / "kernel.btf",
                           "--ctf-file", out)
    assert "--parent" in refusal("--from=btf", "--ctf-file", out, built / "driver.btf")
    assert not out.exists()


@pytest.mark.parametrize("command", ["convert", "merge"])
@pytest.mark.parametrize("form", ["bare", "stripped", "whole"])
def test_ctf_entries_without_names_are_counted(built, tmp_path, command, form):
    path = shutil.copy(built / "kernel.ctf", tmp_path / "kernel")
    if form == "bare":
        path.write_bytes(harness.section(path, ".SUNW_ctf"))
    elif form == "stripped":
        harness.run("objcopy", "-N", "secret", "-N", "first", path)
    report = dwarf2ctf(command, "--from", "ctf", "--btf-file", tmp_path / "out", path).stdout
    assert ("left out for want of a name: 4" in report) == (form != "whole")
