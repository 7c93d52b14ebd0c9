"""A CTF child of a parent whose base types are not quite its own."""

import pytest

import harness
from harness import compile_c, dwarf2ctf

COUNTER = "struct counter { unsigned long value; signed char step; unsigned long low : 3; }"


def own_structs(child, parent):
    return harness.facts(child, "ctf", parent, own=True, only="struct")


def test_a_ctf_child_takes_its_parents_spelling(tmp_path):
    parent = compile_c(tmp_path / "parent.o", f"{COUNTER} counter;")
    dwarf2ctf("--ctf", "--no-compress", parent)
    assert b"unsigned long" in parent.read_bytes()
    parent.write_bytes(parent.read_bytes().replace(b"unsigned long", b"long unsigned"))
    child = compile_c(tmp_path / "child.o", f"{COUNTER} mine;")
    assert not dwarf2ctf("--ctf", "--parent", parent, child).stderr
    assert not own_structs(child, parent)
    dwarf2ctf("verify", "--parent", parent, child)


@pytest.mark.parametrize("member, sign", [("char", "signed"), ("signed char", "unsigned")])
def test_another_base_type_is_not_shared_and_is_warned_of(tmp_path, member, sign):
    source = f"struct text {{ {member} first; }} text;"
    flags = ("-c", "-funsigned-char")
    parent = compile_c(tmp_path / "parent.o", source + "char plain;", flags=flags)
    child = compile_c(tmp_path / "child.o", source, flags=("-c", f"-f{sign}-char"))
    dwarf2ctf("--ctf", parent)
    warning = dwarf2ctf("--ctf", "--parent", parent, child).stderr
    assert "the parent's CTF has another '" in warning and "char'" in warning
    assert own_structs(child, parent) == {"struct text size 1"}
