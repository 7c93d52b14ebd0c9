"""The dump command: bpftool's output for BTF, and C headers that keep every layout."""

import json
import random
import re

import pytest

import harness
import random_layouts
from harness import CLANG, GCC, TESTDATA, compile_c, dwarf2ctf, refusal, run

SOURCES = ("dwarf", "ctf", "btf")
ALL_TYPES = ("-c", "-fno-eliminate-unused-debug-types")
BASE = "struct list { struct list *next; long weight; } head;"
CHILD = BASE + "struct item { struct list list; char name[8]; } item; int use(void) { return 0; }"


def dump(*arguments):
    return dwarf2ctf("dump", *arguments).stdout


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    output = tmp_path_factory.mktemp("dump") / "kinds.o"
    flags = ("-c", "-O2", "-target", "bpf")
    return compile_c(output, TESTDATA / "inspect" / "kinds.c", cc=CLANG, flags=flags)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = compile_c(tmp_path_factory.mktemp("dump") / "program.o", CHILD)
    dwarf2ctf(path)
    return path


def test_every_kind_is_printed_as_bpftool_prints_it(kinds):
    expected = run("bpftool", "btf", "dump", "file", kinds).stdout
    assert len(set(re.findall(r"^\[\d+\] (\w+)", expected, re.M))) == 19
    assert dump(kinds) == expected


def test_json_is_bpftools(kinds):
    expected = run("bpftool", "-j", "btf", "dump", "file", kinds).stdout
    assert dump("--format", "json", kinds) == expected
    assert json.loads(dump("--pretty", kinds)) == json.loads(expected)


def test_split_btf_is_printed_as_bpftool_prints_it(tmp_path):
    base, child = compile_c(tmp_path / "base.o", BASE), compile_c(tmp_path / "child.o", CHILD)
    run("pahole", "-J", base)
    run("pahole", "-J", "--btf_base", base, child)
    expected = run("bpftool", "-B", base, "btf", "dump", "file", child).stdout
    assert dump("--parent", base, child) == expected
    assert "STRUCT 'list'" in dump("--parent", base, child, "list")
    assert "--parent" in refusal("dump", child)


def test_the_other_byte_order_reads_the_same(kinds, tmp_path):
    flags = ("-c", "-O2", "-target", "bpfeb")
    big = compile_c(tmp_path / "big.o", TESTDATA / "inspect" / "kinds.c", cc=CLANG, flags=flags)
    assert dump(big) == dump(kinds)


def test_raw_ctf_is_ctfdumps(program):
    assert dump("--ctf", program) == run(harness.program("dwarf2ctf-ctfdump"), program).stdout


@pytest.mark.parametrize("source", SOURCES)
def test_json_has_one_shape_for_every_source(program, source):
    types = json.loads(dump(f"--{source}", "-f", "json", program))["types"]
    by_id = {record["id"]: record for record in types}
    item = next(r for r in types if (r["kind"], r["name"]) == ("STRUCT", "item"))
    assert (item["size"], item["vlen"]) == (24, 2)
    members = [(m["name"], m["bits_offset"], by_id[m["type_id"]]["kind"]) for m in item["members"]]
    assert members == [("list", 0, "STRUCT"), ("name", 128, "ARRAY")]


def test_ctf_json_names_the_symbols(program):
    container = json.loads(dump("--ctf", "-f", "json", program))
    names = {record["id"]: record["name"] for record in container["types"]}
    assert {o["name"]: names[o["type_id"]] for o in container["objects"]} == {
        "head": "list",
        "item": "item",
    }
    assert {f["name"]: names[f["ret_type_id"]] for f in container["functions"]} == {"use": "int"}


@pytest.mark.parametrize("format", ["raw", "json"])
@pytest.mark.parametrize("edit", ["--add-symbol=intruder=.bss:0,local,object", "--strip-all"])
def test_ctf_entries_get_no_names_from_other_symbols(program, tmp_path, format, edit):
    run("objcopy", edit, program, tmp_path / "edited.o")
    entries = dump("--ctf", "-f", format, tmp_path / "edited.o").partition("ypes")[0]
    assert not re.search("intruder|head|item|use", entries)


@pytest.mark.parametrize("source", SOURCES)
def test_types_are_chosen_by_name(program, source):
    types = json.loads(dump(f"--{source}", "-f", "json", program, "struct it*"))["types"]
    assert [(record["kind"], record["name"]) for record in types] == [("STRUCT", "item")]
    raw = dump(f"--{source}", program, "list")
    assert "weight" in raw and "item" not in raw
    assert "did you mean 'list'?" in refusal("dump", f"--{source}", program, "lisp")


@pytest.mark.parametrize("command", ["dwarf2ctf dump --btf", "dwarf2ctf dump --ctf",
                                     "dwarf2ctf-ctfdump -t"])
def test_a_name_cannot_steer_a_terminal(tmp_path, command):
    path = compile_c(tmp_path / "odd.o", BASE)
    dwarf2ctf("--no-compress", path)
    path.write_bytes(path.read_bytes().replace(b"weight", b"w\033[31m"))
    name, *words = command.split()
    assert "w\033[31m" in run(harness.program(name), *words, path).stdout
    text = harness.screen_of(
        lambda tty: run(harness.program(name), *words, path, stdout=tty, env={"TERM": "xterm"})
    )
    assert b"w?[31m" in text and b"\033" not in text


def layouts(path):
    """Sizes, places and values, read from the BTF. Types are left out: a header may rename them."""
    found = harness.facts(path, "btf", only="struct,union,member,enum,enumerator")
    found = {re.sub(r" type .*|___\d+", "", fact).replace("__anonymous", "{}") for fact in found}
    # The header gives the struct of `counter` a tag, so that `counter_pointer` can point to it.
    return {fact for fact in found if not re.search(r"__padding|va_list|^\w+ counter\b", fact)}


def compiled_header(path, source, cc, flags, *names):
    header = path.with_name("types.h")
    header.write_text(dump("-f", "c", f"--{source}", path, *names))
    text = '#include "types.h"\n#include "types.h"\n'
    output = compile_c(path.with_name("header.o"), text, cc=cc, flags=(*flags, "-Wall", "-Werror"))
    dwarf2ctf("--btf", output)
    return output


TARGETS = [
    (GCC, ()),
    (GCC, ("-m32",)),
    (CLANG, ()),
    (CLANG, ("-target", "armv7-linux-gnueabi")),
    (CLANG, ("-target", "s390x-linux-gnu")),
]


@pytest.mark.parametrize("cc, flags", TARGETS)
def test_a_header_keeps_awkward_layouts(tmp_path, cc, flags):
    flags = (*ALL_TYPES, *flags)
    path = compile_c(tmp_path / "awkward.o", TESTDATA / "inspect" / "awkward.c", cc=cc, flags=flags)
    dwarf2ctf(path)
    for source in SOURCES:
        missing = layouts(path) - layouts(compiled_header(path, source, cc, flags))
        if source == "ctf":  # which has 32 bits for an enumerator
            missing = {fact for fact in missing if not re.match("enumerator (extreme|vast)", fact)}
        assert not missing, source


@pytest.mark.parametrize("seed, target", list(enumerate(TARGETS)))
def test_a_header_keeps_random_layouts(tmp_path, seed, target):
    cc, flags = target[0], ("-w", *ALL_TYPES, *target[1])
    program = random_layouts.Program(random.Random(seed))
    text = program.source(range(len(program.records)))
    if SOURCES[seed % 3] == "ctf":  # which has 32 bits for an enumerator
        text = re.sub(r"(_B = )\d{10,}", r"\g<1>70000", text)
    path = compile_c(tmp_path / "random.o", text, cc=cc, flags=flags)
    dwarf2ctf(path)
    harness.compare(layouts(compiled_header(path, SOURCES[seed % 3], cc, flags)), layouts(path))


def test_a_header_suits_the_other_compiler_and_bpf(tmp_path):
    source = TESTDATA / "inspect" / "awkward.c"
    path = compile_c(tmp_path / "awkward.o", source, flags=ALL_TYPES)
    dwarf2ctf(path)
    assert layouts(path) <= layouts(compiled_header(path, "btf", CLANG, ALL_TYPES))
    run(CLANG, "-target", "bpf", "-Wall", "-Werror", "-fsyntax-only", "-xc", tmp_path / "types.h")


def test_a_header_has_what_the_named_types_need_and_no_more(tmp_path):
    path = compile_c(tmp_path / "types.o", CHILD + "struct other { int x; } other;")
    facts = harness.facts(compiled_header(path, "dwarf", GCC, ALL_TYPES, "item", "use"), "btf")
    assert {"struct item size 24", "struct list size 16"} <= facts
    assert "other" not in (tmp_path / "types.h").read_text()
    assert "extern int use(void);" in (tmp_path / "types.h").read_text()


@pytest.mark.parametrize("case", ["unusual-base-types", "mixed-languages"])
def test_a_header_compiles_with_types_that_c_lacks(tmp_path, case):
    path = harness.build_case(case, tmp_path)
    dwarf2ctf(path)
    sizes = {fact for fact in layouts(path) if re.match(r"struct [a-z]\w* size", fact)}
    assert sizes <= layouts(compiled_header(path, "btf", GCC, ALL_TYPES))
    compiled_header(path, "dwarf", CLANG, ALL_TYPES)


def test_bad_arguments_are_usage_errors(program):
    assert "raw|json|c" in refusal("dump", "--format", "xml", program, status=2)
    assert "choose one" in refusal("dump", "--ctf", "--btf", program, status=2)
    assert "no file" in refusal("dump", status=2)
