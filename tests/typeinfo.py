#!/usr/bin/env python3
"""A strict reader of BTF and CTF (versions 2 and 3) that shares no code with dwarf2ctf.

It restates a container as facts that hold no type ids (grammar: testdata/cases/README.md),
so that containers from different producers and in different formats can be compared.

  facts   FILE           print the facts, sorted
  check   FILE EXPECT    exit 1 unless every line of EXPECT holds
  compare FILE OTHER     exit 1 unless both have the same facts
  stats   FILE           count kinds; exit 1 if two types are structurally the same

FILE is an ELF object or a bare container. A malformed one is exit 2.
"""

from __future__ import annotations

import argparse
import re
import struct
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

QUALIFIERS = ("const", "volatile", "restrict")
TRANSPARENT = (*QUALIFIERS, "typedef", "tag")
AGGREGATES = ("struct", "union")
FACT_WORDS = (
    "struct union member enum enumerator typedef func var base forward params section decltag "
    "header"
).split()


class Malformed(Exception):
    pass


def need(condition: object, message: str) -> None:
    if not condition:
        raise Malformed(message)


class Item(NamedTuple):
    """A member, parameter, enumerator or section variable."""

    name: str
    ref: int
    value: int = 0  # bit offset, enumerator value or byte offset
    width: int = 0  # bit-field width or byte size


@dataclass
class Type:
    kind: str
    name: str = ""
    size: int = 0
    ref: int = 0
    extra: tuple = ()
    items: list[Item] = field(default_factory=list)


@dataclass
class Container:
    format: str
    dialect: tuple[str, int]  # byte order and version, which a child shares with its parent
    types: dict[int, Type]  # the parent's included
    own: list[int]
    strings: bytes = b""
    symbols: list[tuple[str, Type | int]] = field(default_factory=list)  # CTF only
    header: list[str] = field(default_factory=list)


class Cursor:
    def __init__(self, data: bytes, order: str) -> None:
        self.data, self.order, self.at = data, order, 0

    def take(self, layout: str) -> tuple:
        size = struct.calcsize(self.order + layout)
        need(self.at + size <= len(self.data), "a record runs past its section")
        self.at += size
        return struct.unpack_from(self.order + layout, self.data, self.at - size)

    def more(self) -> bool:
        return self.at < len(self.data)


def string_at(table: bytes, offset: int) -> str:
    end = table.find(b"\0", offset)
    need(end >= 0, f"string offset {offset} is outside the string table")
    return table[offset:end].decode(errors="backslashreplace")


class Section(NamedTuple):
    name: int
    type: int
    flags: int
    addr: int
    offset: int
    size: int
    link: int
    info: int
    align: int
    entsize: int


class Elf:
    def __init__(self, data: bytes) -> None:
        self.data, self.wide, self.order = data, data[4] == 2, "<>"[data[5] == 2]
        (start,) = struct.unpack_from(self.order + "IQ"[self.wide], data, (32, 40)[self.wide])
        step, count, names = struct.unpack_from(self.order + "3H", data, (46, 58)[self.wide])
        layout = self.order + ("10I", "IIQQQQIIQQ")[self.wide]
        first = Section(*struct.unpack_from(layout, data, start))
        self.sections = [
            Section(*struct.unpack_from(layout, data, start + i * step))
            for i in range(count or first.size)
        ]
        self.names = self.body(self.sections[first.link if names == 0xFFFF else names])

    def body(self, section: Section) -> bytes:
        need(section.offset + section.size <= len(self.data), "a section runs past the file")
        return self.data[section.offset:section.offset + section.size]

    def find(self, name: str) -> Section | None:
        found = [s for s in self.sections if string_at(self.names, s.name) == name]
        need(len(found) < 2, f"more than one {name}")
        return found[0] if found else None

    def symbol_table(self, link: int) -> Section | None:
        """GNU strip and ld zero the link; readers then take .symtab, else .dynsym."""
        return self.sections[link] if link else self.find(".symtab") or self.find(".dynsym")

    def ctf_symbols(self, table: Section) -> Iterator[tuple[str, bool]]:
        """Yield (name, is a function) for each symbol that has a slot in a CTF container."""
        names, rows = self.body(self.sections[table.link]), Cursor(self.body(table), self.order)
        while rows.more():
            if self.wide:
                offset, info, _, index, value, _ = rows.take("IBBHQQ")
            else:
                offset, value, _, info, _, index = rows.take("IIIBBH")
            name, kind = string_at(names, offset), info & 15
            if kind not in (1, 2) or not index or not offset or name in ("_START_", "_END_"):
                continue
            if kind == 2 or index != 0xFFF1 or value:
                yield name, kind == 2


BTF_KINDS = (
    "? int ptr array struct union enum fwd typedef volatile const restrict "
    "func proto var datasec float decltag tag enum location arguments sites"
).split()


def read_btf_type(c: Cursor, strings: bytes) -> Type:
    name, info, word = c.take("III")
    code, flag, count = info >> 24 & 127, info >> 31, info & 0xFFFFFF
    need(0 < code < len(BTF_KINDS), f"bad BTF info word {info:#x}")
    t = Type(BTF_KINDS[code], string_at(strings, name))
    if t.kind in ("int", "float", "enum", "datasec", "location", *AGGREGATES):
        t.size = word
    else:
        t.ref = word
    if t.kind == "int":
        (data,) = c.take("I")
        t.extra = (data >> 24, data >> 16 & 255, data & 255)
    elif t.kind == "array":
        t.ref, index, length = c.take("III")
        t.extra, t.items = (length,), [Item("", index)]
    elif t.kind == "fwd":
        t.extra = (AGGREGATES[flag],)
    elif t.kind in ("var", "decltag"):
        t.extra = (*c.take("i"), flag)
    elif t.kind in ("func", "tag"):
        t.extra = (count, flag)
    elif t.kind in AGGREGATES:
        for name, ref, at in (c.take("III") for _ in range(count)):
            place = (at & 0xFFFFFF, at >> 24) if flag else (at, 0)
            t.items.append(Item(string_at(strings, name), ref, *place))
    elif t.kind == "enum":
        t.extra = (flag,)
        for _ in range(count):
            name, *low, high = c.take(("II" if code == 19 else "I") + "Ii"[flag])
            t.items.append(Item(string_at(strings, name), 0, high << 32 | low[0] if low else high))
    elif t.kind == "proto":
        t.items = [Item(string_at(strings, n), r) for n, r in (c.take("II") for _ in range(count))]
    elif t.kind == "datasec":
        t.items = [Item("", *c.take("III")) for _ in range(count)]
    elif t.kind == "location":
        t.extra = c.take(f"{1 + count}I")  # the flags, then the values
    elif t.kind == "arguments":
        t.items = [Item("", ref) for ref in c.take(f"{count}I")]
    elif t.kind == "sites":  # two items for each: the function with the offset, and the arguments
        for function, arguments, offset in (c.take("III") for _ in range(count)):
            t.items += [Item("", function, offset), Item("", arguments)]
    return t


def check_layout(layout: bytes, kind: int, count: int, size: int) -> None:
    need(4 * kind < len(layout), f"the layout section lacks kind {kind}")
    once, each = layout[4 * kind:4 * kind + 2]
    need(size == 12 + once + each * count, f"the layout section is wrong about kind {kind}")


def read_btf(data: bytes, parent: Container | None) -> Container:
    need(data[:2] in (b"\x9f\xeb", b"\xeb\x9f"), "no BTF magic")
    order = "<>"[data[0] == 0xEB]
    _, version, _, start, types_at, types_len, at, length = Cursor(data, order).take("HBB5I")
    need(version == 1 and start + at + length <= len(data), "bad BTF header")
    strings = (parent.strings if parent else b"") + data[start + at:start + at + length]
    need(strings[:1] == b"\0", "split BTF needs --parent")
    out = Container("btf", (order, version), dict(parent.types) if parent else {}, [], strings)
    c = Cursor(data[start + types_at:start + types_at + types_len], order)
    layout_at, layout_len = Cursor(data[24:], order).take("II") if start >= 32 else (0, 0)
    layout = data[start + layout_at:start + layout_at + layout_len]
    if layout:
        need(layout_at == types_at + types_len == at - layout_len, "a misplaced layout section")
        out.header.append(f"layout {layout_len // 4}")
    while c.more():
        first = c.at
        out.own.append(len(out.types) + 1)
        out.types[out.own[-1]] = read_btf_type(c, strings)
        if layout:
            (info,) = struct.unpack_from(order + "I", c.data, first + 4)
            check_layout(layout, info >> 24 & 127, info & 0xFFFFFF, c.at - first)
    return out


CTF_KINDS = (
    "gap int float ptr array proto struct union enum fwd typedef volatile const restrict"
).split()


class CtfReader:
    def __init__(self, data: bytes, external: bytes) -> None:
        need(data[:2] in (b"\xf1\xcf", b"\xcf\xf1"), "no CTF magic")
        self.order, self.external = "<>"[data[0] == 0xCF], external
        _, self.version, flags, *words = Cursor(data, self.order).take("HBB8I")
        self.parent_label, self.parent_name, *starts, length = words
        need(self.version in (2, 3), f"CTF version {self.version}")
        self.id, self.bits = ("H", 16) if self.version == 2 else ("I", 32)
        body = zlib.decompress(data[36:]) if flags & 1 else data[36:]
        need(starts == sorted(starts) and starts[4] + length <= len(body), "bad CTF offsets")
        need(not flags & 1 or starts[4] + length == len(body), "CTF inflates to the wrong size")
        need(not any(s % a for s, a in zip(starts, (4, 2, 2, 4))), "a CTF section is misaligned")
        self.labels, self.objects, self.functions, self.records = (
            Cursor(body[a:b], self.order) for a, b in zip(starts, starts[1:])
        )
        self.strings = body[starts[4]:starts[4] + length]
        need(self.strings[:1] == b"\0", "the CTF strings do not start with NUL")

    def string(self, ref: int) -> str:
        return string_at(self.external if ref >> 31 else self.strings, ref & 0x7FFFFFFF)

    def split(self, info: int) -> tuple[str, int]:
        shift, mask = (11, 0x3FF) if self.version == 2 else (26, 0xFFFFFF)
        need(info >> shift < len(CTF_KINDS), f"bad CTF info word {info:#x}")
        return CTF_KINDS[info >> shift], info & mask

    def member(self, size: int) -> Item:
        c, short = self.records, self.version == 2
        if size < (8192 if short else 1 << 29):
            name, ref, at = c.take("IHH" if short else "III")
        else:
            name, ref, high, low = c.take("IH2xII" if short else "IIII")
            at = high << 32 | low
        return Item(self.string(name), ref, at)

    def type(self) -> Type:
        c = self.records
        name, info, word = c.take("I" + self.id * 2)
        kind, count = self.split(info)
        t = Type(kind, self.string(name))
        high, low = c.take("II") if word == (1 << self.bits) - 1 else (0, word)
        if kind in ("int", "float", "enum", *AGGREGATES):
            t.size = high << 32 | low
        elif kind == "fwd":
            t.extra = ({7: "union", 8: "enum"}.get(word, "struct"),)
        else:
            t.ref = word
        if kind in ("int", "float"):
            (data,) = c.take("I")
            t.extra = (data >> 24, data >> 16 & 255, data & 0xFFFF)
        elif kind == "array":
            t.ref, index, length = c.take(self.id * 2 + "I")
            t.extra, t.items = (length,), [Item("", index)]
        elif kind == "proto":
            padded = count + (count & 1 if self.version == 2 else 0)
            t.items = [Item("", ref) for ref in c.take(self.id * padded)[:count]]
        elif kind in AGGREGATES:
            t.items = [self.member(t.size) for _ in range(count)]
        elif kind == "enum":
            t.items = [Item(self.string(n), 0, v) for n, v in (c.take("Ii") for _ in range(count))]
        return t

    def symbol(self, is_function: bool) -> Type | int:
        c = self.functions if is_function else self.objects
        if not c.more():  # trailing symbols without a type may be left out
            return 0
        (word,) = c.take(self.id)
        if not is_function or not word:
            return word
        kind, count = self.split(word)
        need(kind == "proto", "a function slot is not a function")
        result, *arguments = c.take(self.id * (count + 1))
        return Type("proto", ref=result, items=[Item("", ref) for ref in arguments])


def read_ctf(data: bytes, parent: Container | None, elf: Elf | None, link: int) -> Container:
    table = elf.symbol_table(link) if elf else None
    r = CtfReader(data, elf.body(elf.sections[table.link]) if elf and table else b"")
    need(parent or not r.parent_name, "a CTF child needs --parent")
    inherited = dict(parent.types) if parent and r.parent_name else {}
    out = Container("ctf", (r.order, r.version), inherited, [])
    out.header.append(f"version {r.version}")
    first = 1 + (1 << (r.bits - 1) if r.parent_name else 0)
    if r.parent_name:
        out.header += [f"parent {r.string(r.parent_name)}", f"parlabel {r.string(r.parent_label)}"]
    while r.labels.more():
        out.header.append(f"label {r.string(r.labels.take('II')[0])}")
    while r.records.more():
        out.own.append(first + len(out.own))
        out.types[out.own[-1]] = r.type()
    need(len(out.own) < 1 << (r.bits - 1), "too many types for this CTF version")
    if elf and table:
        need(table.type in (2, 11), "sh_link of .SUNW_ctf is not a symbol table")
        out.symbols = [(name, r.symbol(function)) for name, function in elf.ctf_symbols(table)]
        for c in (r.objects, r.functions):
            need(not any(c.data[c.at:]), "more symbol slots than symbols")
    return out


def load(path: str, wanted: str | None, parent_path: str | None = None) -> Container:
    data, elf, link, parent = Path(path).read_bytes(), None, 0, None
    if data[:4] == b"\x7fELF":
        elf = Elf(data)
        wanted = wanted or ("btf" if elf.find(".BTF") else "ctf")
        section = elf.find(".BTF" if wanted == "btf" else ".SUNW_ctf")
        if section is None:
            raise Malformed(f"{path} holds no {wanted.upper()}")
        need(section.type == 1, "the section is not SHT_PROGBITS")
        aligned = section.align == 4 and not section.offset % 4
        need(wanted == "btf" or aligned, ".SUNW_ctf is not aligned to 4")
        data, link = elf.body(section), section.link
        need(data[:1] in (b"\x9f\xf1", b"\xeb\xcf")[elf.order == ">"], "wrong byte order")
        if wanted == "btf" and (base := elf.find(".BTF.base")):
            parent = read_btf(elf.body(base), None)
    else:
        wanted = "btf" if data[:1] in (b"\x9f", b"\xeb") else "ctf"
    if parent_path and not parent:
        parent = load(parent_path, wanted)
    out = read_btf(data, parent) if wanted == "btf" else read_ctf(data, parent, elf, link)
    if parent and len(out.types) > len(out.own):
        same = (parent.format, parent.dialect) == (out.format, out.dialect)
        need(same, "the parent has another format, byte order or version")
    slots = [s if isinstance(s, Type) else Type("slot", ref=s) for _, s in out.symbols]
    for t in (*(out.types[i] for i in out.own), *slots):
        for ref in (t.ref, *(item.ref for item in t.items)):
            need(not ref or ref in out.types, f"{t.kind} '{t.name}' refers to no type ({ref})")
    return out


class Facts:
    def __init__(self, container: Container, flatten: bool) -> None:
        self.c, self.types, self.flatten = container, container.types, flatten

    def spell(self, ref: int | Type) -> str:
        if not ref:
            return "void"
        t = ref if isinstance(ref, Type) else self.types[ref]
        if t.kind in ("ptr", *QUALIFIERS):
            return f"{t.kind} {self.spell(t.ref)}"
        if t.kind == "tag":
            return f"tag({t.name}) {self.spell(t.ref)}"
        if t.kind == "array":
            length, element = t.extra[0], self.spell(t.ref)
            if self.flatten and (inner := re.match(r"\[(\d+)\] ", element)):
                length, element = length * int(inner[1]), element[inner.end():]
            return f"[{length}] {element}"
        if t.kind == "proto":
            listed = ", ".join(self.spell(i.ref) if i.ref else "..." for i in t.items)
            return f"fn({listed}) -> {self.spell(t.ref)}"
        if t.kind in ("enum", "fwd", *AGGREGATES):
            return f"{t.extra[0] if t.kind == 'fwd' else t.kind} {t.name or '{}'}"
        return t.name

    def under(self, ref: int, kinds: tuple[str, ...]) -> Type:
        t = self.types[ref] if ref else Type("void")
        return self.under(t.ref, kinds) if t.kind in kinds else t

    def bit_field(self, m: Item) -> tuple[int, int]:
        """Return (offset, width); the width is 0 for an ordinary member."""
        t = self.under(m.ref, TRANSPARENT)
        if m.width or t.kind != "int":
            return m.value, m.width
        _, shift, bits = t.extra
        narrow = bits != 8 * t.size or ":" in t.name
        return m.value + shift, bits if narrow else 0

    def members(self, owner: str, t: Type, base: int = 0) -> Iterator[str]:
        for m in t.items:
            at, width = self.bit_field(m)
            inner = self.under(m.ref, (*QUALIFIERS, "tag", "array"))
            nameless = inner.kind in AGGREGATES and not inner.name
            if nameless and not m.name:
                yield from self.members(owner, inner, base + at)
                continue
            what = f"bits {width}" if width else f"type {self.spell(m.ref)}"
            yield f"member {owner}.{m.name} at {base + at} {what}"
            if nameless:
                yield from self.members(f"{owner}.{m.name}", inner)

    def body(self, name: str, t: Type) -> Iterator[str]:
        yield f"{t.kind} {name} size {t.size}"
        if t.kind == "enum":
            yield from (f"enumerator {name}.{i.name} {i.value}" for i in t.items)
        else:
            yield from self.members(name, t)

    def decl_tag(self, t: Type) -> str:
        target, index = self.types[t.ref], t.extra[0]
        if index < 0:
            return f"decltag {target.kind} {target.name} {t.name}"
        if target.kind == "func":
            return f"decltag param {target.name}.{index} {t.name}"
        return f"decltag member {target.name}.{target.items[index].name} {t.name}"

    def of_type(self, t: Type) -> Iterator[str]:
        if t.kind in ("int", "float"):
            yield f"base {t.name} size {t.size}"
        elif t.kind == "fwd" or (t.kind == "enum" and not t.items):
            yield f"forward {self.spell(t)}"
        elif t.kind == "enum" or (t.kind in AGGREGATES and t.name):
            yield from self.body(t.name or "{}", t)
        elif t.kind in ("typedef", "func", "var"):
            yield f"{t.kind} {t.name} type {self.spell(t.ref)}"
            inner = self.under(t.ref, (*QUALIFIERS, "tag"))
            if t.kind == "typedef" and inner.kind in ("enum", *AGGREGATES) and not inner.name:
                yield from self.body(t.name, inner)
            if t.kind == "func" and inner.items:
                yield f"params {t.name} {' '.join(i.name or '-' for i in inner.items)}"
        elif t.kind == "datasec":
            for i in t.items:
                yield f"section {t.name} holds {self.types[i.ref].name} at {i.value} size {i.width}"
        elif t.kind == "decltag":
            yield self.decl_tag(t)

    def all(self, with_parent: bool) -> set[str]:
        ids = self.types if with_parent else self.c.own
        found = {fact for i in ids for fact in self.of_type(self.types[i])}
        for name, slot in self.c.symbols:
            if slot:
                kind = "func" if isinstance(slot, Type) else "var"
                found.add(f"{kind} {name} type {self.spell(slot)}")
        return found | {f"header {line}" for line in self.c.header}


def count_kinds(c: Container) -> Counter[str]:
    return Counter(c.types[i].kind for i in c.own)


def count_duplicates(c: Container) -> int:
    """Count the container's own types that partition refinement finds equal to another."""
    types = {i: t for i, t in c.types.items() if t.kind not in ("var", "datasec", "sites", "gap")}
    edges = {i: (t.ref, *(m.ref for m in t.items)) for i, t in types.items()}
    keys: dict[int, tuple] = {
        i: (t.kind, t.name, t.size, t.extra, *((m.name, m.value, m.width) for m in t.items))
        for i, t in types.items()
    }
    count = -1
    while True:
        numbers: dict[tuple, int] = {}
        classes = {i: numbers.setdefault(key, len(numbers)) for i, key in keys.items()}
        if len(numbers) == count:
            own = set(c.own) & classes.keys()
            inherited = {k for i, k in classes.items() if i not in own}
            return len(own) - len({classes[i] for i in own} - inherited)
        count = len(numbers)
        keys = {i: (classes[i], *(classes.get(r, -r - 1) for r in edges[i])) for i in types}


def usual(text: str) -> str:
    """Respell as illumos writes CTF: 'long unsigned int' is 'unsigned long',
    'signed char' is 'char', and 'const [2] const int' is '[2] const int'."""
    others = r"(?:(?:const|volatile) )*"
    text = re.sub(rf"\b(const|volatile) (?={others}(?:\[\d+\] )+{others}\1 )", "", text)
    text = re.sub(r"\bsigned char\b", "char", text)
    text = re.sub(r"\b(long long|long|short|__int128) unsigned( int)?\b", r"unsigned \1", text)
    return re.sub(r"\b(long|short) int\b", r"\1", text)


def unmet(facts: set[str], text: str, format: str) -> Iterator[str]:
    if format == "ctf":
        facts, text = set(map(usual, facts)), usual(text)
    for line in text.splitlines():
        if line[:5] in ("btf: ", "ctf: "):
            line = line[5:] if line[:3] == format else ""
        if line.startswith("absent "):
            yield from (f"unwanted: {f}" for f in sorted(facts) if f.startswith(line[7:]))
        elif line.strip() and not line.startswith("#") and line.rstrip() not in facts:
            subject = " ".join(line.split()[:2]) + " "
            near = sorted(f for f in facts if f.startswith(subject))[:3]
            yield f"missing: {line}" + "".join(f"\n   found: {f}" for f in near)


def main() -> int:
    p = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    p.add_argument("command", choices=("facts", "check", "compare", "stats"))
    p.add_argument("file")
    p.add_argument("other", nargs="?")
    p.add_argument("--btf", dest="format", action="store_const", const="btf", help="read .BTF")
    p.add_argument("--ctf", dest="format", action="store_const", const="ctf", help="read .SUNW_ctf")
    p.add_argument("--parent", help="the parent container of FILE")
    p.add_argument("--other-parent", help="the parent of OTHER, if it is another")
    p.add_argument("--flatten", action="store_true", help="spell [2] [3] T as [6] T, like pahole")
    p.add_argument("--only", help="keep the facts with these first words, as in struct,member")
    a = p.parse_intermixed_args()
    if (a.other is None) != (a.command in ("facts", "stats")):
        p.error(f"wrong number of files for {a.command}")
    if a.only and not set(a.only.split(",")) <= set(FACT_WORDS):
        p.error(f"--only takes {','.join(FACT_WORDS)}")

    def facts(c: Container, with_parent: bool) -> set[str]:
        found = Facts(c, a.flatten).all(with_parent)
        return {f for f in found if f.split(" ", 1)[0] in a.only.split(",")} if a.only else found

    c = load(a.file, a.format, a.parent)
    if a.command == "facts":
        print("\n".join(sorted(facts(c, False))))
        return 0
    if a.command == "stats":
        for kind, count in count_kinds(c).most_common():
            print(count, kind)
        duplicates = count_duplicates(c)
        print(f"{len(c.own)} types, {duplicates} duplicates")
        return int(duplicates > 0)
    if a.command == "check":
        faults = list(unmet(facts(c, True), Path(a.other).read_text(), c.format))
    else:
        other = load(a.other, a.format, a.other_parent or a.parent)
        ours, theirs = facts(c, True), facts(other, True)
        if "ctf" in (c.format, other.format):
            ours, theirs = set(map(usual, ours)), set(map(usual, theirs))
        faults = [f"< {f}" for f in sorted(ours - theirs)]
        faults += [f"> {f}" for f in sorted(theirs - ours)]
    print("\n".join([*faults, f"{len(faults)} differences"]))
    return int(bool(faults))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Malformed, OSError, LookupError, RecursionError, struct.error, zlib.error) as error:
        print(f"typeinfo: {error}", file=sys.stderr)
        sys.exit(2)
