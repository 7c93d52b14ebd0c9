"""DWARF that no compiler here writes: rare forms, odd graphs and damage, assembled by hand."""

import pytest
from harness import FORMATS, assert_refused, check, dwarf2ctf, facts, run, stats

TAGS = dict(array=0x01, enum=0x04, member=0x0D, pointer=0x0F, unit=0x11, struct=0x13, proto=0x15,
            typedef=0x16, parameter=0x05, subrange=0x21, base=0x24, const=0x26, enumerator=0x28,
            atomic=0x47, label=0x0A)
ATTRIBUTES = dict(name=0x03, size=0x0B, language=0x13, value=0x1C, bound=0x2F, at=0x38,
                  encoding=0x3E, type=0x49, line=0x3B)
# A form's code, and how to write a value in it.
FORMS = dict(
    addr=(0x01, ".quad {}"), block2=(0x03, ".short 1; .byte {}"),
    block4=(0x04, ".long 1; .byte {}"),
    data2=(0x05, ".short {}"), data4=(0x06, ".long {}"), data8=(0x07, ".quad {}"),
    string=(0x08, '.asciz "{}"'), block=(0x09, ".byte 2, 0x23, {}"),
    block1=(0x0A, ".byte 2, 0x23, {}"), data1=(0x0B, ".byte {}"), flag=(0x0C, ".byte {}"),
    sdata=(0x0D, ".sleb128 {}"), strp=(0x0E, ".long {}"), udata=(0x0F, ".uleb128 {}"),
    ref_addr=(0x10, ".long {} - unit"), ref1=(0x11, ".byte {} - unit"),
    ref2=(0x12, ".short {} - unit"), ref4=(0x13, ".long {} - unit"), ref8=(0x14, ".quad {} - unit"),
    ref_udata=(0x15, ".uleb128 {} - unit"), indirect=(0x16, ".byte 0x16, 0x05; .short {}"),
    sec_offset=(0x17, ".long {}"), exprloc=(0x18, ".byte 2, 0x23, {}"), flag_present=(0x19, ""),
    strx=(0x1A, ".uleb128 {}"), addrx=(0x1B, ".uleb128 {}"), ref_sup4=(0x1C, ".long {}"),
    strp_sup=(0x1D, ".long {}"), data16=(0x1E, ".quad {}, 0"), line_strp=(0x1F, ".long {}"),
    ref_sig8=(0x20, ".quad {}"), loclistx=(0x22, ".uleb128 {}"), rnglistx=(0x23, ".uleb128 {}"),
    ref_sup8=(0x24, ".quad {}"), strx1=(0x25, ".byte {}"), strx2=(0x26, ".short {}"),
    strx3=(0x27, ".byte {}, 0, 0"), strx4=(0x28, ".long {}"), addrx1=(0x29, ".byte {}"),
    addrx2=(0x2A, ".short {}"), addrx3=(0x2B, ".byte {}, 0, 0"), addrx4=(0x2C, ".long {}"),
    unknown=(0x7E, ""),
)
DEFAULT_FORMS = dict(name="string", type="ref4")
C, GO = 0x0C, 0x16


class Unit:
    """One DWARF 5 unit. An attribute is a value, or (form, value)."""

    def __init__(self, language=C, first_code=1):
        self.info, self.abbrev, self.code = [], [], first_code
        self.die("unit", children=True, language=language)
        self.die("base", "int", name="int", size=4, encoding=5)

    def die(self, tag, label=None, children=False, **attributes):
        self.info += [f"{label}:" if label else "", f".uleb128 {self.code}"]
        self.abbrev.append(f".uleb128 {self.code}, {TAGS[tag]}, {int(children)}")
        self.code += 1
        for name, value in attributes.items():
            form, value = value if isinstance(value, tuple) else (
                DEFAULT_FORMS.get(name, "data1"), value)
            self.abbrev.append(f".uleb128 {ATTRIBUTES[name]}, {FORMS[form][0]}")
            self.info.append(FORMS[form][1].format(value))
        self.abbrev.append(".byte 0, 0")

    def end(self):
        self.info.append(".byte 0")

    def assemble(self, directory, padded=True):
        """The reader takes no fast path near the end of a unit, so padding decides the path."""
        if padded:
            self.die("label", name="x" * 300)
        source = directory / "unit.s"
        source.write_text("\n".join([
            ".section .debug_info", "unit: .long end - unit - 4; .short 5; .byte 1, 8; .long 0",
            *self.info, ".byte 0", "end:",
            ".section .debug_abbrev", *self.abbrev, ".byte 0",
            ".section .debug_str", '.asciz "pooled"', '.asciz ""',
            ".section .debug_line_str", '.asciz "pooled"',
            ".section .debug_str_offsets", ".long 8; .short 5, 0; .long 0", "",
        ]))
        run("as", source, "-o", directory / "unit.o")
        return directory / "unit.o"


def converted(unit, directory, expect, padded=True):
    path = unit.assemble(directory, padded)
    dwarf2ctf("-q", path)
    for format in FORMATS:
        check(path, format, expect)
        stats(path, format)
    return path


@pytest.fixture(params=[True, False], ids=["fast path", "slow path"])
def padded(request):
    return request.param


@pytest.mark.parametrize("first_code", [1, 120, 20000, 1 << 40])
def test_every_form(tmp_path, first_code):
    unit, expect = Unit(first_code=first_code), []
    unit.die("struct", children=True, name="s", size=200)
    offsets = "data1 data2 data4 data8 udata sdata indirect block block1 exprloc".split()
    for position, form in enumerate(offsets):
        unit.die("member", name=form, type="int", at=(form, 4 * position))
        expect.append(f"member s.{form} at {32 * position} type int")
    unit.end()
    for form in "ref1 ref2 ref4 ref8 ref_udata ref_addr".split():
        unit.die("typedef", name=f"by_{form}", type=(form, "int"))
        expect.append(f"typedef by_{form} type int")
    for size, form in enumerate("strp line_strp strx strx1 strx2 strx3 strx4".split(), 1):
        unit.die("struct", name=(form, 0), size=size)
        expect.append(f"struct pooled size {size}")
    for form in sorted(FORMS.keys() - {"unknown"}):
        value = "int" if "unit" in FORMS[form][1] else 1
        unit.die("typedef", name=f"past_{form}", line=(form, value), type="int")
        expect.append(f"typedef past_{form} type int")
    converted(unit, tmp_path, "\n".join(expect))


@pytest.mark.parametrize("form, line", [("udata", 127), ("udata", 128), ("udata", 1 << 21),
                                        ("sdata", -1), ("sdata", -65)])
@pytest.mark.parametrize("name", [("strp", 0), ("strx1", 0), "pooled"])
def test_an_ignored_number_of_any_length(tmp_path, name, form, line):
    """Fast paths expect one byte, which clang's DW_AT_alignment mostly is."""
    unit = Unit()
    unit.die("struct", "s", children=True, name=name, line=(form, line), size=12)
    unit.die("member", name=name, line=(form, line), type="int", at=4)
    unit.die("label", line=(form, line), name="passed")
    unit.die("member", name="last", type="int", line=(form, line), at=8)
    unit.end()
    converted(unit, tmp_path, """struct pooled size 12
        member pooled.pooled at 32 type int
        member pooled.last at 64 type int""")


@pytest.mark.parametrize("first_code", [1, 100])
def test_members_between_nested_types(tmp_path, padded, first_code):
    """The runs are both shorter and longer than the room that their struct has to spare."""
    unit, expect, offset = Unit(first_code=first_code), [], 0
    unit.die("struct", children=True, name="outer", size=255)
    for number, length in enumerate([0, 1, 1, 3, 1, 0, 20, 2, 30]):
        unit.die("enum", children=True, name=f"e{number}", size=4)
        for value in range(2):
            unit.die("enumerator", name=f"v{value}", value=("sdata", number - value))
            expect.append(f"enumerator e{number}.v{value} {number - value}")
        unit.end()
        for offset in range(offset + 4, offset + 4 + 4 * length, 4):
            unit.die("member", name=f"m{offset}", type="int", at=offset)
            expect.append(f"member outer.m{offset} at {8 * offset} type int")
    unit.end()
    path = converted(unit, tmp_path, "\n".join(expect), padded)
    assert len(facts(path, "btf", only="member")) == offset // 4


def test_empty_names_are_no_names(tmp_path, padded):
    unit = Unit()
    for size in (4, 8):
        unit.die("struct", f"s{size}", name=("strp", 7), size=size)
        unit.die("typedef", name=f"t{size}", type=f"s{size}")
    converted(unit, tmp_path, "struct t4 size 4\nstruct t8 size 8", padded)


def test_cycles_that_pass_no_name(tmp_path, padded):
    unit = Unit()
    for copy in "ab":
        unit.die("atomic", f"alias_{copy}", type=f"node_{copy}")
        unit.die("struct", f"node_{copy}", children=True, size=8)
        unit.die("member", name="next", type=f"link_{copy}", at=0)
        unit.end()
        unit.die("pointer", f"link_{copy}", type=f"alias_{copy}")
        unit.die("typedef", name=f"{copy}_t", type=f"node_{copy}")
    path = converted(unit, tmp_path, "member a_t.next at 0 type ptr struct {}", padded)
    assert stats(path, "btf")["struct"] == 1


def test_a_clash_inside_one_unit_spreads_to_its_users(tmp_path, padded):
    """Each level's two structs differ only by the level below."""
    unit, levels = Unit(), 6
    for copy, size in (("a", 4), ("b", 8)):
        unit.die("struct", f"{copy}0", name="level0", size=size)
        for level in range(1, levels):
            unit.die("pointer", f"to_{copy}{level}", type=f"{copy}{level - 1}")
            unit.die("struct", f"{copy}{level}", children=True, name=f"level{level}", size=8)
            unit.die("member", name="below", type=f"to_{copy}{level}", at=0)
            unit.end()
    path = converted(unit, tmp_path, "struct level0 size 4\nstruct level0 size 8", padded)
    assert stats(path, "btf")["struct"] == 2 * levels


def test_go_function_types(tmp_path):
    """`type state func() state`, and a func value, which is a pointer."""
    unit = Unit(language=GO)
    unit.die("typedef", "state", name="state", type="step")
    unit.die("proto", "step", children=True, size=8)
    unit.die("parameter", type="state")
    unit.end()
    unit.die("struct", children=True, name="lexer", size=16)
    unit.die("member", name="next", type="state", at=0)
    unit.die("member", name="line", type="int", at=8)
    unit.end()
    converted(unit, tmp_path, "member lexer.next at 0 type state\nmember lexer.line at 64 type int")


@pytest.mark.parametrize("tag, attributes, cause", [
    ("typedef", dict(name="t", type="self"), "defined in terms of itself"),
    ("pointer", dict(type="self"), "defined in terms of itself"),
    ("atomic", dict(type="self"), "defined in terms of itself"),
    ("const", dict(type="int + 1"), "refers to something that is not a type"),
    ("const", dict(type="unit + 99999"), "leads outside"),
    ("const", dict(type=("ref_addr", "unit + 99999")), "leads outside"),
    ("const", dict(type=("ref_sig8", 5)), "no type unit has the signature 0x5"),
    ("const", dict(type=("ref_sup4", 12)), "shared debug file"),
    ("typedef", dict(name=("strp", 99), type="int"), "lies outside"),
    ("typedef", dict(name=("strx1", 9), type="int"), "lies outside"),
    ("typedef", dict(name=("data1", 1), type="int"), "must be a string"),
    ("typedef", dict(line=("unknown", 0)), "a form that we do not know"),
])
def test_damage_is_refused_with_its_place(tmp_path, padded, tag, attributes, cause):
    unit = Unit()
    unit.die(tag, "self", **attributes)
    assert ".debug_info+0x" in assert_refused(unit.assemble(tmp_path, padded), cause)
