"""What the tests of symmeta and fdpic share: binutils' view of a file, and changing its headers."""

import json
import re
import struct
from collections import namedtuple

from harness import dwarf2ctf, run
from objects import elf_of, patch

ARM = "arm-linux-gnueabi-gcc"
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
