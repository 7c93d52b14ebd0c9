"""How time and memory grow with the input, on DWARF that is generated in many shapes."""

from __future__ import annotations

import struct
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from measure import Command, print_table, seconds, size

GROWTH = 10
UNIT, INTEGER, STRUCT, MEMBER, POINTER, TYPEDEF, NAMESPACE = range(1, 8)
NAME, BYTE_SIZE, TYPE = b"\x03\x08", b"\x0b\x06", b"\x49\x13"  # each an attribute and its form
LANGUAGE, ENCODING, LOCATION = b"\x13\x0b", b"\x3e\x0b", b"\x38\x0f"
ABBREVIATIONS = {  # the tag, whether it has children, and its attributes
    UNIT: b"\x11\x01" + LANGUAGE,
    INTEGER: b"\x24\x00" + NAME + BYTE_SIZE + ENCODING,
    STRUCT: b"\x13\x01" + NAME + BYTE_SIZE,
    MEMBER: b"\x0d\x00" + NAME + TYPE + LOCATION,
    POINTER: b"\x0f\x00" + TYPE,
    TYPEDEF: b"\x16\x00" + NAME + TYPE,
    NAMESPACE: b"\x39\x01" + NAME,
}
C99, CPLUSPLUS, SIGNED, POINTER_DIE_SIZE = 0x0C, 0x04, 5, 5


def word(value: int) -> bytes:
    return struct.pack("<I", value)


def uleb128(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + uleb128(value >> 7)


class Unit:
    """A DWARF 4 unit. A method that adds a type gives its offset."""

    def __init__(self, language: int = C99) -> None:
        self.data = bytearray(struct.pack("<IHIBBB", 0, 4, 0, 8, UNIT, language))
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


def clashes_behind_typedef(count: int) -> Iterator[Unit]:
    """Two units define many structs differently, which many more reach through one typedef."""
    for member in ("one", "other"):
        unit = Unit()
        parts = [unit.struct(f"part{number}", [(member, unit.long)]) for number in range(count)]
        body = unit.struct("", [(f"to{part}", unit.pointer(part)) for part in parts])
        context = unit.pointer(unit.typedef("context", body))
        for number in range(count):
            unit.struct(f"user{number}", [("context", context)])
        yield unit


def nested_namespaces(count: int) -> Iterator[Unit]:
    unit = Unit(CPLUSPLUS)
    for number in range(count):
        unit.add(NAMESPACE, b"n\0")
        unit.typedef(f"alias{number}", unit.long)
    unit.data += bytes(count)
    yield unit


def shared_anonymous(count: int, members: int) -> Iterator[Unit]:
    unit = Unit()
    body = unit.struct("", [(f"member{number}", unit.long) for number in range(members)])
    pointer = unit.pointer(body)
    for number in range(count):
        unit.typedef(f"user{number}", pointer)
    yield unit


def look_alikes(count: int) -> Iterator[Unit]:
    """Structs of one name and layout, which differ only in what their members point to."""
    for number in range(count):
        unit = Unit()
        pointer = unit.struct("private", [(f"member{number}", unit.long)])
        members = []
        for place in range(20):
            pointer = unit.pointer(pointer)
            members.append((f"data{place}", pointer))
        unit.struct("holder", members)
        yield unit


def write_object(path: Path, units: Iterable[Unit]) -> None:
    table = b"".join(bytes([code]) + rest + b"\0\0" for code, rest in ABBREVIATIONS.items())
    sections = {"abbrev": table + b"\0", "info": b"".join(unit.finish() for unit in units)}
    source = ""
    for name, contents in sections.items():
        (path.parent / name).write_bytes(contents)
        source += f'.section .debug_{name}\n.incbin "{name}"\n'
    subprocess.run(["as", "-o", path.name], input=source, text=True, cwd=path.parent, check=True)


Words = Sequence[str | Path]
Job = Callable[[Words, Path, int], Words]  # writes inputs into a folder, and gives the arguments


def outputs(folder: Path) -> Words:
    return ["--ctf-file", folder / "out.ctf", "--btf-file", folder / "out.btf"]


def converted(dwarf2ctf: Words, path: Path, units: Iterable[Unit]) -> Path:
    write_object(path, units)
    subprocess.run([*dwarf2ctf, "-q", path], check=True)
    return path


def convert(generate: Callable[[int], Iterator[Unit]]) -> Job:
    def job(_: Words, folder: Path, count: int) -> Words:
        write_object(folder / "input.o", generate(count))
        return [*outputs(folder), folder / "input.o"]

    return job


def diff(dwarf2ctf: Words, folder: Path, count: int) -> Words:
    old = converted(dwarf2ctf, folder / "old.o", shared_anonymous(count, count))
    new = converted(dwarf2ctf, folder / "new.o", shared_anonymous(count, count + 1))
    return ["diff", old, new]


def diff_by_names(dwarf2ctf: Words, folder: Path, count: int) -> Words:
    path = converted(dwarf2ctf, folder / "input.o", huge_unit(count))
    (folder / "names").write_text("".join(f"group{number}_9\n" for number in range(count // 10)))
    return ["diff", "--names", folder / "names", path, path]


def subtract(dwarf2ctf: Words, folder: Path, count: int) -> Words:
    parent = converted([*dwarf2ctf, "--ctf", "--ctf-version", "3", "--btf"], folder / "parent.o",
                       look_alikes(count))
    return ["--parent", parent, *convert(look_alikes)(dwarf2ctf, folder, count)]


def archive(_: Words, folder: Path, count: int) -> Words:
    write_object(folder / "member.o", huge_unit(20))
    subprocess.run(["ar", "qcS", "input.a", *["member.o"] * count], cwd=folder, check=True)
    return [folder / "input.a", "-o", folder / "output.a"]


class Row(NamedTuple):
    title: str
    job: Job
    smaller_count: int
    statuses: Sequence[int] = (0,)


ROWS = {
    "units": Row("Units", convert(many_units), 2000),
    "structs": Row("Structs in one unit", convert(huge_unit), 30000),
    "members": Row("Members of one struct", convert(huge_struct), 100000),
    "chains": Row("Links in each chain of types", convert(long_chains), 7000),
    "namesakes": Row("Structs of one name", convert(one_name), 15000),
    "clashes": Row("Clashing names behind one typedef", convert(clashes_behind_typedef), 6000),
    "namespaces": Row("Nested namespaces, refused", convert(nested_namespaces), 30000, (1,)),
    "diff": Row("Users and members of an anonymous struct, in diff", diff, 6000, (1,)),
    "names": Row("Structs, a tenth of them named to diff", diff_by_names, 20000),
    "parent": Row("Look-alike structs in a parent and its child", subtract, 1000),
    "archive": Row("Members of an archive", archive, 1000),
}


def report(names: Sequence[str], program: Path, threads: int, scratch: Path, runs: int) -> None:
    table = [["Input", "Count", "Wall", "CPU", "Peak RSS", "CPU grows", "RSS grows"]]
    for name in names:
        title, job, count, statuses = ROWS[name]
        commands = []
        for scale in (1, GROWTH):
            folder = scratch / f"{name}{scale}"
            folder.mkdir()
            arguments = job([program], folder, count * scale)
            options = [] if job in (diff, diff_by_names) else [f"-j{threads}"]
            commands.append(Command([program, *options, *arguments], statuses=statuses))
        for command in commands * runs:
            command.run()
        small, large = commands
        table.append([
            title,
            f"{count}, {count * GROWTH}",
            f"{seconds(small.wall)}, {seconds(large.wall)}",
            f"{seconds(small.cpu)}, {seconds(large.cpu)}",
            f"{size(small.peak)}, {size(large.peak)}",
            f"{large.cpu / small.cpu:.1f}x",
            f"{large.peak / small.peak:.1f}x",
        ])
    print_table(table)
