"""Check a conversion's accounts against readelf: each symbol has a type or a reason, never both."""

import re
from collections import Counter

import harness

CODE_AND_DATA = {"FUNC", "OBJECT", "TLS", "COMMON", "IFUNC"}
SYMBOL_ROW = re.compile(r" *\d+: \w+ +\w+ (\w+) +\w+ +\w+(?: +\[.*?\])? +(\w+) ?(.*)")
LONGEST_SUBJECT = 255


def defined_symbols(path):
    """The names in .symtab, else in .dynsym."""
    tables = harness.run("readelf", "-sW", path).stdout.split("Symbol table ")
    rows = filter(None, map(SYMBOL_ROW.match, tables[-1].splitlines()))
    return Counter(row[3][:LONGEST_SUBJECT] for row in rows
                   if row[1] in CODE_AND_DATA and row[2] != "UND")


def stem(name):
    """What is left of a symbol's name in BTF's identifier."""
    return re.sub(r"\W", "_", re.split("[.@]", name[:LONGEST_SUBJECT])[0])


def check_accounts(path, *options, debug_file=None):
    """Convert a copy, check both formats, and return each one's reasons by symbol."""
    converted = path.with_name("accounted")
    (result,) = harness.summary("-v", *options, "-o", converted, path)["files"]
    reasons = {}
    for format in harness.FORMATS:
        summary, container = result[format], harness.load(converted, format)
        lost = [group for group in summary["losses"]
                if re.match("(functions|variables) left out because", group["reason"])]
        groups = lost + summary["untyped"]
        named = Counter(name for group in groups for name in group["subjects"])
        symbols = defined_symbols(debug_file if debug_file and format == "btf" else path)
        assert not named - symbols
        assert summary["untyped_symbols"] == sum(group["count"] for group in summary["untyped"])
        typed = symbols - named
        if format == "ctf":
            assert typed == Counter(name[:LONGEST_SUBJECT] for name, t in container.symbols if t)
        else:
            records = [t.name for t in container.types.values() if t.kind in ("func", "var")]
            assert set(map(stem, typed)) == set(map(stem, records))
            assert typed.total() >= len(records)
        reasons[format] = {name: group["reason"] for group in groups for name in group["subjects"]}
    return reasons
