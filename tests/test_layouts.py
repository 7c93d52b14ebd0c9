"""Seeded random structs, whose sizes and offsets the compiler itself states."""

import random
import struct
from typing import NamedTuple

import pytest

import harness
import typeinfo
from harness import CLANG, FORMATS, GCC, compile_c, dwarf2ctf
from objects import complaints

INTEGERS = {"char": 8, "unsigned char": 8, "short": 16, "int": 32, "unsigned": 32, "long long": 64}
OTHERS = ["long", "float", "double", "long double", "_Bool", "void *", "enum hue", "callback"]
PRELUDE = "enum hue { RED, GREEN = 300 };\ntypedef int (*callback)(const char *, ...);\n"
ATTRIBUTES = ["", "", "", "__attribute__((packed))", "__attribute__((aligned(32)))"]


class Member(NamedTuple):
    name: str
    declaration: str
    is_bit_field: bool = False


def random_member(chance, name, earlier):
    kind = chance.random()
    if kind < 0.4:
        integer, bits = chance.choice(sorted(INTEGERS.items()))
        return Member(name, f"{integer} {name} : {chance.randint(1, bits - 1)};", True)
    base = chance.choice(earlier if kind < 0.55 and earlier else [*INTEGERS, *OTHERS])
    dimensions = "".join(f"[{chance.randint(1, 3)}]" for _ in range(chance.choice([0, 0, 1, 2])))
    return Member(name, f"{base} {chance.choice(['', 'const', 'volatile'])} {name}{dimensions};")


def random_types(seed):
    """Yield each type's name, its definition and its members."""
    chance, earlier = random.Random(seed), []
    for number in range(24):
        name = f"{chance.choice(['struct', 'struct', 'struct', 'union'])} t{number}"
        members = [random_member(chance, f"m{i}", earlier[:8]) for i in range(chance.randint(1, 9))]
        lines = [member.declaration for member in members]
        if len(lines) > 3:
            lines[1:3] = [f"{chance.choice(['struct', 'union'])} {{ {lines[1]} {lines[2]} }};"]
        if chance.random() < 0.3:
            lines.insert(1, chance.choice(["int : 0;", "int : 5;"]))
        yield name, f"{name} {{ {' '.join(lines)} }} {chance.choice(ATTRIBUTES)};", members
        earlier.append(name)


def source_with_answers(types):
    """Each answer is a constant in a section of its own. A bit-field's has only its bits set."""
    lines = [PRELUDE]

    def answer(type, label, value):
        lines.append(f'const {type} {label} __attribute__((section(".{label}"))) = {value};')

    for name, definition, members in types:
        tag = name.split()[1]
        lines += [definition, f"{name} *use_{tag};"]
        answer("unsigned", tag, f"sizeof({name})")
        for member, _, is_bit_field in members:
            if is_bit_field:
                answer(name, f"{tag}_{member}", f"{{ .{member} = -1 }}")
            else:
                answer("unsigned", f"{tag}_{member}", f"__builtin_offsetof({name}, {member})")
    return "\n".join(lines)


def read_answers(path, types):
    """Yield the start of each fact that the containers must hold."""
    elf = typeinfo.Elf(path.read_bytes())
    sections = {typeinfo.string_at(elf.names, s.name)[1:]: elf.body(s) for s in elf.sections}

    def number(label):
        return struct.unpack(elf.order + "I", sections[label])[0]

    for name, _, members in types:
        tag = name.split()[1]
        yield f"{name} size {number(tag)}"
        for member, _, is_bit_field in members:
            if is_bit_field:
                step = 1 if elf.order == ">" else -1
                bits = "".join(f"{byte:08b}"[::step] for byte in sections[f"{tag}_{member}"])
                yield f"member {tag}.{member} at {bits.index('1')} bits {bits.count('1')}"
            else:
                yield f"member {tag}.{member} at {8 * number(f'{tag}_{member}')}"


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
    types = list(random_types(f"{cc} {target} {version}"))
    flags = ("-c", "-w", target, f"-gdwarf-{version}", "-gstrict-dwarf")
    path = compile_c(tmp_path / "types.o", source_with_answers(types), cc=cc, flags=flags)
    answers = set(read_answers(path, types))
    dwarf2ctf(path)
    for format in FORMATS:
        found = harness.facts(path, format, only="struct,union,member")
        harness.compare({fact.split(" type ")[0] for fact in found}, answers)
        harness.stats(path, format)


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
