#!/usr/bin/env python3
"""Writes one set of tagged declarations as DWARF, in any placement of the annotations.

No compiler emits most of the placements (see docs/annotations.md), so this prints assembler for
a little-endian 64-bit target. Declarations that a placement cannot say are left out.

  tests/annotated_dwarf.py solution3a | gcc -c -x assembler -o tags.o -
"""

from __future__ import annotations

import argparse
from dataclasses import dataclass, field

# "solution2" names its annotations btf_type_tag, and so needs --pointer-tags self.
PLACEMENTS = (
    "clang", "solution1", "solution2", "solution2-colon", "solution3a", "solution3b", "gcc"
)
FORMS = {
    "addr": 0x01, "data8": 0x07, "string": 0x08, "strp": 0x0E, "udata": 0x0F, "ref4": 0x13,
    "sec_offset": 0x17, "exprloc": 0x18, "flag_present": 0x19, "strx": 0x1A, "line_strp": 0x1F,
    "strx1": 0x25, "strx2": 0x26, "strx3": 0x27, "strx4": 0x28,
}
STRING_FORMS = tuple(form for form in FORMS if "str" in form)
TAGS = {
    "array": 0x01, "enum": 0x04, "parameter": 0x05, "member": 0x0D, "ptr": 0x0F, "unit": 0x11,
    "struct": 0x13, "fn": 0x15, "typedef": 0x16, "subrange": 0x21, "base": 0x24, "const": 0x26,
    "enumerator": 0x28, "func": 0x2E, "var": 0x34, "volatile": 0x35, "void": 0x3B,
    "llvm_annotation": 0x6000, "gnu_annotation": 0x6001,
}
ATTRIBUTES = {
    "location": 0x02, "name": 0x03, "byte_size": 0x0B, "low_pc": 0x11, "high_pc": 0x12,
    "language": 0x13, "const_value": 0x1C, "prototyped": 0x27, "count": 0x37, "offset": 0x38,
    "encoding": 0x3E, "external": 0x3F, "type": 0x49, "str_offsets_base": 0x72,
    "gnu_annotation": 0x2139,
    "annotation_tag": 0x3F00, "annotation_value": 0x3F01, "annotation": 0x3F02,
}
DW_ATE_SIGNED, DW_LANG_C11, DW_OP_ADDR, DW_UT_COMPILE = 5, 0x1D, 3, 1


@dataclass(eq=False)
class Node:
    """A type or a declaration; `kind` is a key of TAGS, or "tag"."""

    kind: str
    name: str = ""
    type: Node | None = None
    numbers: dict[str, int] = field(default_factory=dict)  # attributes
    children: list[Node] = field(default_factory=list)
    decl_tags: tuple[str, ...] = ()


def tag(text, type):
    return Node("tag", text, type)


def ptr(type):
    return Node("ptr", type=type)


def const(type):
    return Node("const", type=type)


def volatile(type):
    return Node("volatile", type=type)


def array(count, type):
    return Node("array", type=type, children=[Node("subrange", numbers={"count": count})])


def typedef(name, type, *decl_tags):
    return Node("typedef", name, type, decl_tags=decl_tags)


def member(name, offset, type, *decl_tags):
    return Node("member", name, type, {"offset": offset}, decl_tags=decl_tags)


def struct(name, size, members, *decl_tags):
    return Node("struct", name, None, {"byte_size": size}, members, decl_tags)


def parameter(name, type, *decl_tags):
    return Node("parameter", name, type, decl_tags=decl_tags)


def var(name, type, *decl_tags):
    return Node("var", name, type, decl_tags=decl_tags)


def func(name, result, parameters, *decl_tags):
    return Node("func", name, result, {}, parameters, decl_tags)


def size_of(node):
    if node.kind == "array":
        return node.children[0].numbers["count"] * size_of(node.type)
    return 8 if node.kind == "ptr" else node.numbers.get("byte_size") or size_of(node.type)


VOID = None
INT = Node("base", "int", numbers={"byte_size": 4, "encoding": DW_ATE_SIGNED})
COLOUR = Node("enum", "colour", INT, {"byte_size": 4},
              [Node("enumerator", "RED", numbers={"const_value": 1})])
POINT = struct("point", 8, [member("x", 0, INT), member("y", 4, INT)])
NODE = struct("node", 16, [member("value", 0, INT)])
NODE.children.append(member("next", 8, ptr(tag("rcu", NODE))))
COUNT_T = typedef("count_t", INT)
SECRET_T = typedef("secret_t", tag("a", INT))
HOOK = Node("fn", type=ptr(tag("a", INT)), children=[parameter("", ptr(tag("b", VOID)))])
LOCKED = struct("locked", 8, [member("lock", 0, INT), member("data", 4, INT, "guarded")], "shared")
BUSY = struct("busy", 4, [member("state", 0, INT, "one", "two")], "three", "four")

DECLARATIONS = [
    var("plain", ptr(INT)),
    var("to_void", ptr(tag("user", VOID))),
    var("to_int", ptr(tag("a", INT))),
    var("to_pointer", ptr(tag("a", ptr(INT)))),
    var("to_struct", ptr(tag("a", POINT))),
    var("untagged_struct", POINT),
    var("list", NODE),
    var("to_enum", ptr(tag("a", COLOUR))),
    var("to_typedef", ptr(tag("a", COUNT_T))),
    var("to_array", ptr(tag("a", array(3, INT)))),
    var("pointers", array(2, ptr(tag("a", INT)))),
    var("hook", ptr(HOOK)),
    var("before_const", ptr(tag("a", const(INT)))),
    var("after_const", ptr(const(tag("a", INT)))),
    var("among_qualifiers", ptr(tag("b", const(tag("a", volatile(INT)))))),
    var("several", ptr(tag("c", tag("b", tag("a", INT))))),
    var("spaced", ptr(tag("two words", INT))),
    var("h", tag("tag2", ptr(tag("tag1", ptr(INT))))),
    var("bare_int", tag("percpu", INT)),
    var("bare_struct", tag("percpu", POINT)),
    var("elements", array(2, tag("a", INT))),
    var("under_typedef", ptr(const(SECRET_T))),
    func("copy", ptr(tag("a", VOID)),
         [parameter("from", ptr(tag("user", const(VOID)))), parameter("size", INT)]),
    func("by_value", tag("a", INT), [parameter("value", tag("b", COUNT_T))]),
    var("marked", INT, "on_variable"),
    var("locked", LOCKED),
    var("busy", BUSY),
    var("handle", typedef("handle_t", INT, "on_typedef")),
    func("notify", VOID, [parameter("first", INT), parameter("second", INT, "on_parameter")],
         "on_function"),
]


class Unsayable(Exception):
    """The placement has no way to say a declaration."""


@dataclass(eq=False)
class Die:
    """An attribute is text, a number, another DIE, or a form with its assembler."""

    tag: str
    attributes: dict = field(default_factory=dict)
    children: list[Die] = field(default_factory=list)
    repeated: list[tuple] = field(default_factory=list)  # attributes that it may have many times


class Unit:
    """The DIEs of some declarations. `suffix` keeps the symbols of several units apart."""

    def __init__(self, placement, declarations=(), suffix=""):
        self.placement, self.suffix = placement, suffix
        self.root = Die("unit", {"name": f"{placement}.c", "language": DW_LANG_C11})
        self.symbols, self.types, self.chains = [], {}, {}
        for declaration in declarations:
            self.define(declaration)

    def add(self, die):
        self.root.children.append(die)
        return die

    def chain(self, pairs):
        """GCC starts with the outermost tag, and shares chains and their tails."""
        if pairs and pairs not in self.chains:
            name, value = pairs[-1]
            self.chains[pairs] = self.add(Die("gnu_annotation", {
                "name": name, "const_value": value, "gnu_annotation": self.chain(pairs[:-1])}))
        return self.chains.get(pairs)

    def annotate(self, die, type_tags=(), decl_tags=()):
        """Tags are given in source order, the innermost first."""
        type_name = "btf:type_tag" if self.placement == "solution2-colon" else "btf_type_tag"
        pairs = (*((type_name, text) for text in type_tags),
                 *(("btf_decl_tag", text) for text in decl_tags))
        if self.placement == "gcc":
            die.attributes["gnu_annotation"] = self.chain(pairs)
            return
        for name, value in pairs:
            if self.placement == "solution3a":
                die.repeated += [("annotation_tag", name), ("annotation_value", value)]
            elif self.placement == "solution3b":
                die.repeated.append(("annotation", f"{name} {value}"))
            elif self.placement == "solution1":
                self.link(die, Die("llvm_annotation", {"name": name, "const_value": value}))
            else:
                die.children.append(Die("llvm_annotation", {"name": name, "const_value": value}))

    def link(self, die, annotation):
        """Solution 1 for a declaration tag. Nothing can refer to a member or a parameter."""
        if die.tag in ("member", "parameter"):
            annotation.attributes["type"] = die.attributes["type"]
            die.attributes["type"] = annotation
        else:
            annotation.attributes["type"] = die
        self.add(annotation)

    def peel(self, type):
        """Split a type into its leading tags, in source order, and the rest."""
        tags = ()
        while type and type.kind == "tag" and self.placement != "solution1":
            tags, type = (type.name, *tags), type.type
        return tags, type

    def type(self, type):
        tags, type = self.peel(type)
        if not type and not tags:
            return None
        if (tags, type) not in self.types:
            die = self.types[tags, type] = self.add(Die(type.kind if type else "void"))
            self.fill(die, type or Node("void", "void"), tags)
        return self.types[tags, type]

    def fill(self, die, node, tags=()):
        target = node.type
        if node.kind == "tag":
            die.tag = "llvm_annotation"
            die.attributes.update(name="btf_type_tag", const_value=node.name)
        elif node.name:
            die.attributes["name"] = node.name
        if tags and self.placement == "clang":
            raise Unsayable("only a pointee can have tags")
        if node.kind == "ptr" and self.placement in ("clang", "gcc"):
            if tags:
                raise Unsayable("the tags of a pointer are its pointee's")
            tags, target = self.peel(target)
        if node.kind in ("fn", "func"):
            die.attributes["prototyped"] = ("flag_present", "")
        die.attributes.update(node.numbers, type=self.type(target))
        # First, so that a reader which took them for members or parameters would miscount.
        self.annotate(die, tags, node.decl_tags)
        die.children += [self.fill(Die(child.kind), child) for child in node.children]
        return die

    def define(self, node):
        die, symbol = self.add(self.fill(Die(node.kind), node)), node.name + self.suffix
        die.attributes.update(name=symbol, external=("flag_present", ""))
        if node.kind == "func":
            die.attributes.update(low_pc=("addr", f".quad {symbol}"), high_pc=("data8", ".quad 16"))
        else:
            die.attributes["location"] = ("exprloc", f".byte 9, {DW_OP_ADDR}; .quad {symbol}")
        self.symbols.append((symbol, node.kind, 16 if node.kind == "func" else size_of(node)))


def sayable(placement):
    """The declarations that a placement can say."""
    def can_say(declaration):
        try:
            return bool(Unit(placement, [declaration]))
        except Unsayable:
            return False

    return list(filter(can_say, DECLARATIONS))


class Assembler:
    def __init__(self, string_form):
        self.string_form = string_form
        self.strings, self.abbreviations, self.labels = {}, {}, {}

    def label(self, die):
        return self.labels.setdefault(die, f".Ldie{len(self.labels)}")

    def text(self, text):
        if self.string_form == "string":
            return f'.asciz "{text}"'
        index = self.strings.setdefault(text, len(self.strings))
        if self.string_form.endswith("strp"):
            return f".long .Lstring{index}"
        if self.string_form == "strx":
            return f".uleb128 {index}"
        return ".byte " + ", ".join(map(str, index.to_bytes(int(self.string_form[-1]), "little")))

    def value(self, value):
        if isinstance(value, str):
            return self.string_form, self.text(value)
        if isinstance(value, int):
            return "udata", f".uleb128 {value}"
        return ("ref4", f".long {self.label(value)} - .Lunit") if isinstance(value, Die) else value

    def die(self, die):
        values = [(name, *self.value(value))
                  for name, value in (*die.attributes.items(), *die.repeated) if value is not None]
        shape = (TAGS[die.tag], int(bool(die.children)))
        for name, form, _ in values:
            shape += (ATTRIBUTES[name], FORMS[form])
        code = self.abbreviations.setdefault(shape, len(self.abbreviations) + 1)
        yield f"{self.label(die)}: .uleb128 {code}  /* {die.tag} */"
        yield from (line for _, _, line in values)
        for child in die.children:
            yield from self.die(child)
        if die.children:
            yield ".byte 0"

    def string_sections(self):
        name = ".debug_line_str" if self.string_form == "line_strp" else ".debug_str"
        yield f'.section {name}, "MS", %progbits, 1'
        yield from (f'.Lstring{index}: .asciz "{text}"' for text, index in self.strings.items())
        if self.string_form.startswith("strx"):
            yield ".section .debug_str_offsets"
            yield f".long {4 + 4 * len(self.strings)}; .short 5, 0; .Loffsets:"
            yield from (f".long .Lstring{index}" for index in self.strings.values())

    def unit(self, unit):
        for symbol, kind, size in unit.symbols:
            section, what = (".text", "function") if kind == "func" else (".data", "object")
            yield f"{section}; .globl {symbol}; .type {symbol}, %{what}; .size {symbol}, {size}"
            yield f"{symbol}: .zero {size}"
        if self.string_form.startswith("strx"):
            unit.root.attributes["str_offsets_base"] = ("sec_offset", ".long .Loffsets")
        yield ".section .debug_info"
        yield f".Lunit: .long .Lend - .Lunit - 4; .short 5; .byte {DW_UT_COMPILE}, 8"
        yield ".long .Labbreviations"
        yield from self.die(unit.root)
        yield ".Lend: .section .debug_abbrev; .Labbreviations:"
        for shape, code in self.abbreviations.items():
            yield ".uleb128 " + ", ".join(map(str, (code, *shape, 0, 0)))
        yield ".byte 0"
        yield from self.string_sections()
        yield '.section .note.GNU-stack, "", %progbits'


def assembly(unit, string_form="strp"):
    return "\n".join(Assembler(string_form).unit(unit)) + "\n"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("placement", choices=PLACEMENTS)
    parser.add_argument("--string-form", choices=STRING_FORMS, default="strp")
    parser.add_argument("--suffix", default="", help="append this to each symbol's name")
    arguments = parser.parse_args()
    unit = Unit(arguments.placement, sayable(arguments.placement), arguments.suffix)
    print(assembly(unit, arguments.string_form), end="")


if __name__ == "__main__":
    main()
