"""The records of CTF, as the readers of illumos and FreeBSD expect them."""

import struct

import pytest
import typeinfo
from harness import (
    CLANG, GCC, SHARED, TESTDATA, assert_refused, check, compile_c, dwarf2ctf, facts, load, run,
    section, stats,
)

SIGNED, CHAR, BOOL = 1, 2, 4


class Converted:
    def __init__(self, path, word):
        self.path, self.word, self.container = path, word, load(path, "ctf")
        self.types = self.container.types

    def variable(self, name):
        return self.types[dict(self.container.symbols)[name]]

    def named(self, name):
        (found,) = (t for t in self.types.values() if t.name == name)
        return found


@pytest.fixture(scope="module", params=[(GCC, 4, 2), (GCC, 8, 3), (CLANG, 8, 2)], ids=str)
def sample(request, tmp_path_factory):
    cc, word, version = request.param
    path = tmp_path_factory.mktemp("ctf") / "types.o"
    compile_c(path, TESTDATA / "ctf/types.c", cc=cc, flags=("-c", f"-m{8 * word}"))
    dwarf2ctf("--ctf", "--ctf-version", version, path)
    return Converted(path, word)


def test_types_and_symbols(sample):
    check(sample.path, "ctf", TESTDATA / "ctf/types.expect")
    stats(sample.path, "ctf")


def test_integers_have_the_names_that_programmers_use(sample):
    for variable, name, flags, size in [
        ("plain_char", "char", SIGNED | CHAR, 1),
        ("signed_char", "char", SIGNED | CHAR, 1),
        ("unsigned_char", "unsigned char", CHAR, 1),
        ("signed_short", "short", SIGNED, 2),
        ("unsigned_short", "unsigned short", 0, 2),
        ("signed_int", "int", SIGNED, 4),
        ("unsigned_int", "unsigned int", 0, 4),
        ("signed_long", "long", SIGNED, sample.word),
        ("unsigned_long", "unsigned long", 0, sample.word),
        ("signed_long_long", "long long", SIGNED, 8),
        ("unsigned_long_long", "unsigned long long", 0, 8),
        ("truth", "_Bool", SIGNED | BOOL, 1),
    ]:
        assert sample.variable(variable) is sample.named(name)
        assert (sample.named(name).size, sample.named(name).extra) == (size, (flags, 0, 8 * size))


def test_floats(sample):
    long_double = 12 if sample.word == 4 else 16
    for variable, name, encoding, size in [
        ("real_single", "float", 1, 4),
        ("real_double", "double", 2, 8),
        ("real_long", "long double", 6, long_double),
        ("complex_single", "complex float", 3, 8),
        ("complex_double", "complex double", 4, 16),
        ("complex_long", "complex long double", 5, 2 * long_double),
    ]:
        t = sample.variable(variable)
        assert (t.kind, t.name, t.size, t.extra) == ("float", name, size, (encoding, 0, 8 * size))


def test_void_and_array_indexes_are_integers(sample):
    void = sample.types[sample.variable("anything").ref]
    assert (void.kind, void.name, void.size, void.extra) == ("int", "void", 0, (SIGNED, 0, 0))
    assert sample.types[sample.variable("seven").items[0].ref] is sample.named("long")


def test_bit_fields_have_integers_of_their_own(sample):
    start = 8 * sample.word
    members = [(m.name, m.value, sample.types[m.ref]) for m in sample.named("node").items[1:6]]
    assert [(name, at - start, t.name, t.size, t.extra) for name, at, t in members] == [
        ("two", 0, "unsigned long:2", 1, (0, 0, 2)),
        ("twenty", 2, "int:20", 3, (SIGNED, 0, 20)),
        ("shade", 22, "colour:4", 1, (0, 0, 4)),
        ("flag", 26, "_Bool:1", 1, (BOOL, 0, 1)),
        ("whole", 32, "unsigned int:32", 4, (0, 0, 32)),
    ]


def test_an_array_leaves_qualifiers_to_its_elements(sample):
    assert {sample.variable(name).kind for name in ("table", "registers", "names")} == {"array"}


def test_an_undefined_enum_is_an_empty_one(sample):
    assert (sample.named("undefined_enum").kind, sample.named("undefined_enum").size) == ("enum", 4)


def test_each_string_is_stored_once(sample):
    strings = typeinfo.CtfReader(section(sample.path, ".SUNW_ctf"), b"").strings[:-1].split(b"\0")
    assert len(strings) == len(set(strings))


def test_signed_char_keeps_its_name_where_char_is_unsigned(tmp_path):
    path = compile_c(tmp_path / "a.o", "signed char s; char c;", flags=("-c", "-funsigned-char"))
    dwarf2ctf("--ctf", path)
    converted = Converted(path, 8)
    assert converted.variable("c") is converted.named("char")
    assert converted.variable("s").extra[0] == SIGNED | CHAR


def test_symbols_without_a_slot_or_a_type_do_not_shift_the_rest(tmp_path):
    source = """
        __asm__(".data; .type bare,@object; bare: .long 0; .type _START_,@object; _START_:"
                ".type zero,@object; .set zero,0; .type five,@object; .set five,5;"
                ".text; .type raw,@function; raw: ret");
        __thread char per_thread;
        extern int elsewhere;
        static float hidden;
        static float *peek(void) { return elsewhere ? &hidden : 0; }
        long counter;
        int pick(short n) { return n + *peek(); }
    """
    path = compile_c(tmp_path / "lib.so", source, flags=SHARED)
    exported = {"var counter type long", "func pick type fn(short) -> int"}
    dwarf2ctf("--ctf", path)
    local = {"var hidden type float", "func peek type fn() -> ptr float"}
    assert facts(path, "ctf", only="var,func") == exported | local
    dwarf2ctf("--ctf", "--dynsym", path)
    run("strip", path)
    assert facts(path, "ctf", only="var,func") == exported


def test_names_may_lie_among_the_symbols_strings(tmp_path):
    path = compile_c(tmp_path / "a.o", "typedef int first; first second;")
    dwarf2ctf("--ctf", "--no-compress", path)
    stored = section(path, ".SUNW_ctf")
    offset = typeinfo.CtfReader(stored, b"").strings.index(b"first")
    external = section(path, ".strtab").index(b"second") | 1 << 31
    typedef = 10 << 11 | 1 << 10
    before, after = (struct.pack("<IH", name, typedef) for name in (offset, external))
    path.write_bytes(path.read_bytes().replace(stored, stored.replace(before, after)))
    child = compile_c(tmp_path / "b.o", "typedef int second; second third;")
    dwarf2ctf("--ctf", "--parent", path, child)
    assert "var third type second" in facts(child, "ctf", path)
    assert not stats(child, "ctf", path)


def test_version_3_is_chosen_with_a_reason(tmp_path):
    members = " ".join(f"int m{i};" for i in range(1024))
    path = compile_c(tmp_path / "a.o", f"struct crowd {{ {members} }} crowd;")
    assert_refused(path, "use version 3", "--ctf", "--ctf-version", "2")
    assert "struct 'crowd' with 1024 members" in dwarf2ctf("--ctf", path).stderr
    check(path, "ctf", "header version 3\nmember crowd.m1023 at 32736 type int")


PARENT = """
    struct shared { struct shared *next; unsigned bits : 3; void *data[2]; struct later *later; };
    struct shared first;
    struct clash { int a; } clash;
    struct opaque { long inside; } opaque;
    enum state { OFF, ON } state;
"""
CHILD = """
    struct later { char c; };
    struct shared { struct shared *next; unsigned bits : 3; void *data[2]; struct later *later; };
    struct clash { char b; } mine;
    struct own { struct shared shared; struct opaque *opaque; enum state *state; int n : 7; } own;
    unsigned use(struct shared *s, struct own *o, ...) { return s->bits + o->n; }
"""


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "powerpc-linux-gnu"])
def test_a_child_holds_only_its_own_types(tmp_path, version, target):
    flags = ("-c", f"--target={target}")
    parent = compile_c(tmp_path / "genunix", PARENT, cc=CLANG, flags=flags)
    child = compile_c(tmp_path / "module", CHILD, cc=CLANG, flags=flags)
    dwarf2ctf("--ctf", "--label", "5.11", "--ctf-version", version, parent)
    dwarf2ctf("--ctf", "--parent", parent, child)
    check(child, "ctf", f"""
        header version {version}
        header parent genunix
        header parlabel 5.11
        header label 5.11
        member own.shared at 0 type struct shared
        var mine type struct clash
        func use type fn(ptr struct shared, ptr struct own, ...) -> unsigned int
    """, parent)
    own = facts(child, "ctf", parent, only="struct,forward", own=True)
    assert {fact.split()[1] for fact in own} == {"later", "clash", "own"}
    count = sum(stats(child, "ctf", parent).values())
    reader = typeinfo.CtfReader(section(child, ".SUNW_ctf"), b"")
    assert reader.labels.take("II")[1] == (1 << reader.bits - 1) + count
