"""Inputs with so many of one thing that the work changes its method, and the result must not."""

import json

import pytest

import harness
from harness import FORMATS, compile_c, dwarf2ctf, run

PARTS = range(200)
POINTERS = [f"struct part{number} *p{number}" for number in PARTS]
CONTEXTS = {
    "struct": f"typedef struct {{ {'; '.join(POINTERS)}; }} context;",
    "prototype": f"typedef void context({', '.join(POINTERS)});",
    "nest": "typedef " + "struct { " * len(PARTS) + "".join(f"{p}; }} in; " for p in POINTERS)
            .removesuffix("in; ") + "context;",
}


def unit(number, context, last_member):
    """Without a last member, it only declares the parts."""
    parts = "".join(f"struct part{part} {{ int {last_member}; }};" if last_member
                    else f"struct part{part};" for part in PARTS)
    return f"{parts}\n{context}\nstruct user {{ context *context; }} user{number};"


def parts_behind(types, variable):
    """The member names of the parts that a variable reaches, by bpftool's records."""
    stack = [next(type["id"] for type in types if type["name"] == variable)]
    names = []
    while stack:
        type = types[stack.pop() - 1]
        if type["name"].startswith("part"):
            names.append(type["members"][0]["name"] if "members" in type else None)
        else:
            edges = [type, *type.get("members", ()), *type.get("params", ())]
            stack += [edge["type_id"] for edge in edges if "type_id" in edge]
    return names


@pytest.mark.parametrize("context", CONTEXTS)
def test_many_clashing_names_behind_one_type(tmp_path, context):
    members = ["one", "other", None, "other"]
    sources = [unit(number, CONTEXTS[context], member) for number, member in enumerate(members)]
    path = compile_c(tmp_path / "linked", *sources, flags=("-shared", "-nostdlib"))
    dwarf2ctf("--btf", path)
    types = json.loads(run("bpftool", "-j", "btf", "dump", "file", path).stdout)["types"]
    assert sum(type["name"] == "user" for type in types) == 2
    for number, member in enumerate(["one", "other", "one", "other"]):
        assert parts_behind(types, f"user{number}") == [member] * len(PARTS)


def changes(directory, old, new):
    paths = compile_c(directory / "a.o", old), compile_c(directory / "b.o", new)
    return dwarf2ctf("diff", "--all", *paths, status=1).stdout.splitlines()


def test_each_user_of_an_anonymous_struct_is_told_of_its_changes(tmp_path):
    source = """
        struct {{ {} int a, b; enum {{ {} A, B }} *e; }} *inner;
        struct {{ int same; __typeof__(inner) first, second; }} *outer;
        struct early {{ __typeof__(inner) direct; __typeof__(outer) through; }} early;
        struct late {{ __typeof__(outer) through; }} late;"""
    lines = changes(tmp_path, source.format("", ""), source.format("long new;", "NEW,"))
    effects = "enumerator NEW added (0); 3 members shifted, 2 enumerators shifted"
    assert lines == [
        line
        for subject, path in [("struct early", "direct."), ("struct late", "through.first."),
                              ("variable inner", ""), ("variable outer", "first.")]
        for line in (f"{subject}: member {path}new added (long int at 0)", f"{subject}: {effects}")
    ]


def test_past_the_limit_a_user_gets_one_line(tmp_path):
    users = [f"v{number}" for number in range(400)]
    source = "struct {{ int kept; {} }} *" + ", *".join(users) + ";"
    added = "".join(f"int m{number};" for number in range(400))
    lines = changes(tmp_path, source.format(""), source.format(added))
    brief = [line for line in lines if line.endswith(": changed with a type that it embeds")]
    assert 0 < len(brief) < len(users) - 100
    assert len(lines) == len(brief) + 400 * (len(users) - len(brief))


def test_look_alikes_are_shared_across_batches(tmp_path):
    """Each is on a cycle, and declares what the parent defines, so only a comparison finds it."""
    members = ", ".join(f"m{number}" for number in range(200))
    sources = [
        f"struct key {{ int k{number}; }};"
        f"struct node {{ struct node *next; struct key *key; struct pool *pool; int {members}; }}"
        f" node{number};" for number in range(24)
    ]
    flags = ("-shared", "-nostdlib")
    parent = compile_c(tmp_path / "parent", *sources, "struct pool { int a; } pool;", flags=flags)
    child = compile_c(tmp_path / "child", *sources, flags=flags)
    dwarf2ctf(parent)
    dwarf2ctf("--parent", parent, child)
    for format in FORMATS:
        assert not harness.facts(child, format, parent, own=True, only="struct")
