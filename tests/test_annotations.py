"""Type tags and declaration tags, from every placement in DWARF."""

import re

import pytest

import annotated_dwarf as dwarf
import harness
from annotated_dwarf import INT, PLACEMENTS, Unit, ptr, tag, var
from harness import CLANG, GCC, dwarf2ctf, run

# What the generator's declarations mean, in the kernel's order of tags.
FACTS = {
    "plain": ["var plain type ptr int"],
    "to_void": ["var to_void type ptr tag(user) void"],
    "to_int": ["var to_int type ptr tag(a) int"],
    "to_pointer": ["var to_pointer type ptr tag(a) ptr int"],
    "to_struct": ["var to_struct type ptr tag(a) struct point", "member point.y at 32 type int"],
    "untagged_struct": ["var untagged_struct type struct point"],
    "list": ["var list type struct node", "member node.next at 64 type ptr tag(rcu) struct node"],
    "to_enum": ["var to_enum type ptr tag(a) enum colour", "enumerator colour.RED 1"],
    "to_typedef": ["var to_typedef type ptr tag(a) count_t", "typedef count_t type int"],
    "to_array": ["var to_array type ptr tag(a) [3] int"],
    "pointers": ["var pointers type [2] ptr tag(a) int"],
    "hook": ["var hook type ptr fn(ptr tag(b) void) -> ptr tag(a) int"],
    "before_const": ["var before_const type ptr tag(a) const int"],
    "after_const": ["var after_const type ptr tag(a) const int"],
    "among_qualifiers": ["var among_qualifiers type ptr tag(b) tag(a) const volatile int"],
    "several": ["var several type ptr tag(c) tag(b) tag(a) int"],
    "spaced": ["var spaced type ptr tag(two words) int"],
    "h": ["var h type tag(tag2) ptr tag(tag1) ptr int"],
    "bare_int": ["var bare_int type tag(percpu) int"],
    "bare_struct": ["var bare_struct type tag(percpu) struct point"],
    "elements": ["var elements type [2] tag(a) int"],
    "under_typedef": ["var under_typedef type ptr tag(a) const secret_t",
                      "typedef secret_t type int"],
    "copy": ["func copy type fn(ptr tag(user) const void, int) -> ptr tag(a) void"],
    "by_value": ["func by_value type fn(tag(b) count_t) -> tag(a) int"],
    "marked": ["var marked type int", "decltag var marked on_variable"],
    "locked": ["var locked type struct locked", "decltag struct locked shared",
               "decltag member locked.data guarded"],
    "busy": ["var busy type struct busy", "decltag struct busy three", "decltag struct busy four",
             "decltag member busy.state one", "decltag member busy.state two"],
    "handle": ["var handle type handle_t", "decltag typedef handle_t on_typedef"],
    "notify": ["func notify type fn(int, int) -> void", "decltag func notify on_function",
               "decltag param notify.1 on_parameter"],
}
UNSAYABLE = {
    "clang": {"after_const", "among_qualifiers", "h", "bare_int", "bare_struct", "elements",
              "under_typedef", "by_value"},
    "gcc": {"h"},
}
ON_SELF = ("--pointer-tags", "self")


def assemble(path, unit, string_form="strp"):
    run(GCC, "-c", "-x", "assembler", "-o", path, "-", input=dwarf.assembly(unit, string_form))
    return path


def converted(directory, placement, declarations, *options, string_form="strp"):
    path = assemble(directory / f"{placement}.o", Unit(placement, declarations), string_form)
    options += ON_SELF if placement == "solution2" else ()
    assert "warning" not in dwarf2ctf(*options, path).stderr
    return path


def expected(declarations):
    return {fact for declaration in declarations for fact in FACTS[declaration.name]}


def check(path, declarations):
    harness.check(path, "btf", "\n".join(expected(declarations)))
    wanted = {fact for fact in expected(declarations) if fact.startswith("decltag")}
    harness.compare(harness.facts(path, "btf", only="decltag"), wanted)


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_placement_says_what_it_can(tmp_path, placement):
    declarations = dwarf.sayable(placement)
    assert FACTS.keys() - {d.name for d in declarations} == UNSAYABLE.get(placement, set())
    path = converted(tmp_path, placement, declarations)
    check(path, declarations)
    assert harness.stats(path, "btf")["struct"] == harness.stats(path, "ctf")["struct"] <= 4
    untagged = (re.sub(r"tag\(.*?\) ", "", fact) for fact in expected(declarations))
    harness.check(path, "ctf", "\n".join(f for f in untagged if not f.startswith("decltag")))
    dwarf2ctf("verify", path, *(ON_SELF if placement == "solution2" else ()))


def test_placements_give_the_same_types(tmp_path):
    common = [d for d in dwarf.DECLARATIONS if not any(d.name in u for u in UNSAYABLE.values())]
    paths = [converted(tmp_path, placement, common) for placement in PLACEMENTS]
    for path in paths[1:]:
        harness.compare(harness.facts(path, "btf"), harness.facts(paths[0], "btf"))
        assert harness.stats(path, "btf") == harness.stats(paths[0], "btf")


@pytest.mark.parametrize("placement", ["solution2-colon", "solution3a", "solution3b", "gcc"])
def test_every_string_form_and_reader(tmp_path, placement):
    declarations, containers = dwarf.sayable(placement), set()
    trials = [(form, "native") for form in dwarf.STRING_FORMS] + [("strx1", "libdwarf")]
    for form, reader in trials:
        path = converted(tmp_path, placement, declarations, "--btf", f"--reader={reader}",
                         string_form=form)
        containers.add(harness.section(path, ".BTF"))
    assert len(containers) == 1


def link(directory, placements):
    units = [Unit(p, dwarf.sayable(p), f"_{number}") for number, p in enumerate(placements)]
    objects = [assemble(directory / f"{n}.o", unit) for n, unit in enumerate(units)]
    run(GCC, "-shared", "-nostdlib", "-o", directory / "mixed.so", *objects)
    return directory / "mixed.so"


def test_mixed_placements_hold_each_type_once(tmp_path):
    mixed = link(tmp_path, [p for p in PLACEMENTS if p != "solution2"])
    assert "warning" not in dwarf2ctf(mixed).stderr
    alone = converted(tmp_path, "solution1", dwarf.DECLARATIONS)
    harness.compare({re.sub(r"_\d\b", "", fact) for fact in harness.facts(mixed, "btf")
                     if not fact.startswith("section")},
                    {f for f in harness.facts(alone, "btf") if not f.startswith("section")})
    for format in harness.FORMATS:
        ours, theirs = harness.stats(mixed, format), harness.stats(alone, format)
        for kind in ours.keys() - {"var", "func", "decltag"}:
            assert ours[kind] == theirs[kind], kind


def test_pointer_tags_option_chooses_the_meaning(tmp_path):
    path = assemble(tmp_path / "p.o", Unit("clang", [var("p", ptr(tag("a", INT)))]))
    for meaning, spelling in (("pointee", "ptr tag(a) int"), ("self", "tag(a) ptr int")):
        assert "warning" not in dwarf2ctf("--pointer-tags", meaning, path).stderr
        harness.check(path, "btf", f"var p type {spelling}")


def test_ambiguity_beside_solution_2_warns_once(tmp_path):
    warnings = re.findall(".*warning.*", dwarf2ctf(link(tmp_path, ["solution2"] * 2)).stderr)
    assert len(warnings) == 1 and "--pointer-tags" in warnings[0]


def unit_with_attributes(**attributes):
    unit = Unit("solution3a", [var("v", INT)])
    unit.type(INT).attributes.update(attributes)
    return unit


@pytest.mark.parametrize("attributes", [
    {"annotation_tag": "btf_type_tag"},
    {"annotation_value": "user"},
    {"annotation": "btf_type_tag"},
    {"annotation": "btf_decl_tag "},
], ids=str)
def test_half_an_annotation_is_an_error_with_its_place(tmp_path, attributes):
    path = assemble(tmp_path / "half.o", unit_with_attributes(**attributes))
    dump = run("readelf", "--debug-dump=info", path).stdout
    offset = re.search(r"<1><(\w+)>.*DW_TAG_base_type", dump)[1]
    assert re.search(rf"0x0*{offset}\b.*annotation", harness.assert_refused(path, "annotation"))


@pytest.mark.parametrize("text, spelling", [
    (r"btf_type_tag\tuser", "tag(user) int"),
    ("btf:type_tag user", "tag(user) int"),
    ("colour red", "int"),
])
def test_structured_annotation_is_split_at_white_space(tmp_path, text, spelling):
    path = assemble(tmp_path / "split.o", unit_with_attributes(annotation=text))
    dwarf2ctf(path)
    harness.check(path, "btf", f"var v type {spelling}")


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_other_annotations_are_passed_over(tmp_path, placement):
    declarations = [var("v", ptr(tag("a", INT)), "b")]
    text = re.sub("btf[_:](type|decl)_tag", "other", dwarf.assembly(Unit(placement, declarations)))
    run(GCC, "-c", "-x", "assembler", "-o", tmp_path / "other.o", "-", input=text)
    dwarf2ctf(tmp_path / "other.o")
    harness.check(tmp_path / "other.o", "btf", "var v type ptr int\nabsent decltag")


def test_a_chain_that_loops_is_refused(tmp_path):
    unit = Unit("gcc", [var("v", tag("a", INT))])
    (link,) = unit.chains.values()
    link.attributes["gnu_annotation"] = link
    harness.assert_refused(assemble(tmp_path / "loop.o", unit), "chain")


@pytest.mark.parametrize("version", [4, 5])
def test_clang_agrees_with_its_own_btf(tmp_path, version):
    source, kinds = harness.TESTDATA / "btf" / "tags.c", harness.LAYOUT_FACTS + ",var,func,decltag"
    reference = harness.compile_c(tmp_path / "bpf.o", source, cc=CLANG,
                                  flags=("-c", "-O2", "-target", "bpf"))
    ours = harness.compile_c(tmp_path / "host.o", source, cc=CLANG,
                             flags=("-c", f"-gdwarf-{version}"))
    dwarf2ctf("--btf", ours)
    harness.compare(harness.facts(ours, "btf", only=kinds),
                    harness.facts(reference, "btf", only=kinds))
