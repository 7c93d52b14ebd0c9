"""dwarf2ctf merge."""

import json
import shutil

import pytest

import harness
from harness import CLANG, FORMATS, LAYOUT_FACTS, SHARED, compile_c, dwarf2ctf, facts, refusal, run

TASK = "struct task { long map[2][3]; unsigned flags : 3; struct task *next; struct key *key; };"
BUS = "struct bus { struct task owner; };"
SOURCES = {
    "kernel": TASK + "struct key { int k; } key; struct task first; struct alone { int a; } alone;",
    "disk": TASK + BUS + """struct state { int s; }; struct unit { struct state *state; } disk;
        static struct bus bus; int probe_disk(void) { return bus.owner.flags; }""",
    "net": TASK + BUS + """struct state { char s; }; struct unit { struct state *state; } net;
        static struct bus bus; int probe_net(void) { return bus.owner.flags; }""",
}
ALL = ["alone", "bus", "key", "state", "state", "task", "unit", "unit"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The libraries in dwarf/, and in stored/ with containers that are the kernel's children."""
    directory = tmp_path_factory.mktemp("merge")
    (directory / "dwarf").mkdir()
    for name, source in SOURCES.items():
        compile_c(directory / "dwarf" / name, source, flags=SHARED)
    stored = shutil.copytree(directory / "dwarf", directory / "stored")
    dwarf2ctf(stored / "kernel")
    dwarf2ctf("--parent", stored / "kernel", stored)
    return directory


def structs(path, format=None, parent=None):
    container = harness.load(path, format, parent)
    return sorted(container.types[id].name for id in container.own
                  if container.types[id].kind == "struct")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("source", ["dwarf", "btf", "ctf"])
@pytest.mark.threads
def test_every_type_once(source, format, built, tmp_path):
    stored, out = built / "stored", tmp_path / "out"
    arguments = ["--from", source, "--parent", stored / "kernel", stored]
    dwarf2ctf("merge", "-j1", f"--{format}-file", out, *arguments)
    assert structs(out) == ALL
    harness.stats(out)
    expected = set().union(*(facts(stored / name, format, stored / "kernel", only=LAYOUT_FACTS)
                             for name in ("disk", "net")))
    harness.compare(facts(out, only=LAYOUT_FACTS), expected, ctf=True)
    again = dwarf2ctf("merge", "-j3", f"--{format}-file", "-", *arguments, text=False)
    assert again.stdout == out.read_bytes()


def test_symbols_and_the_summary(built, tmp_path):
    out = tmp_path / "out"
    summary = json.loads(dwarf2ctf("merge", "--json", "--btf-file", out, built / "dwarf").stdout)
    assert (summary["merged"], summary["skipped"]) == (3, 3)
    assert [loss["count"] for loss in summary["total"]["btf"]["losses"]] == [3]
    dump = run("bpftool", "btf", "dump", "file", out).stdout
    assert dump.count("FUNC 'probe_") == 2 and dump.count("VAR 'bus'") == 1


@pytest.mark.parametrize("format", FORMATS)
def test_shared_is_a_parent_for_all(format, built, tmp_path):
    parent, tree = tmp_path / "parent", shutil.copytree(built / "dwarf", tmp_path / "tree")
    dwarf2ctf("merge", "--shared", f"--{format}-file", parent, tree, tree / "kernel")
    assert structs(parent) == ["bus", "task"]
    assert not facts(parent, only="func,var")
    dwarf2ctf(f"--{format}", "--parent", parent, tree)
    assert structs(tree / "net", format, parent) == ["state", "unit"]
    assert {"key", "alone"} <= set(structs(tree / "kernel", format, parent))


def test_shared_includes_the_parent(built, tmp_path):
    stored = built / "stored"
    dwarf2ctf("merge", "--shared", "--parent", stored / "kernel", "--btf-file", tmp_path / "out",
              stored)
    assert structs(tmp_path / "out") == ["alone", "bus", "key", "task"]


@pytest.mark.parametrize("variables", ["none", "percpu"])
def test_what_is_left_out_of_the_parent_keeps_its_id_for_children(variables, built, tmp_path):
    stored, whole, part = built / "stored", tmp_path / "whole", tmp_path / "part"
    dwarf2ctf("merge", "--parent", stored / "kernel", "--btf-file", whole, stored)
    dwarf2ctf("merge", "--parent", stored / "kernel", "--btf-file", part, stored,
              "--vars", variables)
    assert facts(part, only=LAYOUT_FACTS) == facts(whole, only=LAYOUT_FACTS)
    assert not facts(part, only="var")


def test_archives_bare_containers_and_keeping(built, tmp_path):
    members = [compile_c(tmp_path / f"{name}.o", SOURCES[name]) for name in ("disk", "net")]
    archive, bare, out = (tmp_path / name for name in ("drivers.a", "bare", "out"))
    run("ar", "rc", archive, *members, compile_c(tmp_path / "no.o", "int i;", flags=("-c", "-g0")))
    dwarf2ctf("--btf-file", bare, built / "dwarf/kernel")
    dwarf2ctf("merge", "--btf-file", out, archive, bare)
    assert structs(out) == ALL
    dwarf2ctf("merge", "--keep", "bus", "--btf-file", out, archive, bare)
    assert structs(out) == ["bus", "key", "task"]
    dwarf2ctf("merge", "--keep-exported", "--btf-file", out, archive)
    assert structs(out) == ["state", "state", "unit", "unit"]


def test_refusals(built, tmp_path):
    kernel, out = built / "stored/kernel", tmp_path / "out"
    for target, cause in (("i386", "32-bit"), ("powerpc64", "big-endian")):
        other = compile_c(tmp_path / "other.o", SOURCES["net"], cc=CLANG,
                          flags=("-c", f"--target={target}"))
        assert cause in refusal("merge", "--btf-file", out, kernel, other)
    assert "--parent" in refusal("merge", "--btf-file", out, built / "stored")
    assert "two or more" in refusal("merge", "--shared", "--btf-file", out, kernel, kernel)
    assert "absent" in refusal("merge", "--btf-file", out, kernel, tmp_path / "absent")
    assert "name an output" in refusal("merge", kernel, status=2)
    harness.assert_refused(kernel, "is an input", "merge", "--btf-file", kernel)
    assert not out.exists()
