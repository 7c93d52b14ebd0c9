"""Which symbol gets which type: the rules for functions and variables, in both formats."""

import pytest

from harness import (
    CLANG, FORMATS, GCC, SHARED, check, compile_c, dwarf2ctf, facts, load, run, stats,
)

LINKED = ("-O2", *SHARED)
RELOCATABLE = ("-O2", "-r", "-nostdlib")


def converted(directory, *sources, options=(), cc=GCC, flags=LINKED):
    path = compile_c(directory / "input", *sources, cc=cc, flags=flags)
    dwarf2ctf(*options, path)
    return path


def check_both(path, expect):
    for format in FORMATS:
        check(path, format, expect)


def symbol_names(path):
    return {line.split()[-1] for line in run("nm", path).stdout.splitlines()}


def records(path, kind):
    return [t for t in load(path, "btf").types.values() if t.kind == kind]


NAMESAKES = [
    f"""
    static volatile {kind} level = 1;
    static __attribute__((noipa)) {kind} helper({kind} value) {{ return value + level; }}
    {kind} use_{kind}({kind} value) {{ return helper(value); }}
    """
    for kind in ("int", "char")
]


@pytest.mark.parametrize("flags", [LINKED, RELOCATABLE], ids=["linked", "relocatable"])
def test_statics_of_one_name_keep_their_own_types(tmp_path, flags):
    path = converted(tmp_path, *NAMESAKES, flags=flags)
    check_both(path, """
        func helper type fn(int) -> int
        func helper type fn(char) -> char
        var level type volatile int
        var level type volatile char""")
    slots = [slot for name, slot in load(path, "ctf").symbols if name == "level"]
    types = load(path, "ctf").types
    assert [types[types[slot].ref].name for slot in slots] == ["int", "char"]


def test_kernel_rules_drop_namesakes_and_say_so(tmp_path):
    path = compile_c(tmp_path / "input", *NAMESAKES, flags=RELOCATABLE)
    result = dwarf2ctf("--btf", "--symbol-rules=kernel", "-v", path)
    assert {t.name for t in records(path, "func")} == {"use_int", "use_char"}
    assert "another has the same name" in result.stdout + result.stderr
    assert "helper" in result.stdout + result.stderr


@pytest.mark.parametrize("rules, linkage", [
    ("auto", "global"), ("exact", "global"), ("kernel", "static"),
])
def test_linkage_of_an_external_function(tmp_path, rules, linkage):
    path = converted(tmp_path, "int f(void) { return 1; }", options=["--symbol-rules", rules])
    assert f"linkage={linkage}" in run("bpftool", "btf", "dump", "file", path).stdout


@pytest.mark.parametrize("flags", [LINKED, RELOCATABLE], ids=["linked", "relocatable"])
@pytest.mark.parametrize("step", [1, -1], ids=["weak-first", "strong-first"])
def test_a_strong_definition_beats_a_weak_one(tmp_path, flags, step):
    sources = [
        "__attribute__((weak)) int hook(int weak) { return weak; }",
        "char hook(char strong, char more) { return strong + more; }",
    ]
    path = converted(tmp_path, *sources[::step], flags=flags)
    for format in FORMATS:
        assert facts(path, format, only="func") == {"func hook type fn(char, char) -> char"}


def test_aliases_have_a_type_in_ctf_only(tmp_path):
    path = converted(tmp_path, """
        int real(char *text) { return *text; }
        extern int other(char *) __attribute__((weak, alias("real")));
        short table[4] = { 1 };
        __asm__(".globl twin, marker; .set twin, table; .type twin, @object; .size twin, 8;"
                ".set marker, table; .type marker, @object; .size marker, 2");""")
    check_both(path, """
        func real type fn(ptr char) -> int
        ctf: func other type fn(ptr char) -> int
        btf: absent func other
        ctf: var twin type [4] short
        absent var marker""")


def test_inline_copies_that_see_a_struct_differently(tmp_path):
    inline = """
        struct stream { %s lock; int flags; };
        extern inline __attribute__((gnu_inline)) int at_end(struct stream *s) { return s->flags; }
        int %s(struct stream *s) { return at_end(s) + 1; }"""
    path = converted(tmp_path, inline % ("void *", "one"), inline % ("char *", "other"), """
        struct stream { long lock; int flags; };
        int real(struct stream *s) { return s->flags; }
        extern typeof(real) at_end __attribute__((alias("real"))),
                            at_eof __attribute__((alias("real")));""")
    check(path, "ctf", """
        func at_end type fn(ptr struct stream) -> int
        func at_eof type fn(ptr struct stream) -> int""")


def test_renamed_and_versioned_symbols(tmp_path):
    (tmp_path / "map").write_text("V1 { global: open_it; };\nV2 { global: open_it; } V1;\n")
    path = converted(tmp_path, """
        int spelled(int a) __asm__("otherwise");
        int spelled(int a) { return a; }
        __attribute__((symver("open_it@V1"))) int open_old(char a) { return a + 1; }
        __attribute__((symver("open_it@@V2"))) int open_new(short a) { return a + 2; }""",
                     options=["--dynsym"], flags=(*LINKED, f"-Wl,--version-script={tmp_path}/map"))
    check_both(path, """
        func otherwise type fn(int) -> int
        ctf: func open_it type fn(char) -> int
        ctf: func open_it type fn(short) -> int""")


FOLDED = """
    struct apple { int size; }; struct pear { int size; };
    int apple_size(struct apple *it) { return it->size; }
    int pear_size(struct pear *it) { return it->size; }
    static int apple_twice(struct apple *it) { return it->size * 2; }
    static int pear_twice(struct pear *it) { return it->size * 2; }
    void *keep[] = { apple_twice, pear_twice };
"""


def test_functions_that_the_linker_folds(tmp_path):
    flags = (*LINKED, "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all")
    path = converted(tmp_path, FOLDED, cc=CLANG, flags=flags)
    addresses = [line.split()[0] for line in run("nm", path).stdout.splitlines() if "_size" in line]
    assert len(addresses) == 2 and len(set(addresses)) == 1
    for fruit in ("apple", "pear"):
        check_both(path, f"""
            func {fruit}_size type fn(ptr struct {fruit}) -> int
            func {fruit}_twice type fn(ptr struct {fruit}) -> int""")


def test_functions_that_gcc_folds(tmp_path):
    path = converted(tmp_path, """
        static __attribute__((noinline)) int first(int *a) { return *(volatile int *)a * 3; }
        static __attribute__((noinline)) int second(int *b) { return *(volatile int *)b * 3; }
        void *keep[] = { first, second };""")
    check_both(path, """
        func first type fn(ptr int) -> int
        func second type fn(ptr int) -> int
        btf: params second b""")


def test_a_discarded_function_gives_its_type_to_no_other(tmp_path):
    (tmp_path / "bare.c").write_text(
        "static __attribute__((noipa)) int twin(int a) { return a; }\n"
        "int start(int a) { return twin(a); }\n")
    run(GCC, "-O2", "-c", tmp_path / "bare.c", "-o", tmp_path / "bare.o")
    flags = ("-nostdlib", "-static", "-ffunction-sections", "-Wl,--gc-sections,-e,start,-Ttext=0")
    source = "static char twin(char *a) { return *a; } void *unused(void) { return twin; }"
    keep = "__attribute__((retain)) int kept = 1;"
    path = converted(tmp_path, source + keep, tmp_path / "bare.o", flags=flags)
    assert "twin" in symbol_names(path)
    check_both(path, "absent func ")


CLONES = """
    int emit(int);
    static __attribute__((noinline)) int scale(int factor, int value)
    { return emit(value * factor) + factor; }
    static __attribute__((noinline)) int unheard(int value) { emit(value); return emit(value); }
    static __attribute__((noinline, used)) int idle(int unused, int value) { return emit(value); }
    int drive(int a) { unheard(a); unheard(a + 1); return scale(7, a) + scale(7, a + 1); }
"""


@pytest.mark.parametrize("cc, symbols", [
    (GCC, {"scale.constprop.0", "unheard.isra.0"}),
    (CLANG, {"scale", "unheard"}),
])
def test_functions_that_lose_a_parameter_or_their_result(tmp_path, cc, symbols):
    path = converted(tmp_path, CLONES, cc=cc)
    assert symbols <= symbol_names(path)
    check_both(path, """
        absent func scale
        absent func unheard
        func idle type fn(int, int) -> int""")
    dwarf2ctf("--btf", "--symbol-rules=kernel", path)
    check(path, "btf", """
        absent func scale
        func unheard type fn(int) -> int""")


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_parameters_that_the_abi_puts_elsewhere(tmp_path, cc):
    path = converted(tmp_path, """
        struct pair { long a, b; }; struct big { long a[4]; };
        #define KEPT static __attribute__((used, noinline))
        KEPT int after_float(double x, int n) { return x * n; }
        KEPT int after_pair(struct pair p, int n) { return p.a + p.b + n; }
        KEPT int after_wide(__int128 w, int n) { return (w >> 64) + n; }
        KEPT struct big returns_big(int n) { return (struct big){ { n } }; }
        KEPT __attribute__((ms_abi)) int foreign(int a, int b) { return a - b; }""", cc=cc)
    for format in FORMATS:
        names = {fact.split()[1] for fact in facts(path, format, only="func")}
        assert names == {"after_float", "after_pair", "after_wide", "returns_big"}


def test_a_parameter_that_lives_on_where_another_points(tmp_path):
    path = converted(tmp_path, """
        void work(void);
        static __attribute__((used)) int push(void **item, long unused, void ***list)
        { work(); *item = *list; *list = item; return 2; }""")
    assert "DW_OP_entry_value: (DW_OP_reg1 (rdx)))" in run("readelf", "-wo", path).stdout
    check_both(path, "func push type fn(ptr ptr void, long int, ptr ptr ptr void) -> int")


def test_assembly_states_no_prototype(tmp_path):
    (tmp_path / "code.s").write_text("".join(
        f".globl {name}\n.type {name}, @function\n{name}: ret\n.size {name}, 1\n"
        for name in ("bare", "tuned")))
    path = converted(tmp_path, "__attribute__((weak)) int tuned(int a) { return a; }",
                     tmp_path / "code.s", flags=(*LINKED, "-Wa,--noexecstack"))
    check_both(path, """
        absent func bare
        func tuned type fn(int) -> int""")


VARIABLES = """
    int late = 1, early = 2;
    extern int twin __attribute__((alias("late")));
    struct nothing {} nothing;
    char zeroes[100];
    int tentative __attribute__((common));
    __thread long ready = 1;
    __thread short waiting;
    __attribute__((section(".data..percpu"))) long per_cpu = 1;
    int count(void) { static volatile char inner; return ++inner; }
"""


@pytest.mark.parametrize("flags", [LINKED, RELOCATABLE], ids=["linked", "relocatable"])
@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_sections_list_variables_where_nm_has_them(tmp_path, cc, flags):
    path = converted(tmp_path, VARIABLES, cc=cc, flags=flags)
    stats(path, "btf")
    starts = {}
    for line in run("objdump", "-h", path).stdout.splitlines():
        if line.split() and line.split()[0].isdigit():
            starts[line.split()[1]] = int(line.split()[3], 16)
    table = run("nm", "-f", "sysv", path).stdout.replace("|", " ")
    rows = {row[0]: row for row in map(str.split, table.splitlines()) if row}
    expect = ["var tentative type int", "var nothing type struct nothing", "absent var inner"]
    for name, size in [("early", 4), ("zeroes", 100), ("per_cpu", 8)]:
        section, address = rows[name][-1], int(rows[name][1], 16)
        expect.append(f"section {section} holds {name} at {address - starts[section]} size {size}")
    expect += ["section .tdata holds ready at 0 size 8", "section .tbss holds waiting at 0 size 2"]
    check(path, "btf", "\n".join(expect))
    for section in records(path, "datasec"):
        ends = [0] + [entry.value + entry.width for entry in section.items]
        assert all(e.width and end <= e.value for end, e in zip(ends, section.items))
        assert ends[-1] <= section.size
    assert any("inner" in fact and "volatile char" in fact for fact in facts(path, "ctf"))


@pytest.mark.parametrize("choice, names", [("percpu", {"per_cpu"}), ("none", set())])
def test_choice_of_variables(tmp_path, choice, names):
    path = converted(tmp_path, VARIABLES, options=["--vars", choice], flags=RELOCATABLE)
    assert {t.name for t in records(path, "var")} == names
    assert len(records(path, "datasec")) == len(names)


def test_variables_that_clang_shrinks(tmp_path):
    path = converted(tmp_path, """
        static int flag;
        static struct { int a; long b; } split;
        void set(int a) { flag = 1; split.a += a; split.b += a; }
        long get(void) { return flag + split.a * split.b; }""", cc=CLANG)
    assert {"flag", "split.0"} <= symbol_names(path)
    check_both(path, "absent var flag\nabsent var split")
