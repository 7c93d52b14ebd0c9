"""How time and memory grow with the input, on DWARF that is generated in five shapes."""

from __future__ import annotations

import struct
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from measure import Command, file_sizes, print_table, seconds, size

GROWTH = 10
UNIT, INTEGER, STRUCT, MEMBER, POINTER, TYPEDEF = range(1, 7)
NAME, BYTE_SIZE, TYPE = b"\x03\x08", b"\x0b\x06", b"\x49\x13"  # each an attribute and its form
LANGUAGE, ENCODING, LOCATION = b"\x13\x0b", b"\x3e\x0b", b"\x38\x0f"
ABBREVIATIONS = {  # the tag, whether it has children, and its attributes
    UNIT: b"\x11\x01" + LANGUAGE,
    INTEGER: b"\x24\x00" + NAME + BYTE_SIZE + ENCODING,
    STRUCT: b"\x13\x01" + NAME + BYTE_SIZE,
    MEMBER: b"\x0d\x00" + NAME + TYPE + LOCATION,
    POINTER: b"\x0f\x00" + TYPE,
    TYPEDEF: b"\x16\x00" + NAME + TYPE,
}
C99, SIGNED, POINTER_DIE_SIZE = 0x0C, 5, 5


def word(value: int) -> bytes:
    return struct.pack("<I", value)


def uleb128(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + uleb128(value >> 7)


class Unit:
    """A DWARF 4 unit. A method that adds a type gives its offset."""

    def __init__(self) -> None:
        self.data = bytearray(struct.pack("<IHIBBB", 0, 4, 0, 8, UNIT, C99))
        self.long = self.add(INTEGER, b"long\0", word(8), bytes([SIGNED]))

    def add(self, code: int, *fields: bytes) -> int:
        offset = len(self.data)
        self.data += bytes([code]) + b"".join(fields)
        return offset

    def typedef(self, name: str, target: int) -> int:
        return self.add(TYPEDEF, name.encode(), b"\0", word(target))

    def pointer(self, target: int) -> int:
        return self.add(POINTER, word(target))

    def pointer_to_next(self) -> int:
        return self.pointer(len(self.data) + POINTER_DIE_SIZE)

    def struct(self, name: str, members: Sequence[tuple[str, int]]) -> int:
        offset = self.add(STRUCT, name.encode(), b"\0", word(8 * len(members)))
        for place, (member, target) in enumerate(members):
            self.add(MEMBER, member.encode(), b"\0", word(target), uleb128(8 * place))
        self.data.append(0)
        return offset

    def linked_structs(self, prefix: str, count: int, last: int) -> int:
        """Structs that each point to themselves and to the one before."""
        for number in range(count):
            members = [("before", self.pointer(last)), ("next", self.pointer_to_next())]
            last = self.struct(f"{prefix}{number}", [*members, ("value", self.long)])
        return last

    def finish(self) -> bytes:
        return word(len(self.data) - 3) + self.data[4:] + b"\0"


def many_units(count: int) -> Iterator[Unit]:
    for number in range(count):
        unit = Unit()
        unit.linked_structs(f"own{number}_", 5, unit.linked_structs("shared", 50, unit.long))
        yield unit


def huge_unit(count: int) -> Iterator[Unit]:
    unit = Unit()
    for number in range(count // 10):
        unit.linked_structs(f"group{number}_", 10, unit.long)
    yield unit


def huge_struct(count: int) -> Iterator[Unit]:
    unit = Unit()
    unit.struct("huge", [(f"member{number}", unit.long) for number in range(count)])
    yield unit


def long_chains(count: int) -> Iterator[Unit]:
    """Two units whose chains differ only at the far end, so that no link may be merged."""
    for end in ("one", "other"):
        unit = Unit()
        alias = pointer = start = unit.typedef(end, unit.long)
        for number in range(count):
            alias, pointer = unit.typedef(f"alias{number}", alias), unit.pointer(pointer)
        unit.linked_structs("link", count, start)
        yield unit


def one_name(count: int) -> Iterator[Unit]:
    for number in range(count):
        unit = Unit()
        members = [("next", unit.pointer_to_next()), (f"member{number}", unit.long)]
        unit.struct("holder", [("data", unit.pointer(unit.struct("private", members)))])
        yield unit


SHAPES: dict[str, tuple[Callable[[int], Iterator[Unit]], int]] = {
    "units": (many_units, 2000),
    "structs in one unit": (huge_unit, 30000),
    "members of one struct": (huge_struct, 100000),
    "links in each chain": (long_chains, 7000),
    "structs of one name": (one_name, 15000),
}


def write_object(path: Path, units: Iterable[Unit]) -> None:
    table = b"".join(bytes([code]) + rest + b"\0\0" for code, rest in ABBREVIATIONS.items())
    sections = {"abbrev": table + b"\0", "info": b"".join(unit.finish() for unit in units)}
    source = ""
    for name, contents in sections.items():
        (path.parent / name).write_bytes(contents)
        source += f'.section .debug_{name}\n.incbin "{name}"\n'
    subprocess.run(["as", "-o", path.name], input=source, text=True, cwd=path.parent, check=True)


def report(dwarf2ctf: Sequence[str | Path], scratch: Path, runs: int) -> None:
    rows = [["Input", "Count", "Wall", "CPU", "Peak RSS", "CPU grows", "RSS grows"]]
    ctf, btf = scratch / "out.ctf", scratch / "out.btf"
    for name, (generate, count) in SHAPES.items():
        commands = []
        for scale in (1, GROWTH):
            path = scratch / f"scale{scale}.o"
            write_object(path, generate(count * scale))
            words = [*dwarf2ctf, "--ctf-file", ctf, "--btf-file", btf, path]
            commands.append(Command(words, file_sizes(ctf, btf)))
        for command in commands * runs:
            command.run()
        small, large = commands
        rows.append([
            name,
            f"{count}, {count * GROWTH}",
            f"{seconds(small.wall)}, {seconds(large.wall)}",
            f"{seconds(small.cpu)}, {seconds(large.cpu)}",
            f"{size(small.peak)}, {size(large.peak)}",
            f"{large.cpu / small.cpu:.1f}x",
            f"{large.peak / small.peak:.1f}x",
        ])
    print_table(rows)
