"""The sample program of testdata/objects, and what tests of ELF files say about it."""

import re
import struct
from pathlib import Path

import typeinfo
from harness import FORMATS, GCC, SECTIONS, TESTDATA, check, compile_c, facts, run

UNIT, MAIN = TESTDATA / "objects" / "unit.c", TESTDATA / "objects" / "main.c"
EXPECT = """
    struct packet size 16
    member packet.words at 64 type [3] short
    func packet_length type fn(ptr const struct packet) -> int
    func packet_word type fn(ptr struct packet, int) -> short
    var last_packet type struct packet
    var tentative_count type int
    var tentative_port type unsigned short
"""
ALIAS = "func packet_size type fn(ptr const struct packet) -> int"


def make_object(path, *flags, cc=GCC):
    return compile_c(path, UNIT, cc=cc, flags=("-c", *flags))


def make_program(path, *flags):
    return compile_c(path, UNIT, MAIN, flags=flags)


def assert_runs(path):
    assert run(path, input="").stdout == "length 5\n"


def assert_typed(path):
    """Assert that both containers describe unit.c, whichever compiler named its integers."""
    for format in FORMATS:
        found = {typeinfo.usual(fact) for fact in facts(path, format)}
        wanted = {typeinfo.usual(line.strip()) for line in EXPECT.strip().splitlines()}
        assert not wanted - found, format
    check(path, "ctf", ALIAS)


def elf_of(path):
    return typeinfo.Elf(Path(path).read_bytes())


def sections_of(path):
    """Each section's header, less its offset, and contents; not those that a conversion writes."""
    elf = elf_of(path)
    written = (*SECTIONS.values(), ".shstrtab")
    return [
        (entry._replace(offset=0), b"" if entry.type == 8 else elf.body(entry))
        for entry in elf.sections
        if typeinfo.string_at(elf.names, entry.name) not in written
    ]


def complaints(path):
    """What eu-elflint has against the file, without section numbers."""
    text = run("eu-elflint", "--gnu-ld", "-q", path, status=None).stdout
    return set(re.sub(r"\[ *\d+\]", "", text).splitlines())


def patch(path, offset, layout, *values):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(struct.pack(layout, *values))
