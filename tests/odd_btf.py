"""BTF that no compiler would write, built record by record."""

import struct

INT, PTR, ARRAY, STRUCT, ENUM, TYPEDEF, FUNC_PROTO = 1, 2, 3, 4, 6, 8, 13


class Builder:
    """Type 1 is a 4-byte int. Each method returns the id of the record that it adds."""

    def __init__(self, base=None):
        """With a base, which is complete, it builds split BTF."""
        self.records, self.strings = [], bytearray(b"" if base else b"\0")
        self.base_ids = base.base_ids + len(base.records) if base else 0
        self.base_bytes = base.base_bytes + len(base.strings) if base else 0
        if not base:
            self.add("int", INT, 0, 4, 1 << 24 | 32)

    def name(self, text):
        if not text:
            return 0
        self.strings += text.encode() + b"\0"
        return self.base_bytes + len(self.strings) - len(text.encode()) - 1

    def add(self, name, kind, count, *words):
        words = (self.name(name), kind << 24 | count, *words)
        self.records.append(struct.pack(f"<{len(words)}I", *words))
        return self.base_ids + len(self.records)

    def struct(self, name, size, *members):
        """A member is its name, its type and its offset in bits."""
        words = [word for text, *rest in members for word in (self.name(text), *rest)]
        return self.add(name, STRUCT, len(members), size, *words)

    def write(self, path, layout=b""):
        types = b"".join(self.records)
        sizes = (0, len(types), len(types) + len(layout), len(self.strings))
        sizes += (len(types), len(layout)) if layout else ()
        header = struct.pack(f"<HBBI{len(sizes)}I", 0xEB9F, 1, 0, 8 + 4 * len(sizes), *sizes)
        path.write_bytes(header + types + layout + self.strings)
        return path


def embeds_itself(btf, leaf):
    btf.struct("", 8, ("", 2, 0), ("inner", 2, 0), ("leaf", leaf, 0))
    btf.struct("odd", 8, ("left", 3, 0), ("right", 3, 0), ("", 2, 0))


def long_chain(btf, leaf):
    for number in range(20000):
        leaf = btf.add(f"link{number}", TYPEDEF, 0, leaf)
    btf.struct("odd", 8, *((f"m{number}", leaf, 0) for number in range(2000)))


def deep_declarator(btf, leaf):
    for _ in range(10000):
        leaf = btf.add("", ARRAY, 0, 0, btf.add("", PTR, 0, leaf), 1, 1)
    btf.struct("odd", 8, ("deep", leaf, 0))


def doubling_structs(btf, leaf):
    for _ in range(200):
        leaf = btf.struct("", 8, ("", leaf, 0), ("twin", leaf, 0))
    btf.struct("odd", 8, ("top", leaf, 0))


def doubling_prototypes(btf, leaf):
    for _ in range(200):
        leaf = btf.add("", PTR, 0, btf.add("", FUNC_PROTO, 2, leaf, 0, leaf, 0, leaf))
    btf.struct("odd", 8, ("top", leaf, 0))


def hostile_names(btf, leaf):
    btf.struct("odd", 16, ("\033[2J*/<&", leaf, 0), ("int", 1, 64), ("int", 1, 96))


def impossible_prototypes(btf, leaf):
    returns_array = btf.add("", FUNC_PROTO, 0, btf.add("", ARRAY, 0, 0, leaf, 1, 2))
    void_first = btf.add("", FUNC_PROTO, 2, 0, 0, 0, 0, leaf)
    pointers = (btf.add("", PTR, 0, prototype) for prototype in (returns_array, void_first))
    btf.struct("odd", 8, *((f"f{pointer}", pointer, 0) for pointer in pointers))


# Each adds a `struct odd` that is built on the type `leaf`.
SHAPES = [
    embeds_itself,
    long_chain,
    deep_declarator,
    doubling_structs,
    doubling_prototypes,
    hostile_names,
    impossible_prototypes,
]
