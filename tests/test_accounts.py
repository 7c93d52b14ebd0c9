"""Symbols that are hard to match get their type, and every other one a true reason."""

import pytest

from accounts import check_accounts
from harness import (
    CLANG, FORMATS, GCC, SHARED, TESTDATA, check, compile_c, dwarf2ctf, facts, run,
)

LLD = ("-fuse-ld=lld", "-nostdlib")


def check_both(path, expect, **options):
    reasons = check_accounts(path, **options)
    for format in FORMATS:
        check(path.with_name("accounted"), format, expect)
    return reasons


def test_each_reason_is_true(tmp_path):
    bare = compile_c(tmp_path / "bare.o", "int bare(void) { return 1; }", flags=("-c", "-g0"))
    path = compile_c(tmp_path / "input", """
        void stop(void) __attribute__((cold, noreturn));
        __thread int own;
        int count(int a) { static int inner; if (a == 7) stop(); return inner += a; }
        extern int other(int) __attribute__((alias("count")));
        static void *choose(void) { return count; }
        int chosen(int) __attribute__((ifunc("choose")));
        static __attribute__((noinline)) int scale(int by, int a) { return count(a * by) + by; }
        int drive(int a) { return scale(7, a) + scale(7, a + 1); }""", bare, flags=("-O2", *SHARED))
    reasons = check_accounts(path)
    for format, name, reason in [
        ("btf ctf", "bare", "no converted unit"), ("btf ctf", "count.cold", "pieces"),
        ("btf ctf", "scale.constprop.0", "changed their parameters"),
        ("btf", "other", "aliases"), ("btf", "inner.0", "inside functions"),
        ("btf", "chosen", "indirect"), ("ctf", "chosen", "no slot"), ("ctf", "own", "no slot"),
    ]:
        assert all(reason in reasons[each][name] for each in format.split())
    assert "not asked for" in check_accounts(path, "--vars=none")["btf"]["own"]

    plain, verbose = dwarf2ctf(path).stdout, dwarf2ctf("-v", path).stdout
    assert plain.count("other symbols without a type") == 2 and "bare" not in plain
    assert verbose.count("\n         bare\n") == 2


def test_a_struct_that_clang_splits(tmp_path):
    path = compile_c(tmp_path / "input", """
        static struct { int a; long b; } split;
        void set(int a) { split.a += a; split.b += a; }
        long get(void) { return split.a * split.b; }""", cc=CLANG, flags=("-c", "-O2"))
    for reasons in check_accounts(path).values():
        assert "shrank" in reasons["split.0"] and "no definition" in reasons["split.1"]


def test_a_linked_program_with_a_static_base(tmp_path):
    path = compile_c(tmp_path / "input", """
        long total = 1; static short steps[2];
        long _start(int i) { return total + steps[i]++; }""",
                     cc=CLANG, flags=("--target=arm-none-eabi", "-frwpi", *LLD))
    check_both(path, "var total type long\nvar steps type [2] short")


@pytest.mark.parametrize("flags", [("-c",), (*LLD, "-shared", "-fPIC")], ids=["object", "linked"])
@pytest.mark.parametrize("target", ["aarch64", "x86_64"])
def test_tagged_variables(tmp_path, target, flags):
    path = compile_c(tmp_path / "input", "char odd[19] = { 1 }; long even[2] = { 1 };", cc=CLANG,
                     flags=(f"--target={target}-linux-gnu", "-fsanitize=hwaddress",
                            "-fno-sanitize-link-runtime", *flags))
    check_both(path, """
        var odd type [19] char
        var even type [2] long
        btf: section .data holds even at 32 size 16""")


def test_thread_local_statics_on_aarch64(tmp_path):
    sources = [f"""
        static __thread {kind} depth = 1;
        {kind} *get_{kind}(void) {{ return &depth; }}""" for kind in ("int", "char")]
    path = compile_c(tmp_path / "input", *sources, cc=CLANG,
                     flags=("--target=aarch64-linux-gnu", *LLD, *SHARED))
    check_both(path, "btf: var depth type int\nbtf: var depth type char")


def test_descriptors_of_an_object_with_a_debug_file(tmp_path):
    source = "static int half(int a) { return a / 2; } int call(char a) { return half(a); }"
    path = compile_c(tmp_path / "input", source, cc=CLANG,
                     flags=("-c", "--target=powerpc64-linux-gnu", "-mabi=elfv1"))
    debug = tmp_path / "input.debug"
    run("powerpc64-linux-gnu-objcopy", "--only-keep-debug", path, debug)
    run("powerpc64-linux-gnu-objcopy", "--strip-debug", f"--add-gnu-debuglink={debug}", path)
    check_both(path, "func half type fn(int) -> int\nfunc call type fn(char) -> int",
               debug_file=debug)


@pytest.mark.parametrize("winner, reason", [("char table[3]", "smaller"),
                                            ("char table[32]", "larger")])
def test_a_weak_variable_that_lost(tmp_path, winner, reason):
    strong = compile_c(tmp_path / "strong.o", winner + " = { 1 };", flags=("-c", "-g0"))
    path = compile_c(tmp_path / "input", "__attribute__((weak)) int table[2];", strong,
                     flags=SHARED)
    for reasons in check_both(path, "absent var table").values():
        assert f"symbol is {reason}" in reasons["table"]


@pytest.mark.parametrize("cc, flags", [(GCC, ()), (CLANG, ("-fsanitize=address",))])
def test_symbols_that_are_rightly_larger_than_their_type(tmp_path, cc, flags):
    path = compile_c(tmp_path / "input", """
        struct text { int length; char letters[]; } word = { 9, "wordiness" };
        int number = 1;""", cc=cc, flags=("-c", *flags))
    check_both(path, "var word type struct text\nvar number type int")


CLASSES = """
    struct Owner { int fd; ~Owner(); };
    struct Copied { int n; Copied(const Copied &); };
    struct Holder { Owner owners[1]; };
    struct Virtual { virtual int f() { return 1; } };
    struct Defaulted { int n; ~Defaulted() = default; };
    struct Elsewhere { int n; Elsewhere(); ~Elsewhere(); };
    struct Large { long n[4]; };
    typedef const Owner Alias;
    extern "C" {
    int owner(Alias it) { return it.fd; }
    int copied(Copied it) { return it.n; }
    int holder(Holder it) { return it.owners[0].fd; }
    int with_table(Virtual it) { return it.f(); }
    int defaulted(Defaulted it) { return it.n; }
    int elsewhere(Elsewhere it) { return it.n; }
    int large(Large it) { return it.n[2]; }
    Holder make(int fd) { return { { { fd } } }; }
    Defaulted make_plain(int n) { return { n }; }
    }
"""


@pytest.mark.parametrize("cc, flags", [
    (GCC, ("-O0",)), (GCC, ("-O2", "-fno-ipa-icf", "-fdebug-types-section")),
    (CLANG, ("-O0",)), (CLANG, ("-O2", "--target=aarch64-linux-gnu")),
])
def test_classes_that_are_passed_by_a_hidden_pointer(tmp_path, cc, flags):
    source = tmp_path / "classes.cc"
    source.write_text(CLASSES)
    path = compile_c(tmp_path / "input", source, cc=cc, flags=("-c", *flags))
    reasons = check_both(path, """
        func owner type fn(ptr Alias) -> int
        func copied type fn(ptr struct Copied) -> int
        func holder type fn(ptr struct Holder) -> int
        func with_table type fn(ptr struct Virtual) -> int
        func defaulted type fn(struct Defaulted) -> int
        func elsewhere type fn(ptr struct Elsewhere) -> int
        func large type fn(struct Large) -> int
        func make_plain type fn(int) -> struct Defaulted""")
    assert all("not passed as declared" in reasons[format]["make"] for format in FORMATS)


@pytest.mark.parametrize("cc, flags, is_typed", [
    (GCC, ("-ggdb3",), True), (GCC, ("-g1", "-g2"), True), (GCC, ("-flto",), True),
    (CLANG, (), True), (GCC, ("-g1",), False), (GCC, ("-g1", "-flto"), False),
    (GCC, ("-g1", "-gno-record-gcc-switches"), False),
    (CLANG, ("-gline-tables-only", "-fdebug-info-for-profiling"), False),
])
def test_a_unit_without_any_type(tmp_path, cc, flags, is_typed):
    source = tmp_path / "hook.cc"
    source.write_text(f'extern "C" void hook({"" if is_typed else "int"}) {{}}')
    path = compile_c(tmp_path / "input", source, cc=cc, flags=(*SHARED, *flags))
    dwarf2ctf(path)
    for format in FORMATS:
        assert facts(path, format, only="func") == (
            {"func hook type fn() -> void"} if is_typed else set())


@pytest.mark.parametrize("flags", [("-gdwarf-4",), ("-gsplit-dwarf",), ("-ffunction-sections",)])
def test_a_parameter_that_is_assigned_another(tmp_path, flags):
    source = TESTDATA / "cases/parameter-assigned-from-another/settle.c"
    path = compile_c(tmp_path / "input.o", source, flags=("-c", "-O2", *flags))
    check_both(path, "func settle type fn(ptr long int, long int, long int) -> long int")


def test_inline_functions_that_are_folded(tmp_path):
    path = compile_c(tmp_path / "input", """
        struct cat { int legs; }; struct dog { int legs; };
        static inline int cat_legs(struct cat *it) { return it ? 4 : -1; }
        static inline int dog_legs(struct dog *it) { return it ? 4 : -1; }
        static inline int only_inlined(struct dog *it) { return it->legs; }
        void *keep[] = { cat_legs, dog_legs };
        int all(void *a, void *b) { return cat_legs(a) * dog_legs(b) + only_inlined(b); }""",
                     flags=("-O2", *SHARED))
    check_both(path, """
        func cat_legs type fn(ptr struct cat) -> int
        func dog_legs type fn(ptr struct dog) -> int
        absent func only_inlined""")


def test_a_clone_without_its_seventh_parameter(tmp_path):
    path = compile_c(tmp_path / "input", """
        void emit(long, long, long, long, long, long);
        static __attribute__((noinline)) void
        pass(long a, long b, long c, long d, long e, long f, long unused)
        { emit(a, b, c, d, e, f); }
        void drive(long *n)
        { for (; *n; n++) pass(n[0], n[1], n[2], n[3], n[4], n[5], n[6]); }""", flags=("-c", "-O2"))
    for reasons in check_both(path, "absent func pass").values():
        assert any("changed their parameters" in reason for reason in reasons.values())


def test_the_kernel_cannot_find_a_packed_struct_on_the_stack(tmp_path):
    six = "long a, long b, long c, long d, long e, long f, char g"
    path = compile_c(tmp_path / "input", f"""
        struct __attribute__((packed)) tight {{ char tag; long value; }};
        typedef struct __attribute__((packed)) {{ int value; char tag; }} short_end;
        struct loose {{ char tag; int bits : 3; _Complex float z; short pair[3]; }};
        long tight({six}, struct tight s) {{ return s.value; }}
        long cut({six}, const short_end s) {{ return s.value; }}
        long loose({six}, struct loose s) {{ return s.tag; }}
        long early(struct tight s) {{ return s.value; }}""", flags=("-c", "-O2"))
    reasons = check_accounts(path, "--symbol-rules=kernel")
    assert set(reasons["btf"]) == {"tight", "cut"} and not reasons["ctf"]
    assert "packed struct" in reasons["btf"]["tight"]
    assert not check_accounts(path, "--symbol-rules=exact")["btf"]
