"""DWARF that no compiler here writes: rare forms, odd graphs and damage, assembled by hand."""

import pytest
from handmade_dwarf import CXX, FORMS, GO, Unit
from harness import FORMATS, assert_refused, check, dwarf2ctf, facts, stats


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


def test_a_class_cannot_borrow_a_damaged_name(tmp_path, padded):
    unit = Unit(CXX)
    unit.die("base", "damaged", name=("strp", 0xBFFFFFFF), size=4, encoding=5)
    unit.die("struct", children=True, specification=("ref4", "damaged"), size=4)
    unit.end()
    assert_refused(unit.assemble(tmp_path, padded), "lies outside")
