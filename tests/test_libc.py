"""The installed, stripped C library, whose DWARF is in libc6-dbg."""

import shutil

import pytest
from harness import FORMATS, check, compare, dwarf2ctf, facts, load, run

STRUCTS = "stat dirent sigaction addrinfo timex malloc_state pthread link_map re_dfa_t".split()
# Prints the facts of a struct's layout, without the members' types.
GDB_SCRIPT = """
def members(owner, type, base):
    for field in type.fields():
        if not field.name:
            members(owner, field.type, base + field.bitpos)
        else:
            width = f" bits {field.bitsize}" if field.bitsize else ""
            print(f"member {owner}.{field.name} at {base + field.bitpos}{width}")

for name in STRUCTS:
    type = gdb.lookup_type(f"struct {name}")
    print(f"struct {name} size {type.sizeof}")
    members(name, type, 0)
"""


@pytest.fixture(scope="module")
def libc(tmp_path_factory):
    installed = run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    path = shutil.copy(installed, tmp_path_factory.mktemp("libc"))
    dwarf2ctf(path)
    return path


def test_layouts_are_gdbs(libc, tmp_path):
    (tmp_path / "layouts.py").write_text(f"STRUCTS = {STRUCTS}\n{GDB_SCRIPT}")
    answers = set(run("gdb", "-nx", "-batch", "-x", tmp_path / "layouts.py", libc)
                  .stdout.splitlines())
    assert len(answers) > 200
    for format in FORMATS:
        compare({fact.split(" type ")[0] for fact in facts(libc, format)} & answers, answers)


def test_exported_functions_have_prototypes(libc):
    check(libc, "ctf", """
        func malloc type fn(size_t) -> ptr void
        func printf type fn(ptr const char, ...) -> int
        func feof_unlocked type fn(ptr FILE) -> int
        var environ type ptr ptr char
        var in6addr_any type const struct in6_addr
        absent func _setjmp""")
    slots = [slot for _, slot in load(libc, "ctf").symbols]
    assert slots.count(0) < len(slots) / 10, "only what is written in assembly has no type"
