"""The same DWARF gives the same bytes as in version 0.1.0, on any host.

The DWARF is generated here, so no compiler matters. A change of a digest needs a reason, such as
a wrong type that was corrected; `scripts/compare` shows what moved.
"""

import hashlib
import random

import annotated_dwarf as dwarf
import pytest
from annotated_dwarf import INT, Node, Unit, array, const, func, parameter, ptr, typedef, var
from harness import dwarf2ctf, run, section

pytestmark = pytest.mark.collisions

SCALARS = [(INT, 4)] + [
    (Node("base", name, numbers={"byte_size": size, "encoding": encoding}), size)
    for name, size, encoding in [("char", 1, 6), ("_Bool", 1, 2), ("double", 8, 4),
                                 ("long unsigned int", 8, 7)]
]
# The input, the options, and the start of the SHA-256 of the BTF and of the CTF.
DIGESTS = [
    ("clang", "", "746d4530b45b", "540b5a396542"),
    ("gcc", "", "34c2109959b0", "e4831a1f9fc4"),
    ("solution3a", "", "da367381eeaf", "e4b7a7108342"),
    ("solution3a", "--btf-without=type-tag,decl-tag --label=L", "adf9449360ca", "b2427be763f2"),
    ("program", "", "8f9419cd8545", "df0be290d8ac"),
    ("program", "--flatten-arrays --vars=none --ctf-version=3", "8226299708a1", "2070f9638fda"),
    ("program", "--btf-without=float,enum64 --reader=libdwarf", "421dc1533783", "df0be290d8ac"),
    ("child", "--parent=parent", "7e89ffd360e2", "d631adf585fd"),
    ("child", "--parent=parent --distill-base", "23550a185c48", "d631adf585fd"),
]


def structs(variant):
    """Structs that point to each other in cycles. Variants disagree about the last few."""
    wide = Node("enum", "wide", SCALARS[-1][0], {"byte_size": 8},
                [Node("enumerator", "WIDE", numbers={"const_value": 1 << 40})])
    found = [dwarf.struct(f"s{number}", 0, []) for number in range(40)]
    for number, struct in enumerate(found):
        choose = random.Random(number + 100 * variant * (number >= 36)).choice
        offset = 0
        for index in range(choose(range(1, 6))):
            scalar, size = choose(SCALARS)
            near = choose(found[:number + 4])
            hook = Node("fn", type=scalar, children=[parameter("", ptr(near))])
            type, size = choose([
                (scalar, size), (typedef(f"t{number}_{index}", const(scalar)), size),
                (array(2, array(3, scalar)), 6 * size), (ptr(near), 8), (ptr(hook), 8),
                (dwarf.COLOUR, 4), (wide, 8), (dwarf.POINT, 8),
            ])
            struct.children.append(dwarf.member(f"m{index}", offset, type))
            offset += -(-size // 8) * 8
        struct.numbers["byte_size"] = offset
    return found


def unit_of(variant, first, step):
    declarations = [
        func(f"f{number}", INT, [parameter("p", ptr(struct))]) if number % 2
        else var(f"v{number}", ptr(struct))
        for number, struct in enumerate(structs(variant)[first::step])
    ]
    return Unit("clang", declarations, f"_{variant}_{first}")


def assemble(path, *units):
    """One object with all the units, so that no linker chooses the order of the symbols."""
    texts = (dwarf.assembly(unit).replace(".L", f".L{n}_") for n, unit in enumerate(units))
    run("as", "-o", path, input="".join(texts))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("digests")
    for placement in ("clang", "gcc", "solution3a"):
        assemble(directory / placement, Unit(placement, dwarf.sayable(placement)))
    assemble(directory / "program", unit_of(0, 0, 3), unit_of(1, 1, 2), unit_of(0, 2, 1))
    assemble(directory / "child", unit_of(2, 0, 1), unit_of(0, 1, 5))
    dwarf2ctf("-o", "parent", "program", cwd=directory)
    return directory


def digest(path, *names):
    return hashlib.sha256(b"".join(section(path, name) or b"" for name in names)).hexdigest()[:12]


@pytest.mark.parametrize("name, options, btf, ctf", DIGESTS)
def test_the_bytes_are_those_of_the_release(name, options, btf, ctf, inputs, tmp_path):
    out = tmp_path / "out"
    # What a compressor writes depends on its version.
    dwarf2ctf("--no-compress", *options.split(), "-o", out, name, cwd=inputs)
    assert (digest(out, ".BTF", ".BTF.base"), digest(out, ".SUNW_ctf")) == (btf, ctf)
