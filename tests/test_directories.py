"""Many files in one run, and what the walk of a directory takes."""

import lzma
import os
import shutil

import pytest

import harness
from harness import FORMATS, MODULE_MARK, compile_c, dwarf2ctf

SOURCE = "struct point { int x, y; } origin; int main(void) { return origin.x; }"
TAKEN = ["bin/tool", "lib/library.so", "modules/packed.ko.xz", "modules/plain.ko"]
SKIPPED = {
    "bin/fifo": "not a regular file",
    "bin/link": "a symbolic link",
    "bin/outside": "a symbolic link",
    "bin/script": "not an ELF file",
    "bin/stripped": "no DWARF",
    "lib/archive.a": "not an ELF file",
    "lib/object.o": "not an executable, shared object or module",
    "lib/tool.debug": "a separate debug file",
    "modules/part.o": "not an executable, shared object or module",
}


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    directory = tmp_path_factory.mktemp("parts")
    compile_c(directory / "tool", SOURCE, flags=())
    compile_c(directory / "library.so", SOURCE, flags=("-shared", "-fPIC"))
    compile_c(directory / "object.o", SOURCE)
    compile_c(directory / "plain.ko", SOURCE + MODULE_MARK)
    harness.run("ar", "rc", "archive.a", "object.o", cwd=directory)
    harness.run("objcopy", "--only-keep-debug", "tool", "tool.debug", cwd=directory)
    harness.run("strip", "-o", "stripped", "tool", cwd=directory)
    shutil.copy(directory / "plain.ko", directory / "part.o")
    (directory / "packed.ko.xz").write_bytes(lzma.compress((directory / "plain.ko").read_bytes()))
    (directory / "script").write_text("#!/bin/sh\n")
    return directory


def make_tree(parts, top):
    for name in (*TAKEN, *SKIPPED):
        path = top / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if (parts / path.name).exists():
            shutil.copy(parts / path.name, path)
    os.mkfifo(top / "bin/fifo")
    (top / "bin/link").symlink_to("tool")
    (top / "bin/outside").symlink_to(parts)
    return top


@pytest.fixture
def tree(parts, tmp_path):
    return make_tree(parts, tmp_path / "tree")


def contents(top):
    files = (path for path in top.rglob("*") if path.is_file() and not path.is_symlink())
    return {str(path.relative_to(top)): path.read_bytes() for path in files}


def test_walk_takes_only_end_products(parts, tree):
    before, outside = contents(tree), contents(parts)
    summary = harness.summary(".", cwd=tree)
    assert [file["path"][2:] for file in summary["files"]] == sorted([*TAKEN, *SKIPPED])
    assert {f["path"][2:]: f["reason"] for f in summary["files"] if "reason" in f} == SKIPPED
    assert [summary[key] for key in ("converted", "skipped", "failed")] == [4, len(SKIPPED), 0]

    after = contents(tree)
    assert sorted(name for name in after if after[name] != before.get(name)) == TAKEN
    assert lzma.decompress(after["modules/packed.ko.xz"]) == after["modules/plain.ko"]
    assert contents(parts) == outside
    for format in FORMATS:
        harness.check(tree / "bin/tool", format, "var origin type struct point")


def test_named_files_are_converted_whatever_they_are(tree):
    names = ["lib/object.o", "lib/archive.a", "lib/tool.debug", "bin/link"]
    assert harness.summary(*names, cwd=tree)["converted"] == len(names)
    assert harness.summary("lib", "lib/object.o", cwd=tree)["converted"] == 2


@pytest.mark.parametrize("twin", ["twin.ko", "earlier.o"])
def test_a_file_with_several_names_is_converted_once(tree, twin):
    os.link(tree / "modules/plain.ko", tree / "modules" / twin)
    assert harness.summary("--btf", "modules", "modules", cwd=tree)["converted"] == 2


@pytest.mark.threads
def test_threads_change_nothing(parts, tmp_path):
    parent = tmp_path / "parent"
    dwarf2ctf("-o", parent, parts / "tool")
    trees = [make_tree(parts, tmp_path / str(threads)) for threads in (1, 8)]
    for top in trees:
        dwarf2ctf(f"-j{top.name}", "--parent", parent, top)
    assert contents(trees[0]) == contents(trees[1])
    for format in FORMATS:
        assert "struct" not in harness.stats(trees[1] / "modules/plain.ko", format, parent)


def test_walk_passes_over_the_parent(tree):
    dwarf2ctf("bin/tool", cwd=tree)
    output = dwarf2ctf("-v", "--parent", "bin/tool", ".", cwd=tree).stdout
    assert "./bin/tool: skipped: the parent\n" in output and "converted 3 files" in output


@pytest.mark.parametrize("output", ["-o", "--btf-file"])
def test_only_modules_are_children_of_a_kernel(tree, output, tmp_path):
    source = """struct kernel_param_ops { int flags; } ops __attribute__((section("__param")));
        __attribute__((section(".init.text"))) void start(void) {}"""
    dwarf2ctf(output, tmp_path / "parent", compile_c(tmp_path / "kernel", source))
    files = harness.summary("--btf", "--parent", tmp_path / "parent", ".", cwd=tree)["files"]
    assert [file["path"][2:] for file in files if file["status"] == "converted"] == TAKEN[2:]


def test_walk_finds_separate_debug_files(tree):
    shutil.move(tree / "lib/tool.debug", tree / "bin")
    harness.run("objcopy", "--add-gnu-debuglink=tool.debug", "stripped", cwd=tree / "bin")
    dwarf2ctf(tree)
    harness.check(tree / "bin/stripped", "btf", "struct point size 8")


def test_one_failure_does_not_stop_the_rest(tree):
    (tree / "bin/cut").write_bytes((tree / "bin/tool").read_bytes()[:999])
    result = dwarf2ctf("absent", ".", cwd=tree, status=1)
    assert [line.split(": ")[1] for line in result.stderr.splitlines()] == ["absent", "./bin/cut"]
    assert "converted 4 files" in result.stdout and "2 failed" in result.stdout


def test_kept_btf_is_one_note_for_all(tree):
    dwarf2ctf(tree)
    (note,) = dwarf2ctf(tree).stderr.splitlines()
    assert "kept the .BTF of 2 files" in note


def test_empty_directory(tmp_path):
    assert dwarf2ctf(tmp_path).stdout.startswith("converted 0 files")


@pytest.mark.parametrize("options, terminal, shown", [
    ([], "xterm", True), (["-q"], "xterm", False), ([], "dumb", False)
])
def test_progress_shows_on_a_terminal(tree, options, terminal, shown):
    env = {"TERM": terminal}
    screen = harness.screen_of(lambda tty: dwarf2ctf(*options, tree, stderr=tty, env=env))
    if shown:
        assert b"%  1/" in screen and screen.endswith(b"\r\x1b[K")
    else:
        assert screen == b""
