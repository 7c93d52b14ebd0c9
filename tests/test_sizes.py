"""Sizes and names that the DWARF misstates, or leaves to be worked out."""

import pytest

import harness
from handmade_dwarf import Unit
from harness import CLANG, FORMATS, GCC, build_case, compile_c, dwarf2ctf, facts, run

CXX, FORTRAN_2023, ZIG = 0x04, 0x3F, 0x27


def convert(path, expect=""):
    """Check both formats, and that verify agrees; return what -v says."""
    result = dwarf2ctf("-v", path)
    dwarf2ctf("verify", path)
    for format in FORMATS:
        harness.check(path, format, expect)
        harness.stats(path, format)
    return result.stdout + result.stderr


def member_size(path, format, name):
    container = harness.load(path, format)
    types, count = container.types, 1
    type = types[next(m.ref for t in types.values() if t.kind == "struct"
                      for m in t.items if m.name == name)]
    while type.kind in ("array", "typedef", "const", "volatile"):
        count *= type.extra[0] if type.kind == "array" else 1
        type = types[type.ref]
    return count * type.size


@pytest.mark.parametrize("case, named", [
    ("enum-128-loss", "enum rights"),
    ("pointer-stated-size", "pointer128"),
    ("ptr32-members", "pointer32"),
])
def test_each_format_counts_what_it_cannot_say(case, named, tmp_path):
    assert convert(build_case(case, tmp_path)).count(named) == len(FORMATS)


def test_a_tag_under_a_typedef_brings_no_advice(tmp_path):
    assert "--pointer-tags" not in convert(build_case("typedef-type-tag-advice", tmp_path))


SMALL = """
struct node { char tag; struct node *next; long wide : 20; char *names[3]; int (*call)(void);
              char last __attribute__((aligned(2))); long double real; } head;
enum { LARGE = 100000 } large;
"""


@pytest.mark.parametrize("target", ["avr", "msp430"])
def test_16_bit_pointers_in_every_container(target, tmp_path):
    flags = ("-w", f"--target={target}")
    unit = compile_c(tmp_path / "unit.o", SMALL, cc=CLANG, flags=("-c", *flags))
    path = tmp_path / "program"
    run("ld.lld-22", "-e0", unit, "-o", path)
    assert "pointer16" not in convert(path, "member node.call at %d type ptr fn() -> int"
                                      % (96 if target == "avr" else 112))
    dwarf2ctf("--btf-file", tmp_path / "btf", "--ctf-file", tmp_path / "ctf", path)
    for source in ([path, "--dwarf"], [path, "--ctf"], [tmp_path / "btf"], [tmp_path / "ctf"]):
        header = dwarf2ctf("dump", "--format", "c", *source).stdout
        same = [f"__builtin_offsetof(struct node, {m}) == __builtin_offsetof(struct real, {m})"
                f" && sizeof(head.{m}) == sizeof(((struct node *)0)->{m})"
                for m in ("next", "names", "call", "last", "real")]
        text = header + SMALL.split("\nenum")[0].replace("struct node {", "struct real {")
        run(CLANG, *flags, "-fsyntax-only", "-xc", "-",
            input=f'{text}\n_Static_assert({" && ".join(same)}, "");')


@pytest.mark.parametrize("cc, target, sizes", [
    (CLANG, "--target=x86_64-linux-gnu", (24, 32, 34)),
    (CLANG, "--target=i386-linux-gnu", (24, 18, 34)),
    (CLANG, "--target=powerpc-linux-gnu", (24, 18, 34)),
    (GCC, "-m64", (18, 18, 34)),
])
def test_atomic_arrays_have_the_compilers_stride(cc, target, sizes, tmp_path):
    path = compile_c(tmp_path / "a.o", """
        typedef _Atomic struct { char c[3]; } three;
        struct all { const three a[2][3]; _Atomic struct { char c[9]; } b[2];
                     _Atomic union { char c[17]; } d[2]; } all;
        _Static_assert(sizeof(all.a) == %d && sizeof(all.b) == %d && sizeof(all.d) == %d, "");
        """ % sizes, cc=cc, flags=("-c", target))
    convert(path)
    for format in FORMATS:
        assert tuple(member_size(path, format, name) for name in "abd") == sizes


def test_narrow_pointers_in_arrays_and_at_the_end(tmp_path):
    path = compile_c(tmp_path / "p.o", """
        typedef char *__ptr32 narrow;
        struct list { narrow slots[3]; narrow last; } list;
        union cell { narrow only; } cell;
        """, cc=CLANG, flags=("-c", "-fms-extensions", "--target=x86_64-linux-gnu"))
    assert "misfit_list_slots" in convert(path, "ctf: member cell.only at 0 type pointer32")
    for format in FORMATS:
        assert [member_size(path, format, name) for name in ("slots", "last")] == [12, 4]


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_what_cxx_lays_into_padding_is_no_misfit(cc, tmp_path):
    (tmp_path / "a.cc").write_text("""
        struct Empty {}; struct Base { Base() {} long a; char b; };
        struct Derived : Empty, Base { char c; [[no_unique_address]] Empty e; } derived;
        struct Holder { [[no_unique_address]] Base base; char c; } holder;""")
    path = compile_c(tmp_path / "a.o", tmp_path / "a.cc", cc=cc, flags=("-c", "-std=c++20"))
    assert "misfit" not in convert(path, "member Derived.c at 72 type char")
    (tmp_path / "base.cc").write_text("struct Base { Base() {} long a; char b; } base;")
    parent = compile_c(tmp_path / "base.o", tmp_path / "base.cc", cc=cc)
    dwarf2ctf(parent)
    child = compile_c(tmp_path / "child.o", tmp_path / "a.cc", cc=cc, flags=("-c", "-std=c++20"))
    dwarf2ctf("--parent", parent, child)
    dwarf2ctf("verify", "--parent", parent, child)


def test_members_that_do_not_fit_are_counted(tmp_path):
    unit = Unit()
    unit.die("struct", "pair", children=True, name="pair", size=8)
    unit.die("member", name="one", type="int", at=0)
    unit.die("member", name="two", type="int", at=4)
    unit.end()
    unit.die("struct", children=True, name="tight", size=8)
    unit.die("member", name="pair", type="pair", at=0)
    unit.die("member", name="fits", type="int", at=2)
    unit.die("member", name="tail", type="int", at=6)
    unit.end()
    unit.die("struct", children=True, name="short_one", size=4)
    unit.die("member", name="inside", type="int", at=0)
    unit.die("member", name="outside", type="int", at=9)
    unit.end()
    path = unit.assemble(tmp_path)
    report = convert(path, """
        member tight.fits at 16 type int
        member short_one.inside at 0 type int
        absent member short_one.outside""")
    for subject in ("misfit_tight_pair", "misfit_tight_tail", "struct short_one"):
        assert report.count(subject) == len(FORMATS)
    assert [member_size(path, "btf", name) for name in ("pair", "tail")] == [2, 2]


@pytest.mark.parametrize("padded", [True, False], ids=["fast path", "slow path"])
def test_types_that_come_after_their_use(padded, tmp_path):
    unit = Unit()
    unit.die("struct", children=True, name="port", size=16)
    unit.die("member", name="mode", type="word", bits=3, from_top=11, at=2)
    unit.die("member", name="data", type="far", at=4)
    unit.die("member", name="handle", type="fat", at=8)
    unit.die("member", name="near", type="near", at=14)
    unit.end()
    unit.die("typedef", "word", name="word", type="half")
    unit.die("base", "half", name="half", size=2, encoding=7)
    unit.die("vendor", "far", type="int")
    unit.die("vendor", "fat", type="int", size=6)
    unit.die("vendor", type="int", name="unused")
    unit.die("pointer", "near", type="int", size=2)
    report = convert(unit.assemble(tmp_path, padded), """
        member port.mode at 18 bits 3
        member port.data at 32 type int
        ctf: base vendor_type size 6
        ctf: member port.near at 112 type pointer16""")
    assert "unused" not in report


def test_zig(tmp_path):
    unit = Unit(ZIG)
    for bits in (3, 5, 8, 16):
        unit.die("base", f"u{bits}", name=f"u{bits}", size=(bits + 7) // 8, encoding=7, bits=bits)
    unit.die("base", "opaque", name="anyopaque", size=0, encoding=5)
    unit.die("pointer", "pointer", type="opaque")
    unit.die("typedef", name="handle", type="pointer")
    unit.die("enum", "mode", children=True, name="mode", type="u3")
    unit.die("enumerator", name="off", value=0)
    unit.end()
    unit.die("struct", "inner", children=True, name="inner", type="u5")
    unit.die("member", name="all", type="u5", bit=0)
    unit.end()
    unit.die("struct", children=True, name="outer", type="u16")
    unit.die("member", name="mode", type="mode", bit=0)
    unit.die("member", name="inner", type="inner", bit=3)
    unit.die("member", name="byte", type="u8", bit=8)
    unit.end()
    convert(unit.assemble(tmp_path), """
        typedef handle type ptr void
        struct outer size 2
        member outer.mode at 0 bits 3
        member outer.inner at 3 bits 5
        member outer.byte at 8 type u8""")


def test_fortran_2023_counts_from_1_and_has_a_name(tmp_path):
    unit = Unit(FORTRAN_2023)
    unit.die("array", "row", children=True, type="int")
    unit.die("subrange", bound=4)
    unit.end()
    unit.die("typedef", name="row", type="row")
    path = unit.assemble(tmp_path)
    dwarf2ctf("--lang", "fortran", path)
    harness.check(path, "btf", "typedef row type [4] int")


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_wide_enumerators_are_right_or_left_out(cc, tmp_path):
    (tmp_path / "a.cc").write_text("""
        enum up : __int128 { UP_ONE = 1, UP_HIGH = 0xffffffffffffffffull } up;
        enum down : __int128 { DOWN_ONE = -1, DOWN_FAR = -((__int128)1 << 64) } down;
        enum all : unsigned __int128 { ALL_ONE = 1, ALL = ~(unsigned __int128)0 } all;""")
    path = compile_c(tmp_path / "a.o", tmp_path / "a.cc", cc=cc)
    report = dwarf2ctf("-v", "--ctf", path).stdout
    assert facts(path, "ctf", only="enumerator") == {
        "enumerator up.UP_ONE 1", "enumerator down.DOWN_ONE -1", "enumerator all.ALL_ONE 1"}
    assert all(f"enum {name}" in report for name in ("up", "down", "all"))


def test_strict_dwarf_2_from_clang_keeps_an_enums_sign(tmp_path):
    path = compile_c(tmp_path / "a.o", "enum a { TOP = ~0ull } a; enum b { LOW = -(1ll << 63) } b;",
                     cc=CLANG, flags=("-c", "-w", "-gdwarf-2", "-gstrict-dwarf"))
    convert(path, f"btf: enumerator a.TOP {2**64 - 1}\nbtf: enumerator b.LOW {-2**63}")


TEMPLATES = """
namespace n {
template <class T, int N> struct Box { T v[N]; struct In { typedef T *type; type p; }; };
template <class...> struct Pack {};
template <unsigned long, bool> struct Values;
template <template <class...> class> struct Takes {};
}
struct Outer { struct Inner { typedef long type; }; Inner inner; Inner::type value; };
struct All {
    n::Box<const char *const, 3> *a; n::Box<n::Pack<>, 1> b; n::Box<short, 2>::In c;
    n::Box<long, 2>::In d; n::Pack<int &, int &&, int *, void> e; n::Values<7, true> *f;
    n::Takes<n::Pack> g; n::Box<Outer::Inner, 1> h; Outer i;
} all;
"""


@pytest.mark.parametrize("flags", [
    "-gsimple-template-names",
    "-fdebug-types-section",
    "-gsimple-template-names -fdebug-types-section -gdwarf-4",
])
def test_names_are_those_that_clang_spells_in_full(flags, tmp_path):
    source = tmp_path / "a.cc"
    source.write_text(TEMPLATES)
    full = compile_c(tmp_path / "full.o", source, cc=CLANG)
    dwarf2ctf(full)
    path = compile_c(tmp_path / "late.o", source, cc=CLANG, flags=("-c", *flags.split()))
    harness.compare(*(facts(file, "ctf", only=harness.LAYOUT_FACTS)
                      for file in (harness.convert_every_way(path), full)))


TYPE_ARGUMENTS = """
int A::*; int C::*; int n::D::*; int B<int>::*; int A::*const; int *A::*; int (A::*)[3];
int A::*C::*; void (A::*)(); void (C::*)(A *); void (A::*)() const volatile; void (A::*)() &;
void (A::*)(int, ...) &&; decltype(nullptr); const decltype(nullptr) *; void *; void (); void () &;
void () const; void (&)(...); int *(int, char); int (*(*const)(char))(long); void (*[2])();
void __attribute__((ms_abi)) (); int[]; int[0]; int[][2]; int[2][3]; int *const[2];
const char (&)[2]; const volatile int *; int *__restrict; int *const &; _Complex float;
_Complex double; _Complex int; P; n::P; n::Hidden; n::m::Deep<int>::In; int n::Hidden::*
"""
VALUE_ARGUMENTS = r"""
'a'; '\n'; '\''; '\x80'; '\0'; (unsigned char)200; (signed char)97; L'a'; u'\u20ac'; U'\U0001f600';
u8'a'; (short)-1; n::e; &A::m; nullptr
"""


def test_every_kind_of_argument_is_spelled_as_clang_does(tmp_path):
    instances = [f"B<{argument}>" for argument in TYPE_ARGUMENTS.split(";")]
    instances += [f"V<{argument}>" for argument in VALUE_ARGUMENTS.split(";")]
    source = tmp_path / "a.cc"
    source.write_text("""
        template <class> struct B { int x; }; template <auto> struct V { int x; };
        struct A { int m; }; struct C {}; namespace { struct P {}; }
        namespace n { struct D {}; struct P {}; enum E { e }; namespace { struct Hidden {};
        namespace m { namespace { template <class> struct Deep { struct In {}; }; } } } }
    """ + "".join(f"__attribute__((used)) {name} v{i};" for i, name in enumerate(instances)))
    full = compile_c(tmp_path / "full.o", source, cc=CLANG, flags=("-c", "-std=c++20"))
    dwarf2ctf(full)
    path = compile_c(tmp_path / "late.o", source, cc=CLANG,
                     flags=("-c", "-std=c++20", "-gsimple-template-names"))
    harness.compare(*(facts(file, "ctf", only="var")
                      for file in (harness.convert_every_way(path), full)))


PRIVATE_FORWARDS = """
template <class> struct Box;
namespace { struct S; struct T; struct Outer { struct In; struct Late; Late *late; }; }
struct Outer::Late { char c; };
extern "C" {
__attribute__((used)) S *s asm("s");
__attribute__((used)) T *t asm("t");
__attribute__((used)) Outer::In *in asm("in");
__attribute__((used)) Box<T> *box asm("box");
__attribute__((used)) Outer::Late late, *to_late asm("to_late");
void *f() { struct S; __attribute__((used)) static S *local asm("local"); return &local; }
}
"""
NAMESAKES = """
struct S { int a; } global_s;
struct Outer { struct In { int b; }; struct Late; };
Outer::In global_in;
Outer::Late *to_global_late;
template <class> struct Box { int c; };
namespace { struct T { int d; }; __attribute__((used)) Box<T> other_box;
            __attribute__((used)) T u; }
"""


@pytest.mark.parametrize("with_parent", [False, True])
@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_a_private_forward_never_means_another_units_struct(cc, with_parent, tmp_path):
    sources = [tmp_path / "a.cc", tmp_path / "b.cc"]
    sources[0].write_text(PRIVATE_FORWARDS)
    sources[1].write_text(NAMESAKES)
    flags = ("-w", *harness.SHARED)
    path = compile_c(tmp_path / "both", *sources, cc=cc, flags=flags)
    if with_parent:
        parent = compile_c(tmp_path / "parent", sources[1], cc=cc, flags=flags)
        dwarf2ctf(parent)
        dwarf2ctf("--parent", parent, path)
        ctf = harness.load(path, "ctf", parent=parent)
    else:
        ctf = harness.load(harness.convert_every_way(path), "ctf")
    pointees = {name: ctf.types[ctf.types[pointer].ref].kind for name, pointer in ctf.symbols
                if name in "s t in box local to_late to_global_late".split()}
    assert pointees == {"s": "fwd", "t": "fwd", "in": "fwd", "box": "fwd", "local": "fwd",
                        "to_late": "struct", "to_global_late": "fwd"}


def test_a_forward_never_means_a_struct_in_an_anonymous_namespace(tmp_path):
    (tmp_path / "a.cc").write_text("namespace { struct S { int a; } s; } void *f() { return &s; }")
    (tmp_path / "b.cc").write_text("struct S *handle;")
    path = compile_c(tmp_path / "ab", tmp_path / "a.cc", tmp_path / "b.cc", flags=harness.SHARED)
    convert(path, "struct S size 4")
    ctf = harness.load(path, "ctf")
    assert ctf.types[ctf.types[dict(ctf.symbols)["handle"]].ref].kind == "fwd"


@pytest.mark.parametrize("depth, name, typedefs, cause", [
    (1025, "n", 1, "nest past the limit of 1024"),
    (1, "n" * 16000, 1000, "limit of 128 times the unit's size"),
], ids=["deep", "long"])
def test_scopes_past_a_limit_are_refused(depth, name, typedefs, cause, tmp_path):
    unit = Unit(CXX)
    for _ in range(depth):
        unit.die("namespace", children=True, name=name)
    for number in range(typedefs):
        unit.die("typedef", name=f"t{number}", type="int")
    harness.assert_refused(unit.assemble(tmp_path), cause)


def test_an_instance_that_is_its_own_argument_is_refused(tmp_path):
    unit = Unit(CXX)
    unit.die("struct", "self", children=True, name="Box", size=1)
    unit.die("argument", type="self")
    harness.assert_refused(unit.assemble(tmp_path), "nest past the limit of 256")


def test_names_that_double_stay_short_and_apart(tmp_path):
    unit = Unit(CXX)
    for level in range(60):
        unit.die("struct", f"level{level}", children=True, name="Pair", size=1)
        for _ in range(2):
            unit.die("argument", type=f"level{level - 1}" if level else "int")
        unit.end()
    path = unit.assemble(tmp_path)
    dwarf2ctf("--ctf", path)
    structs = facts(path, "ctf", only="struct")
    assert len(structs) == 60 and max(map(len, structs)) < 4200
