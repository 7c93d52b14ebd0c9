"""Seeded random structs, whose sizes and offsets the compiler itself states."""

import random

import pytest

import harness
import random_layouts
from harness import CLANG, FORMATS, GCC, compile_c, dwarf2ctf
from objects import complaints

TARGETS = [
    (GCC, "-m64"),
    (GCC, "-m32"),
    (CLANG, "--target=x86_64-linux-gnu"),
    (CLANG, "--target=arm-linux-gnueabi"),
    (CLANG, "--target=powerpc-linux-gnu"),
    (CLANG, "--target=s390x-linux-gnu"),
]


@pytest.mark.parametrize("version", [2, 3, 4, 5])
@pytest.mark.parametrize("cc, target", TARGETS)
def test_layouts_are_the_compilers(cc, target, version, tmp_path):
    program = random_layouts.Program(random.Random(f"{cc} {target} {version}"))
    compiler = [cc, "-w", target, "-g", f"-gdwarf-{version}", "-gstrict-dwarf"]
    text = program.source(range(len(program.records)))
    text += "".join(f"{r.type} *use_{r.name};" for r in program.records)
    expected = random_layouts.compiled_layouts(program, compiler, text, tmp_path / "types.c")
    path = tmp_path / "types.o"
    dwarf2ctf(path)
    for format in FORMATS:
        assert not random_layouts.differences(expected, random_layouts.stored_layouts(path, format))
        harness.stats(path, format)


@pytest.mark.parametrize("seed", range(4))
def test_layouts_survive_links_parents_and_headers(seed, tmp_path):
    command, faults = random_layouts.try_seed(seed, tmp_path)
    assert not faults, command


PROGRAM = """
#include <stdio.h>
#include <sys/stat.h>
struct stat status;
__thread int calls;
int twice(int n) { return 2 * n + calls++; }
int main(void) { return printf("%d %d", (int)sizeof(status), twice(21)) < 0; }
"""


@pytest.mark.parametrize("cc, flags", [
    (GCC, "-O2 -fno-inline"),
    (GCC, "-no-pie"),
    (GCC, "-static"),
    (CLANG, "-fuse-ld=lld"),
])
def test_a_converted_program_still_runs(cc, flags, tmp_path):
    path = compile_c(tmp_path / "program", PROGRAM, cc=cc, flags=flags.split())
    output, known = harness.run(path).stdout, complaints(path)
    dwarf2ctf(path)
    assert harness.run(path).stdout == output
    assert complaints(path) <= known
    for format in FORMATS:
        harness.check(path, format, f"""
            struct stat size {output.split()[0]}
            var status type struct stat
            func twice type fn(int) -> int""")
    header = harness.run("bpftool", "btf", "dump", "file", path, "format", "c").stdout
    compile_c(tmp_path / "header.o", header, flags=("-c", "-DBPF_NO_PRESERVE_ACCESS_INDEX"))
