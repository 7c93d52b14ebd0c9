"""For one file, only an excerpt of a BTF base is read. The child must not show it."""

import random
import re
import shutil
import struct

import pytest

import harness
from harness import CLANG, compile_c, dwarf2ctf, section

TYPES = 60
SCALARS = ["int", "unsigned char", "long", "double"]


class Unit:
    """The program of a seed, as seen by one unit: some structs are only declared, or differ."""

    def __init__(self, seed, view):
        self.common, self.own = random.Random(seed), random.Random(f"{seed} {view}")
        self.view = view
        self.lines = [f"struct s{n}; typedef int only_{view}_{n};" for n in range(TYPES)]
        for number in range(TYPES):
            self.declare(number)

    def type(self, known, depth):
        """Typedefs are numbered below `known`."""
        choice = self.common.randrange(10 if depth else 4)
        if choice == 0 or not known:
            text = self.common.choice(SCALARS)
            return f"only_{self.view}_{known}" if self.own.random() < 0.2 else text
        if choice == 1:
            return f"t{self.common.randrange(known)}"
        if choice <= 3:
            return f"struct s{self.common.randrange(TYPES)} *"
        if choice <= 6:
            return f"{self.common.choice(['struct', 'union'])} {self.body(known, depth - 1)}"
        if choice == 7:
            return f"__typeof__({self.type(known, depth - 1)}) const" + self.common.choice(
                ["[2]", "[2][3]", " *", ' __attribute__((btf_type_tag("user"))) *'])
        if choice == 8:
            parameters = [self.type(known, 0) for _ in range(self.common.randint(1, 3))]
            return f"void (*)({', '.join(parameters)})"
        return f"enum {{ E{self.common.getrandbits(40)} = {self.own.random() < 0.1:d} }}"

    def body(self, known, depth):
        members = []
        for letter in "abc"[:self.common.randint(1, 3)]:
            name = f"{letter}{self.view}" if self.own.random() < 0.03 else letter
            tag = '__attribute__((btf_decl_tag("hot")))' if self.common.random() < 0.1 else ""
            members.append(f"__typeof__({self.type(known, depth)}) {name} {tag};")
        return "{ " + " ".join(members) + " }"

    def declare(self, number):
        body, parameter = self.body(number, 3), self.type(number, 0)
        self.lines.append(f"typedef __typeof__({self.type(number, 2)}) t{number};")
        if self.own.random() < 0.7:
            self.lines.append(f"struct s{number} {body}; struct s{number} v{number}_{self.view};")
        self.lines.append(f"__attribute__((weak)) void f{number}(__typeof__({parameter}) p) {{}}")

    def compile(self, directory):
        return compile_c(directory / f"{self.view}.o", "\n".join(self.lines), cc=CLANG,
                         flags=("-c", "-w"))


@pytest.mark.collisions
@pytest.mark.parametrize("seed, writer", [(0, "ours"), (3, "ours"), (1, "pahole"), (10, "pahole")])
def test_a_random_child_is_the_same_alone_and_among_others(seed, writer, tmp_path):
    base = tmp_path / "base"
    units = [Unit(seed, f"base{n}").compile(tmp_path) for n in range(1 + seed % 2)]
    harness.run("ld", "-r", "-o", base, *units)
    if writer == "pahole":
        harness.run("pahole", "-J", base)
    else:
        dwarf2ctf("--btf", base)
    children = [Unit(seed, f"child{n}").compile(tmp_path) for n in range(4)]
    for options in ((), ("--distill-base",)):
        copies = [shutil.copy(child, child.with_suffix(".copy")) for child in children]
        dwarf2ctf("--btf", *options, "--parent", base, *copies)
        for child, copy in zip(children, copies):
            dwarf2ctf("--btf", *options, "--parent", base, child, "-o", tmp_path / "alone")
            assert section(tmp_path / "alone", ".BTF") == section(copy, ".BTF")


def test_a_forward_is_bound_to_a_definition_that_the_base_repeats(tmp_path):
    """The child lacks a member's name, so its excerpt cannot tell that the two are equal."""
    strings = b"\0int\0slot\0hidden\0"
    integer, slot = [1, 1 << 24, 4, 1 << 24 | 32], [5, 4 << 24 | 1, 4, 10, 1, 0]
    types = struct.pack("<16I", *integer, *slot, *slot)
    base, child = tmp_path / "base", compile_c(tmp_path / "child.o", "struct slot *next;")
    base.write_bytes(struct.pack("<HBB5I", 0xeb9f, 1, 0, 24, 0, len(types), len(types),
                                 len(strings)) + types + strings)
    dwarf2ctf("--btf", "--parent", base, child)
    assert not harness.facts(child, "btf", base, own=True, only="forward")


def test_damage_is_told_by_the_ids_of_the_base(tmp_path):
    base = compile_c(tmp_path / "base.o", "struct unused { int a; } u; typedef int word; word w;")
    child, bare = compile_c(tmp_path / "child.o", "typedef int word; word w;"), tmp_path / "bare"
    dwarf2ctf("--btf", base)
    dump = harness.run("bpftool", "btf", "dump", "file", base).stdout
    number, target = re.search(r"\[(\d+)\] TYPEDEF 'word' type_id=(\d+)", dump).groups()
    typedef = struct.pack("<II", 8 << 24, int(target))
    bare.write_bytes(section(base, ".BTF").replace(typedef, struct.pack("<II", 8 << 24, 999)))
    harness.assert_refused(child, f"typedef {number} 'word' refers to type 999", "--btf",
                           "--parent", bare)
