"""Among many objects, a scan starts from what the last one left. No output may show it."""

import re
import shutil

import pytest

import harness
from harness import CLANG, compile_c, dwarf2ctf, section
from test_excerpts import Unit

SHARED = "struct list { struct list *next; long key; }; struct list *head; "


def count_records(*arguments):
    ran = dwarf2ctf("-v", "-j1", "--btf", "--ctf", *arguments)
    return int(re.search(r"(\d+) distinct record", ran.stdout + ran.stderr)[1])


def check_alone_and_together(objects):
    """Larger files go first, so each order is made by padding, which a writer keeps."""
    alone = [path.with_suffix(".alone") for path in objects]
    records = sum(count_records(path, "-o", out) for path, out in zip(objects, alone))
    for step in (1, -1):
        copies = [shutil.copy(path, path.with_suffix(".copy")) for path in objects]
        for rank, copy in enumerate(copies[::step], 1):
            with open(copy, "r+b") as file:
                file.truncate(rank << 18)
        assert count_records(*copies) == records
        for copy, expected in zip(copies, alone):
            for name in (".BTF", ".SUNW_ctf"):
                assert section(copy, name) == section(expected, name)


@pytest.mark.collisions
def test_clashing_definitions_stay_in_their_files(tmp_path):
    units = [Unit(0, f"unit{n}").compile(tmp_path) for n in range(5)]
    harness.run("ld", "-r", "-o", tmp_path / "two.o", *units[:2])
    check_alone_and_together([tmp_path / "two.o", *units[1:]])


def test_pointers_of_another_size(tmp_path):
    check_alone_and_together([
        compile_c(tmp_path / f"{n}.o", SHARED, cc=CLANG, flags=("-c", f"--target={cpu}-linux-gnu"))
        for n, cpu in enumerate(["x86_64", "i386", "i386", "aarch64"])
    ])


def test_knots_stay_in_their_files(tmp_path):
    """With its name made empty, the struct lies on a cycle through no stub."""
    knot = "struct nameless { struct nameless *again; struct list *list; } knot;"
    objects = [compile_c(tmp_path / f"{n}.o", f"{SHARED} char own[{n + 1}]; {text}")
               for n, text in enumerate(["", knot, "", knot, knot, ""])]
    for path in objects:
        path.write_bytes(path.read_bytes().replace(b"nameless", bytes(8)))
    check_alone_and_together(objects)


def test_modules_after_a_relocatable_kernel(tmp_path):
    """Their names extend the kernel's, and its own extend none. On two threads it has no stock."""
    kernel = compile_c(tmp_path / "vmlinux.o", SHARED)
    module = compile_c(tmp_path / "module.o", f"struct own {{ char tag; }} own; {SHARED}")
    for jobs in "12":
        dwarf2ctf("merge", "-j", jobs, "--gnu-ctf-archive", tmp_path / jobs, "--parent", kernel,
                  module)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
