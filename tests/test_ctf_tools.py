"""dwarf2ctf-ctfconvert, -ctfmerge, -ctfdump and -ctfdiff, driven as illumos and the BSDs do."""

import re
import zlib

import pytest
from harness import (
    CLANG, SHARED, TESTDATA, assert_refused, check, compile_c, dwarf2ctf, facts, load, program,
    refusal, run, section, stats,
)

CONVERT, MERGE, DUMP, DIFF = (f"dwarf2ctf-ctf{x}" for x in ("convert", "merge", "dump", "diff"))
ILLUMOS, FREEBSD, NETBSD = ({"DWARF2CTF_FLAVOR": x} for x in ("illumos", "freebsd", "netbsd"))
FOR_FREEBSD = f"{CLANG} --target=x86_64-unknown-freebsd14"


@pytest.fixture(autouse=True)
def in_a_build_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tool(name, *arguments, **options):
    return run(program(name), *arguments, **options)


def make(tmp_path, name, text, *flags):
    """Compile a source file of that name, and return the object."""
    source = tmp_path / name
    source.parent.mkdir(exist_ok=True)
    source.write_text(text)
    return compile_c(source.with_suffix(".o"), source, flags=("-c", "-fPIC", *flags))


def convert_all(tmp_path, sources, env=FREEBSD):
    """By default the objects lose their DWARF, so that a merge has only their CTF to go by."""
    objects = [make(tmp_path, name, text) for name, text in sources.items()]
    for path in objects:
        tool(CONVERT, "-l", "test", path, env=env)
    return objects


def link(output, *objects, flags=SHARED):
    return compile_c(output, *objects, flags=flags)


def build(system, env, *arguments):
    """Run a system's rules on the sources beside them."""
    sources = TESTDATA / "ctf/builds"
    tools = [f"{name[10:].upper()}={program(name)}" for name in (CONVERT, MERGE, DIFF)]
    return run("make", "-rf", sources / f"{system}.mk", f"VPATH={sources}", *tools, *arguments,
               env={**env, "VERSION": "1.0"})


@pytest.mark.parametrize("env", [FREEBSD, {}], ids=["named", "inferred"])
def test_freebsds_rules(tmp_path, env):
    build("freebsd", env, f"CC={FOR_FREEBSD}")
    check(tmp_path / "libqueue.so", "ctf", """
        header version 3
        header label 1.0
        var jobs type struct queue
        absent var undescribed
    """)
    assert bool(section("queue.o", ".debug_info")) == (not env)
    assert not section("libclass.so", ".SUNW_ctf")


def test_netbsds_rules(tmp_path):
    build("netbsd", NETBSD)
    check(tmp_path / "kernel", "ctf", """
        header version 2
        var jobs type struct queue
        struct plain size 4
        absent var undescribed
    """)
    assert not list(tmp_path.glob("*.o.o")) and "T copy_words" in run("nm", "kernel").stdout
    assert section("queue.o", ".debug_info") and not facts("option.o", "ctf", only="struct,var")


def test_illumoss_rules(tmp_path):
    build("illumos", ILLUMOS)
    for library, size in ("lib32.so", 8), ("lib64.so", 16):
        check(tmp_path / library, "ctf", f"header version 2\nstruct queue size {size}")
    check(tmp_path / "module", "ctf", "var spare type struct queue", tmp_path / "genunix")


@pytest.mark.parametrize("env", [FREEBSD, NETBSD], ids=["freebsd", "netbsd"])
def test_a_file_that_is_skipped_is_copied(tmp_path, env):
    bitcode = compile_c(tmp_path / "lto.o", "int n;", cc=CLANG, flags=("-c", "-flto"))
    stub, bare = make(tmp_path, "stub.s", "", "-g0"), make(tmp_path, "bare.c", "int b;", "-g0")
    (stripped,) = convert_all(tmp_path, {"typed.c": "int typed;"})
    run("ar", "rc", "stubs.a", stub, bitcode)
    for path, *options in [
        (bitcode,), (stub,), (stub, "-f"), (make(tmp_path, "class.cc", "int n;"), "-i"),
        (bare, "-m"), (stripped,), (tmp_path / "stubs.a",), (link(tmp_path / "bare.so", bare),),
    ]:
        before = path.read_bytes()
        tool(CONVERT, *options, "-o", "out", path, env=env)
        tool(CONVERT, *options, path, env=env)
        assert (tmp_path / "out").read_bytes() == before == path.read_bytes()
    linked = link(tmp_path / "lib.so", stripped)
    tool(MERGE, "-t", "-S", "8", "-o", linked, bitcode, stripped, env=env)
    check(linked, "ctf", "var typed type int")
    assert "not an ELF file" in refusal(bitcode, name=CONVERT, env=ILLUMOS)
    assert "not an ELF file" in refusal("-o", linked, bitcode, name=MERGE, env=ILLUMOS)
    tool(CONVERT, "-i", "-o", "unwritten", stub, env=ILLUMOS)
    assert not (tmp_path / "unwritten").exists()


def test_leniency_hides_no_damage(tmp_path):
    (stale,) = convert_all(tmp_path, {"a.c": "static int hidden; int *shown = &hidden;"})
    good, stub = make(tmp_path, "b.c", "int b;"), make(tmp_path, "stub.s", "", "-g0")
    run("objcopy", "-N", "shown", stale)
    assert "symbols have changed" in refusal("-o", good, stale, name=MERGE, env=NETBSD)
    (tmp_path / "cut.o").write_bytes(good.read_bytes()[:200])
    (tmp_path / "junk").write_bytes(b"\xee" * 64)
    run("objcopy", "--update-section", ".debug_info=junk", "-R", ".rela.debug_info", good, "bad.o")
    for arguments in ["cut.o"], ["bad.o"], ["b.c"], ["missing.o"], ["-o", "missing/out", stub]:
        refusal(*arguments, name=CONVERT, env=NETBSD)


def test_only_freebsds_mark_implies_a_flavor(tmp_path):
    (tmp_path / "a.c").write_text("int n;")
    for target, env, version in [
        ("aarch64-unknown-freebsd14", {}, 3), ("aarch64-unknown-freebsd14", ILLUMOS, 2),
        ("x86_64-pc-solaris2.11", {}, 2), ("x86_64-unknown-netbsd", {}, 2),
    ]:
        run(CLANG, f"--target={target}", "-fintegrated-as", "-g", "-c", "a.c")
        tool(CONVERT, "-s", "-L", "UNSET", "a.o", env=env)
        check(tmp_path / "a.o", "ctf", f"header version {version}\nheader label dwarf2ctf")


@pytest.mark.parametrize("env, label", [(FREEBSD, "*** No Label Provided ***"), ({}, "dwarf2ctf")])
def test_an_empty_label(tmp_path, env, label):
    path = make(tmp_path, "a.c", "int n;")
    tool(CONVERT, "-l", "", path, env=env)
    tool(MERGE, "-l", "", "-o", path, path, env=env)
    check(path, "ctf", f"header label {label}\nvar n type int")


def test_gnu_ctf_is_named_where_ctf_is_missing(tmp_path):
    path = make(tmp_path, "a.c", "struct s { int n; } s;", "-gctf")
    assert "holds no CTF, but GNU CTF" in refusal("dump", "--ctf", path)
    assert "holds no CTF, but GNU CTF" in refusal(path, path, name=DIFF, status=3)


def differences(*arguments):
    result = tool(DIFF, *arguments, status=None)
    lines = {re.fullmatch(r"ctf container (.*) is different", line)[1]
             for line in result.stdout.splitlines()}
    assert result.returncode == bool(lines), result.stderr
    return lines


def both(*subjects):
    return {f"{file} {subject}" for file in ("a.o", "b.o") for subject in subjects}


@pytest.mark.parametrize("first, second, options, expected", [
    ("struct s { struct s *n; int i; } v;", "struct s { struct s *n; int i; } v;", "-a", set()),
    ("struct s { struct t *t; } v; struct t { struct s *s; int a, b; };",
     "struct s { struct t *t; } v; struct t { struct s *s; int b, a; };", "",
     both("type struct s", "type struct s *", "type struct t", "type struct t *", "object v")),
    ("struct s *v;", "struct s { struct s *n; } *v;", "", set()),
    ("union u { int i; char c; } v;", "union u { char c; int i; } v;", "", set()),
    ("typedef int t; t v;", "typedef int u; typedef u t; t v;", "", {"b.o type u"}),
    ("struct s { int b : 3; } v;", "struct s { int b : 4; } v;", "-t", both("type struct s")),
    ("enum e { A } v;", "enum e { A = 1 } v;", "-t", both("type enum e")),
    ("int v[2], w;", "int v[3], w;", "-o", both("object v")),
    ("int v[2], w;", "int v[3], w;", "-o -O w", set()),
    ("long v;", "long long v;", "-o", both("object v")),
    ("long v;", "long long v;", "-I", set()),
    ("long v;", "unsigned long v;", "-Io", both("object v")),
    ("void f(int n) {} void g(void) {}", "void f(int n, ...) {}", "-f",
     both("function f") | {"a.o function g"}),
    ("void f(int n) {} void g(void) {}", "void f(int m) {}", "-f -F f", set()),
])
def test_diff(tmp_path, first, second, options, expected):
    convert_all(tmp_path, {"a.c": first, "b.c": second})
    assert differences(*options.split(), "a.o", "b.o") == expected


def test_diff_of_labels_and_children(tmp_path):
    for name in "ab":
        make(tmp_path, f"{name}.c", "struct s { int i; } *v;")
        dwarf2ctf("--ctf", "--label", name, make(tmp_path, f"p{name}.c", "struct s { int i; } s;"))
        dwarf2ctf("--ctf", "--parent", f"p{name}.o", f"{name}.o")
    files = ("-p", "pa.o", "-P", "pb.o", "a.o", "b.o")
    assert not differences(*files)
    assert differences("-a", *files) == {"a.o label a", "b.o label b"}
    assert not tool(DIFF, "-ql", *files, status=1).stdout
    assert "neither file has a type typo" in tool(DIFF, "-T", "typo", *files).stderr
    assert "child" in refusal("a.o", "b.o", name=DIFF, status=3)
    assert "missing" in refusal("pa.o", "missing", name=DIFF, status=3)


def test_a_freebsd_build(tmp_path):
    env = {**FREEBSD, "VERSION": "14.1"}
    main = make(tmp_path, "main.c", "struct pair { int a, b; } pair; int main(void) { return 0; }")
    stub = make(tmp_path, "stub.s", '.section .note.GNU-stack,""\n', "-g0")
    tool(CONVERT, "-L", "VERSION", "-g", "-o", "kept.o", main, env=env)
    assert section("kept.o", ".debug_info") and not section(main, ".SUNW_ctf")
    for path in (main, stub):
        tool(CONVERT, "-L", "VERSION", path, env=env)
    assert not section(main, ".debug_info")
    linked = link(tmp_path / "program", main, stub, flags=())
    tool(MERGE, "-L", "VERSION", "-o", linked, main, stub, env=env)
    check(linked, "ctf", """
        header version 3
        header label 14.1
        var pair type struct pair
        func main type fn() -> int
    """)
    run(linked)
    tool(MERGE, "-L", "UNSET", "-o", linked, main, env=env)
    check(linked, "ctf", "header label *** No Label Provided ***")


def test_an_illumos_build(tmp_path):
    cpu = "struct cpu { void *cpu_cyclic; long cpu_m_pad; };"
    genunix, ip, driver = objects = [
        make(tmp_path, "main.c", cpu + "struct cpu cpu0;"),
        make(tmp_path, "ip.c", "struct machcpu { int id; } m; struct conn { char up; } conn;"),
        make(tmp_path, "driver.c", cpu + "struct conn; struct soft { struct cpu *c; } soft;"
                                         "int attach(struct conn *c) { return !c; }"),
    ]
    for path in objects:
        tool(CONVERT, "-X", "-k", "-j", "2", "-b", "64", "-l", "5.11", path, env=ILLUMOS)
    parent = link(tmp_path / "genunix", genunix, flags=("-r",))
    module = link(tmp_path / "driver", driver, flags=("-r",))
    tool(MERGE, "-l", "5.11", "-o", parent, genunix, ip, env=ILLUMOS)
    check(parent, "ctf", """
        header version 2
        struct cpu size 16
        member cpu.cpu_m at 128 type struct machcpu
        absent forward
        absent var conn
    """)
    assert "not that of parent" in refusal("-l", "5.12", "-d", parent, "-o", module, driver,
                                           name=MERGE)
    tool(MERGE, "-t", "-f", "-l", "5.11", "-d", parent, "-o", module, driver, env=ILLUMOS)
    check(module, "ctf", "func attach type fn(ptr struct conn) -> int", parent)
    assert facts(module, "ctf", parent, only="struct,forward", own=True) == {"struct soft size 8"}
    stats(module, "ctf", parent)
    assert section(module, ".debug_info")
    assert "is a child of 'genunix'" in refusal("-o", parent, module, name=MERGE)


@pytest.mark.parametrize("bits", ["-m32", "-m64"])
def test_merging_gives_what_converting_the_linked_file_does(tmp_path, bits):
    other = "union undefined_union { int i; }; union undefined_union *one; int *two[2];"
    objects = [
        compile_c(tmp_path / "types.o", TESTDATA / "ctf/types.c", flags=("-c", "-fPIC", bits)),
        make(tmp_path, "other.c", other, bits),
    ]
    whole = link(tmp_path / "whole", *objects, flags=(*SHARED, bits))
    for path in (whole, *objects):
        tool(CONVERT, path)
    merged = link(tmp_path / "merged", *objects, flags=(*SHARED, bits))
    assert "a linker has joined" in refusal(merged, name=DUMP)
    run("ar", "rc", "all.a", *objects)
    tool(MERGE, "-o", merged, "all.a", *objects)
    assert facts(merged, "ctf") == facts(whole, "ctf")
    assert stats(merged, "ctf") == stats(whole, "ctf")
    assert "forward union undefined_union" not in facts(merged, "ctf")


def test_each_symbol_keeps_its_own_type(tmp_path):
    objects = convert_all(tmp_path, {
        "a.c": "static int state; __attribute__((weak)) int hook(int n) { return n + state; }",
        "b.c": "static float state; long hook(void) { return state; } short scoped; long strong;",
        "x/util.c": "static int same; static char sized; int x(void) { return same + sized; }",
        "y/util.c": "static float same; static long sized; int y(void) { return same + sized; }",
    })
    (tmp_path / "map").write_text("{ local: scoped; y; };")
    flags = (*SHARED, "-Wl,--version-script=map,--defsym=other=hook")
    linked = link(tmp_path / "lib.so", *objects, flags=flags)
    assert "same in util.c" in tool(MERGE, "-v", "-o", linked, *objects).stderr
    container = load(linked, "ctf")
    states = [container.types[slot].name for name, slot in container.symbols if name == "state"]
    assert states == ["int", "float"]
    check(linked, "ctf", """
        func hook type fn() -> long
        func other type fn() -> long
        func y type fn() -> int
        var scoped type short
        var sized type char
        var sized type long
        absent var same
    """)


def test_each_version_of_a_dynamic_symbol_has_its_own_type(tmp_path):
    objects = convert_all(tmp_path, {"a.c": """
        __attribute__((symver("get@OLD"))) char old(void) { return 0; }
        long get(int n) { return n; }
    """})
    (tmp_path / "map").write_text("OLD {}; NEW { global: get; local: old; };")
    linked = link(tmp_path / "lib.so", *objects, flags=(*SHARED, "-Wl,--version-script=map"))
    tool(MERGE, "-s", "-o", linked, *objects)
    assert facts(linked, "ctf", only="func") == {
        "func get type fn() -> char", "func get type fn(int) -> long",
    }


def test_c_without_dwarf_is_refused_unless_excused(tmp_path):
    bare = make(tmp_path, "bare.c", "int bare;", "-g0")
    main = make(tmp_path, "main.c", "int main(void) { return 0; }")
    linked = link(tmp_path / "program", bare, main, flags=())
    for path in (bare, linked):
        assert_refused(path, "bare.c is missing debug info", name=CONVERT)
    empty = make(tmp_path, "empty.c", "")
    assert_refused(empty, "conversion failed due to missing debug data", name=CONVERT)
    tool(CONVERT, "-m", bare)
    assert not section(bare, ".SUNW_ctf")
    for text in (b"# allowed\nother.c\nbare.c", b"\xef\xbb\xbf lib/bare.c\t# why\r\n\r\n"):
        (tmp_path / "list").write_bytes(text)
        tool(CONVERT, "-M", "list", linked)
    check(linked, "ctf", "func main type fn() -> int")
    (tmp_path / "list").write_text("bare.c\n", encoding="utf-16")
    assert "save it as UTF-8" in refusal("-M", "list", linked, name=CONVERT)


def test_other_languages(tmp_path):
    source = tmp_path / "class.cc"
    source.write_text("struct plain { int n; } plain;")
    path = compile_c(tmp_path / "class.o", source, cc=CLANG)
    assert "No C source to convert from" in refusal(path, name=CONVERT)
    tool(CONVERT, "-i", path)
    assert not section(path, ".SUNW_ctf")
    tool(CONVERT, "-f", path)
    check(path, "ctf", "struct plain size 4")


def test_inputs_without_ctf(tmp_path):
    (typed,) = convert_all(tmp_path, {"typed.c": "int typed;"})
    bare, stub = make(tmp_path, "bare.c", "int bare;"), make(tmp_path, "stub.s", "")
    linked = link(tmp_path / "lib.so", typed, bare)
    before = linked.read_bytes()
    for cause, env, *arguments in [
        ("File does not contain CTF data", ILLUMOS, typed, bare),
        ("made from bare.c", FREEBSD, "-t", typed, bare),
        ("not an ELF file", FREEBSD, typed, "bare.c"),
        ("missing.o: ", FREEBSD, typed, "missing.o"),
        ("parent missing", FREEBSD, "-d", "missing", typed),
    ]:
        assert cause in refusal("-o", linked, *arguments, name=MERGE, env=env)
    tool(MERGE, "-o", linked, stub, env=ILLUMOS)
    tool(MERGE, "-t", "-o", linked, stub, env=FREEBSD)
    assert "warning: no input holds CTF" in tool(MERGE, "-o", linked, bare, env=FREEBSD).stderr
    assert linked.read_bytes() == before
    for env, *options in [(ILLUMOS, "-m"), (FREEBSD,)]:
        tool(MERGE, *options, "-o", linked, typed, bare, stub, env=env)
        assert facts(linked, "ctf", only="var") == {"var typed type int"}


def test_s_has_each_systems_meaning(tmp_path):
    values = ", ".join(f"E{i}" for i in range(1100))
    path = make(tmp_path, "a.c", f"static enum roll {{ {values} }} hidden; void *p = &hidden;")
    assert "1100 enumerators" in refusal(path, name=CONVERT, env=ILLUMOS)
    assert "enums cut" in tool(CONVERT, "-s", "-o", "cut.o", path, env=ILLUMOS).stderr
    assert len(facts("cut.o", "ctf", only="enumerator")) == 1023
    linked = link(tmp_path / "lib.so", path)
    tool(CONVERT, "-s", linked, env=FREEBSD)
    check(linked, "ctf", "enumerator roll.E1099 1099\nvar p type ptr void\nabsent var hidden")


@pytest.mark.parametrize("name, cause, arguments", [
    (CONVERT, "name one file", ("a.o", "b.o")),
    (CONVERT, "unknown option '-z'", ("-z", "a.o")),
    (MERGE, "with -o", ("a.o",)),
    (MERGE, "-w (an additive merge) is not supported", ("-w", "old", "-o", "a", "a.o")),
    (MERGE, "is not supported", ("-D", "BASE", "-o", "a", "a.o")),
    (MERGE, "is not supported", ("-c", "a", "b")),
    (DUMP, "no other option", ("-ct", "a")),
    (DIFF, "name two files", ("a",)),
    (DIFF, "go with -t", ("-f", "-T", "int", "a", "b")),
])
def test_usage_errors(name, cause, arguments):
    assert cause in refusal(*arguments, name=name, status=2)


def test_an_unknown_flavor_is_a_usage_error():
    assert "illumos|freebsd" in refusal("a", name=DUMP, status=2, env={"DWARF2CTF_FLAVOR": "bsd"})


DUMPED = """
    typedef const char *text;
    struct node { struct node *next; unsigned bits : 3; union { char *const fixed[8]; }; } *head;
    enum __attribute__((packed)) colour { GREEN = -2 } colour;
    union opaque *opaque;
    int (*hook)(text, ...);
    double (*rows)[3];
    int note(int level, ...) { return level; }
"""
# N stands for any number.
ILLUMOS_LINES = [
    "- Data Objects " + "-" * 66,
    "  cth_magic    = 0xcff1\n  cth_version  = 2\n  cth_flags    = 0x01\n  cth_parlabel = (anon)",
    "  [0] note (N) returns: N args: (N, ...)",
    "  <N> char encoding=SIGNED CHAR offset=0 bits=8",
    "  [N] unsigned int:3 encoding=0x0 offset=0 bits=3",
    "  <N> double encoding=DOUBLE offset=0 bits=64",
    "  <N> typedef text refers to N",
    "  <N> const char * refers to N",
    "  <N> char *const [8] contents: N, index: N",
    "  <N> double (*)[3] refers to N",
    "  <N> int () returns: N args: (N, ...)",
    "  <N> int (*)() refers to N",
    "  <N> struct node (80 bytes)\n\tnext type=N off=0\n\tbits type=N off=64\n\t type=N off=128\n",
    "  <N> union  (64 bytes)",
    "  <N> enum colour (1 bytes)\n\tGREEN = -2\n",
    "  <N> forward union opaque\n",
    "  [0] \\0",
    "  total number of function arguments  = 1",
    "  average size of a struct            = 80.00",
]
FREEBSD_LINES = [
    "- Data Objects " + "-" * 63,
    "  [0] FUNC (note) returns: N args: (N, 0)",
    "  <N> INTEGER char encoding=SIGNED CHAR offset=0 bits=8",
    "  <N> CONST (anon) refers to N",
    "  <N> ARRAY (anon) content: N index: N nelems: 8\n",
    "  <N> FUNCTION (anon) returns: N args: (N, 0)",
    "\t(anon) type=N off=128",
    "  <N> ENUM colour\n\tGREEN = -2\n",
    "  <N> FORWARD opaque",
    "  total number of function arguments  = 2",
    "  total number of unique strings      = N",
]


@pytest.mark.parametrize("env, lines, column", [
    (ILLUMOS, ILLUMOS_LINES, 16), (FREEBSD, FREEBSD_LINES, 15),
], ids=["illumos", "freebsd"])
def test_dump_layout(tmp_path, env, lines, column):
    (path,) = convert_all(tmp_path, {"a.c": DUMPED}, ILLUMOS)
    text = tool(DUMP, path, env=env).stdout
    for line in lines:
        assert re.search("\n" + re.sub(r"\bN\b", r"\\d+", re.escape(line)) + "\n", text), line
    first = f"  [0] {dict(load(path, 'ctf').symbols)['head']}"
    assert f"\n{first:{column}}head (" in text
    titles = re.findall(r"^- (.*) -+$", tool(DUMP, "-Stl", path, env=env).stdout, re.M)
    assert titles == ["Label Table", "Types", "CTF Statistics"]


def test_dump_as_c(tmp_path):
    (path,) = convert_all(tmp_path, {"a.c": DUMPED})
    header = tool(DUMP, "-c", path).stdout
    make(tmp_path, "b.c", header + '_Static_assert(sizeof(struct node) == 80, "");')


def test_dump_of_a_child_and_a_bare_container(tmp_path):
    parent, stranger = make(tmp_path, "a.c", "char c;"), tmp_path / "stranger"
    child = make(tmp_path, "b.c", "char *p;")
    dwarf2ctf("--ctf", "--label", "other", "-o", stranger, parent)
    dwarf2ctf("--ctf", parent)
    dwarf2ctf("--ctf", "--parent", parent, child)
    alone = tool(DUMP, "-t", child)
    assert "<32769> (unknown pointer) refers to 1" in alone.stdout and "-p" in alone.stderr
    assert "<32769> char * refers to 1" in tool(DUMP, "-t", "-p", parent, child).stdout
    assert "wrong parent" in refusal("-p", stranger, child, name=DUMP)
    assert "is an input" in refusal("-u", parent, parent, name=DUMP)
    assert not tool(DUMP, "-u", "bare", parent).stdout
    stored = section(parent, ".SUNW_ctf")
    plain = stored[:3] + b"\0" + stored[4:36] + zlib.decompress(stored[36:])
    assert (tmp_path / "bare").read_bytes() == plain
    assert tool(DUMP, "-d", "bare").stdout.endswith("\n  [0] 1\n")


@pytest.mark.parametrize("child_source", ["struct s *p;", "struct s v;"])
def test_dump_refuses_a_wrong_parent_with_the_right_label(tmp_path, child_source):
    definition = "struct s { char c; int i; };"
    parent = make(tmp_path, "a.c", definition + "struct s s;")
    stranger = make(tmp_path, "stranger.c", "char c;")
    child = make(tmp_path, "b.c", definition + child_source)
    dwarf2ctf("--ctf", parent, stranger)
    dwarf2ctf("--ctf", "--parent", parent, child)
    tool(DUMP, "-p", parent, child)
    assert "wrong parent" in refusal("-p", stranger, child, name=DUMP)
    assert "itself a child" in refusal("-p", child, child, name=DUMP)


def test_dump_names_no_symbol_after_strip(tmp_path):
    source = make(tmp_path, "a.c", "static char hidden; char *shown = &hidden;")
    linked = link(tmp_path / "lib.so", source)
    tool(CONVERT, linked)
    run("strip", linked)
    result = tool(DUMP, "-d", linked)
    assert "the symbols have changed" in result.stderr and "shown" not in result.stdout
