"""BTF as bpftool, pahole and a compiler see it: whole, split and distilled."""

import collections
import json

import pytest

import harness
from harness import CLANG, GCC, compile_c, dwarf2ctf, run

SOURCES = harness.TESTDATA / "btf"
MODULE_FACTS = """
    member later.owner at 0 type ptr struct everything
    member later.state at 64 type enum wide
    member later.names at 128 type [6] ptr row_t
    func module_rate type fn(ptr struct later, short int) -> float
"""


def records(path, base=None):
    """The container's own records as bpftool reads them, by id."""
    dump = run("bpftool", "--json", *(("-B", base) if base else ()), "btf", "dump", "file", path)
    return {record["id"]: record for record in json.loads(dump.stdout)["types"]}


def unfolded(path):
    """Count each type, with every field as stored and every edge spelled out."""
    types = records(path)

    def spell(value, top=False):
        if isinstance(value, list):
            return [spell(element) for element in value]
        if not top and value.get("kind") in ("STRUCT", "UNION") and value["name"] != "(anon)":
            return value["name"]
        return {key: spell(types[field]) if key.endswith("type_id") and field
                else spell(field) if isinstance(field, list) else field
                for key, field in value.items() if key != "id"}

    return collections.Counter(str(spell(record, top=True)) for record in types.values()
                               if record["kind"] not in ("VAR", "DATASEC", "FUNC"))


def pahole(*arguments):
    run("pahole", "--btf_gen_floats", *arguments)


@pytest.mark.parametrize("cc, flags", [
    (GCC, ()), (CLANG, ()), (CLANG, ("--target=powerpc64-linux-gnu",))])
def test_types_are_those_of_pahole_bit_for_bit(tmp_path, cc, flags):
    path = compile_c(tmp_path / "kinds.o", SOURCES / "kinds.c", cc=cc, flags=("-c", *flags))
    dwarf2ctf("--flatten-arrays", "--btf-file", tmp_path / "ours", path)
    pahole(f"--btf_encode_detached={tmp_path}/theirs", path)
    assert unfolded(tmp_path / "ours") == unfolded(tmp_path / "theirs")


def test_header_from_bpftool_has_the_same_layouts(tmp_path):
    odd = """
        struct odd { char c; _Complex double wave; int cost$; _Atomic long count; int after; } odd;
    """
    path = compile_c(tmp_path / "a.so", SOURCES / "kinds.c", odd, flags=("-shared", "-fPIC"))
    assert "names changed to identifiers: 1" in dwarf2ctf("--btf", path).stdout
    header = run("bpftool", "btf", "dump", "file", path, "format", "c").stdout
    uses = "struct everything one; struct odd other;"
    again = compile_c(tmp_path / "again.o", header + uses,
                      flags=("-c", "-DBPF_NO_PRESERVE_ACCESS_INDEX"))
    dwarf2ctf("--btf", again)
    harness.check(again, "btf", """
        struct odd size 48
        member odd.wave at 64 type struct __complex_double
        member odd.cost_24 at 192 type int
        member odd.after at 320 type int
    """)
    places = [{fact.split(" type ")[0] for fact in harness.facts(file, "btf", only="struct,member")
               if " everything" in fact[:17]} for file in (path, again)]
    harness.compare(*places)


@pytest.fixture
def kernel(tmp_path):
    return compile_c(tmp_path / "kernel.o", SOURCES / "kinds.c")


@pytest.fixture
def module(tmp_path):
    return compile_c(tmp_path / "module.o", SOURCES / "module.c")


def strings(container):
    return set(container[-int.from_bytes(container[20:24], "little"):].split(b"\0")) - {b""}


@pytest.mark.parametrize("writer", ["ours", "ours, bare", "pahole", "pahole, bare"])
def test_split_btf_repeats_nothing_of_its_parent(tmp_path, kernel, module, writer):
    bare = tmp_path / "kernel.btf"
    if writer.startswith("pahole"):
        pahole(f"--btf_encode_detached={bare}", kernel)
    else:
        dwarf2ctf("--flatten-arrays", "--btf-file", bare, kernel)
    run("objcopy", f"--add-section=.BTF={bare}", kernel)
    parent = bare if writer.endswith("bare") else kernel
    dwarf2ctf("--btf", "--flatten-arrays", "--parent", parent, module)
    harness.check(module, "btf", MODULE_FACTS, parent)
    assert harness.stats(module, "btf", parent)["struct"] == 1
    assert not strings(harness.section(module, ".BTF")) & strings(bare.read_bytes())
    assert min(records(module, parent)) == len(records(parent)) + 1


def test_distilled_base_names_only_what_the_module_reaches(tmp_path, kernel, module):
    dwarf2ctf("--btf", "--flatten-arrays", kernel)
    dwarf2ctf("--btf", "--flatten-arrays", "--parent", kernel, "--distill-base", module)
    base, split = tmp_path / "base.btf", tmp_path / "split.btf"
    base.write_bytes(harness.section(module, ".BTF.base"))
    split.write_bytes(harness.section(module, ".BTF"))
    assert {(r["kind"], r["name"], r.get("vlen", 0)) for r in records(base).values()} == {
        ("STRUCT", "everything", 0), ("ENUM", "wide", 0), ("FLOAT", "float", 0),
        ("INT", "int", 0), ("INT", "char", 0), ("INT", "short int", 0)}
    assert "row_t" in {record["name"] for record in records(split, base).values()}
    harness.check(module, "btf", MODULE_FACTS)
    dwarf2ctf("verify", "--parent", kernel, module)
