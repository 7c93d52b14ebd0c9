"""What the tests of the ABI commands share: independent readings of a file, and changes to it."""

import hashlib
import json
import re
import struct
from collections import namedtuple

import typeinfo
from harness import ROOT, dwarf2ctf, run
from objects import elf_of, patch

ARM = "arm-linux-gnueabi-gcc"
INCLUDE = f"-I{ROOT}/include"
Symbol = namedtuple("Symbol", "index value size section")


def symbols_of(path):
    """Each name's symbols in .symtab, as readelf has them."""
    text = run("readelf", "-sW", path).stdout.split("'.symtab'")[1]
    found = {}
    for index, value, size, section, name in re.findall(
            r"^ *(\d+): (\w+) +(\w+) \w+ +\w+ +\w+ +(\w+) (\S+)$", text, re.M):
        found.setdefault(name, []).append(Symbol(int(index), int(value, 16), int(size, 0), section))
    return found


def address_of(path, name):
    (symbol,) = symbols_of(path)[name]
    return symbol.value


def change_section(path, name, /, **fields):
    """Change fields of a section's header."""
    elf = elf_of(path)
    layout = elf.order + ("10I", "IIQQQQIIQQ")[elf.wide]
    header = elf.find(name)
    offset = elf.data.rindex(struct.pack(layout, *header))
    patch(path, offset, layout, *header._replace(**fields))


def broken_rules(command, path):
    """The rules that a check names, which must also decide its exit status."""
    result = dwarf2ctf(command, "check", "--json", path, status=None)
    rules = {finding["rule"] for finding in json.loads(result.stdout)["findings"]}
    assert result.returncode == bool(rules)
    return rules


def stored(path):
    """The version and entries of .symtab_meta, read as the specification lays them out."""
    elf = elf_of(path)
    table, symtab = elf.find(".symtab_meta"), elf.find(".symtab")
    assert (table.type, table.flags, elf.sections[table.link]) == (19, 0, symtab)
    version, body = table.info & 0xFF, elf.body(table)
    if version == 2:
        assert body[:20] == hashlib.sha1(elf.body(symtab)).digest()
        body = body[20:]
    entries, bits = [], 32 if elf.wide else 8
    for info, value in struct.iter_unpack(elf.order + ("II", "QQ")[elf.wide], body):
        if info % (1 << bits) == 4:
            assert elf.sections[table.info >> 8] == elf.find(".strtab_meta")
            value = typeinfo.string_at(elf.body(elf.find(".strtab_meta")), value)
        entries.append((info >> bits, info % (1 << bits), value))
    return version, entries


def dumped(path):
    tables = json.loads(dwarf2ctf("symmeta", "dump", "--json", path).stdout)["tables"]
    return [(entry["symbol"], entry["kind"], entry.get("specifiers", entry["value"]))
            for table in tables for entry in table["entries"]]
