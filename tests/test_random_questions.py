"""show's answers about random structs, checked by compiling and running C."""

import itertools
import json
import random
import re

import pytest

from harness import CLANG, GCC, compile_c, dwarf2ctf, run

SCALARS = ["char", "short", "int", "long", "void *", "double", "wide"]
PRELUDE = "typedef int spaced __attribute__((aligned(16))); typedef struct { spaced i; } wide;\n"
COUNT = 40


class Structs:
    """Each has its members' declarations, and the paths to the scalars within it."""

    def __init__(self, seed):
        self.rng, self.names = random.Random(seed), (f"m{n}" for n in itertools.count())
        self.members, self.paths = [], []
        for _ in range(COUNT):
            made = [self.member(0) for _ in range(self.rng.choice([2, 3, 4, 5, 5, 9, 16]))]
            self.members.append([text for text, _ in made])
            self.paths.append([path for _, paths in made for path in paths])

    def member(self, depth):
        rng, name, roll = self.rng, next(self.names), self.rng.random()
        if roll < 0.15:
            return f"unsigned {rng.choice(['char', 'int'])} {name} : {rng.randint(1, 8)};", [name]
        if roll < 0.25 and depth < 2:
            made = [self.member(depth + 1) for _ in range(rng.randint(1, 3))]
            body = f"{rng.choice(['struct', 'union'])} {{ {' '.join(t for t, _ in made)} }}"
            return f"{body};", [path for _, paths in made for path in paths]
        small = [n for n, paths in enumerate(self.paths) if len(paths) < 12]
        if roll < 0.35 and small:
            inner = rng.choice(small)
            type, paths = f"struct s{inner}", [f".{path}" for path in self.paths[inner]]
        else:
            type = rng.choice(SCALARS[:-1] * 3 + SCALARS[-1:])
            paths = [".i" if type == "wide" else ""]
        bound = ""
        if rng.random() < 0.2:
            count = rng.randint(1, 3)
            bound, paths = f"[{count}]", [f"[{i}]{path}" for i in range(count) for path in paths]
        aligned = f" __attribute__((aligned({rng.choice([8, 32])})))" * (rng.random() < 0.06)
        return f"{type} {name}{bound}{aligned};", [name + path for path in paths]

    def source(self):
        return PRELUDE + "".join(f"struct s{n} {{ {' '.join(members)} }} v{n};\n"
                                 for n, members in enumerate(self.members))


def answers(*arguments):
    return json.loads(dwarf2ctf("show", "--json", *arguments).stdout)["answers"]


def output_of(tmp_path, cc, definitions, statements):
    text = f"#include <stdio.h>\n#include <string.h>\n{definitions}int main(void) {{{statements}}}"
    return run(compile_c(tmp_path / "probe", text, cc=cc, flags=("-w", "-g0"))).stdout


@pytest.mark.parametrize("cc, seed, format", [(GCC, 1, "--btf"), (CLANG, 2, "--ctf")])
def test_each_byte_has_the_member_that_the_compiler_puts_there(tmp_path, cc, seed, format):
    structs = Structs(seed)
    path = compile_c(tmp_path / "types.o", structs.source(), cc=cc)
    dwarf2ctf(path)
    bit_fields = set(re.findall(r"(m\d+) :", structs.source()))
    probes = """void report(int n, const char *path, char *bytes, int size) {
        for (int i = 0; i < size; bytes[i++] = 0) if (bytes[i]) printf("%d s%d.%s\\n", i, n, path);
    }"""
    statements = ""
    for n, paths in enumerate(structs.paths):
        statements += f'printf("%zu s{n}\\n", sizeof v{n});'
        for member in paths:
            at = f"v{n}.{member}"
            is_bit_field = member.split(".")[-1] in bit_fields
            statements += f"{at} = -1;" if is_bit_field else f"memset(&{at}, 1, sizeof {at});"
            statements += f'report({n}, "{member}", (char *)&v{n}, sizeof v{n});\n'
    lines = output_of(tmp_path, cc, structs.source() + probes, statements).splitlines()
    facts = {(int(byte), name) for byte, name in map(str.split, lines)}
    sizes = {name: size for size, name in facts if "." not in name}
    expected = {(byte, name) for byte, name in facts if "." in name}

    found = answers(format, path, *(f"{name}+{i}" for name in sizes for i in range(sizes[name])))
    assert {(a["byte"], a["path"]) for a in found if a["answer"] == "member"} == expected
    used = {(byte, name.split(".")[0]) for byte, name in expected}
    assert {(a["byte"], a["name"]) for a in found if a["answer"] != "member"} == {
        (byte, name) for name in sizes for byte in range(sizes[name])} - used


@pytest.mark.parametrize("cc, seed", [(GCC, 3), (CLANG, 4)])
def test_each_order_compiles_to_the_promised_size(tmp_path, cc, seed):
    structs = Structs(seed)
    path = compile_c(tmp_path / "types.o", structs.source(), cc=cc)
    dwarf2ctf(path)
    names = [f"s{n}" for n in range(COUNT)]
    orders = answers("--reorder", path, *names)
    printed = dwarf2ctf("show", "--reorder", path, *names).stdout
    text = structs.source() + re.sub(r"(?m)^struct s", "struct printed", printed)
    for n, (order, members) in enumerate(zip(orders, structs.members)):
        def position(declaration):
            first = re.search(r"m\d+", declaration)[0]
            return json.dumps(order["members"]).index(f'"{first}"')

        text += f"struct moved{n} {{ {' '.join(sorted(members, key=position))} }};\n"
        for name in f"struct moved{n}", f"struct printed{n}":
            text += f'_Static_assert(sizeof({name}) == {order["size"]}, "");\n'
            text += f'_Static_assert(_Alignof({name}) == _Alignof(struct s{n}), "");\n'
        for i, other in enumerate(itertools.permutations(members) if len(members) < 5 else []):
            text += f"struct other{n}_{i} {{ {' '.join(other)} }};\n"
            text += f'_Static_assert(sizeof(struct other{n}_{i}) >= {order["size"]}, "");\n'
    compile_c(tmp_path / "orders.o", text, cc=cc, flags=("-fsyntax-only",))
    savings = {order["name"]: order["saving"] for order in orders if order["saving"]}
    assert len(savings) > 5 and not any(order["alignment_guessed"] for order in orders)
    assert {row["name"]: row["saving"] for row in answers("--sizes=saving", path)} == savings


def test_what_keeps_its_place(tmp_path):
    source = """
        struct tail { char a; long b; char c; long rest[]; } tail;
        struct line { char a; long b; char c; int hot __attribute__((aligned(64))); } line;
        struct reserved { char a; int : 24; int : 32; int : 32; char b; long c; char d; } reserved;
    """
    path = compile_c(tmp_path / "types.o", source)
    dwarf2ctf("--btf-file", tmp_path / "bare", path)
    for file, guessed in (path, False), (tmp_path / "bare", True):
        tail, line, reserved = answers("--reorder", file, "struct tail,struct line,struct reserved")
        assert [m["name"] for m in tail["members"]] == ["b", "a", "c", "rest"]
        assert (tail["size"], line["size"], reserved["saving"]) == (16, 64, 0)
        assert line["members"][0]["name"] == "hot" and line["alignment_guessed"] == guessed
    assert "BTF states no alignment" in dwarf2ctf("show", "--reorder", file, "tail").stdout
