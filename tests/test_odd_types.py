"""The inspecting commands end, with bounded and harmless output, on the oddest valid graphs."""

from xml.etree import ElementTree

import pytest

import odd_btf
from harness import GCC, dwarf2ctf, run


def build(path, shape, changed):
    btf = odd_btf.Builder()
    if shape is odd_btf.embeds_itself:  # which counts on its own ids
        shape(btf, 4)
        btf.add("leaf", odd_btf.INT, 0, 2 if changed else 4, 16 if changed else 32)
    else:
        shape(btf, btf.add("", odd_btf.PTR, 0, 1) if changed else 1)
    return btf.write(path)


@pytest.mark.parametrize("shape", odd_btf.SHAPES)
def test_every_command_copes(tmp_path, shape):
    first, second = build(tmp_path / "a", shape, False), build(tmp_path / "b", shape, True)
    assert "\033" not in dwarf2ctf("show", "--expand", first, "odd").stdout
    ElementTree.fromstring(dwarf2ctf("show", "--svg", "--expand", first, "odd").stdout)
    assert dwarf2ctf("diff", first, first).stdout == ""
    assert "\033" not in dwarf2ctf("diff", first, second, status=1).stdout
    assert dwarf2ctf("verify", first, status=None).returncode in (0, 1)

    header = dwarf2ctf("dump", "--format=c", first, status=None)
    if shape in (odd_btf.deep_declarator, odd_btf.doubling_prototypes):
        assert header.returncode == 1 and "nests too deeply" in header.stderr
    elif shape is not odd_btf.long_chain:  # which takes the compiler too long
        size = 16 if shape is odd_btf.hostile_names else 8
        text = f'{header.stdout}_Static_assert(sizeof(struct odd) == {size}, "");'
        run(GCC, "-fsyntax-only", "-xc", "-", input=text)
