"""diff --abi: whether the old file's users keep working."""

import json
import shutil

import pytest

from harness import MODULE_MARK, SHARED, compile_c, dwarf2ctf, refusal, run

BREAK, FINE = 1, 0
ABIDIFF_CHANGE = 4


def library(path, source, *flags, versions=None):
    """In the source, `VERSION(target, "name@V")` gives a symbol a version."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if versions:
        path.with_suffix(".map").write_text(versions)
        flags = (*flags, f"-Wl,--version-script={path.with_suffix('.map')}")
    macro = '#define VERSION(target, name) __asm__(".symver " #target "," name);\n'
    return compile_c(path, macro + source, flags=(*SHARED, *flags))


def libraries(directory, old, new, *flags):
    """A side is a source, or a source and a version script."""
    sides = [(side, None) if isinstance(side, str) else side for side in (old, new)]
    return [
        library(directory / name, source, *flags, versions=versions)
        for name, (source, versions) in zip(("a.so", "b.so"), sides)
    ]


def gate(*arguments, status=BREAK, **options):
    return dwarf2ctf("diff", "--abi", *arguments, status=status, **options).stdout.splitlines()


def either(template, old, new):
    return template.replace("$", old), template.replace("$", new)


F, G = "int f(int a) { return a; }", "int g(void) { return 0; }"
STRUCT = "struct s { $ }; void f(struct s *p) {}"
ENUM = "enum e { $ }; void f(enum e a) {}"
V1, V2 = "V1 { global: f; local: *; };", "V2 { global: f; } V1;"
TWO_VERSIONS = (
    'int f1(int a) { return a; } VERSION(f1, "f@V1") '
    'long f2(long a, long b) { return a; } VERSION(f2, "f@@V2")'
)
ALIAS = F + G + "extern __typeof($) open __attribute__((alias(\"$\")));"

# The name, the two sources, our verdict with a part of the report, and abidiff's verdict.
VERDICTS = [
    ("symbol gone", F + G, F, BREAK, "function g: only in", BREAK),
    ("symbol hidden", F + G, F + "static " + G, BREAK, "function g: only in", BREAK),
    ("version gone", (F, V1), (F, V1.replace("V1", "V2")), BREAK, "f@V1: only in", BREAK),
    ("old version changed", (F, V1), (TWO_VERSIONS.replace("int a", "long a"), V1 + V2), BREAK,
     "f@V1: changed type", FINE),
    ("parameter added", *either("void f($) {}", "int a", "int a, int b"), BREAK,
     "function f: changed type from void(int) to void(int, int)", BREAK),
    ("parameter's sign", *either("void f($ a) {}", "int", "unsigned"), BREAK, "function f", BREAK),
    ("result", *either("$ f(void) { return 0; }", "int", "long"), BREAK, "function f", BREAK),
    ("callback", *either(STRUCT, "void (*call)(int);", "void (*call)(long);"), BREAK,
     "struct s: member call changed type", BREAK),
    ("alias", *either(ALIAS, "f", "g"), BREAK, "function open: changed type", FINE),
    ("member added", *either(STRUCT, "int a;", "int a, b;"), BREAK,
     "struct s: member b added (int at 4); size 4 -> 8; reached by f", BREAK),
    ("member in padding", *either(STRUCT, "long a; int b;", "long a; int b, c;"), BREAK,
     "member c added", BREAK),
    ("members swapped", *either(STRUCT, "int a, b;", "int b, a;"), BREAK, "moved", BREAK),
    ("bit-field", *either(STRUCT, "int a : 3, b : 3;", "int a : 4, b : 3;"), BREAK,
     "member a changed width", BREAK),
    ("union grows", *either("union u { int a; $ }; void f(union u *p) {}", "", "long b;"), BREAK,
     "union u: member b added", BREAK),
    ("union leaves the float registers",
     *either("union u { double a; $ }; void f(union u p) {}", "", "long b;"), BREAK,
     "union u: member b added", FINE),
    ("far struct", *either("struct t { $ a; };" + STRUCT.replace("$", "struct t *(*get)(void);"),
                           "int", "float"), BREAK, "struct t: member a changed type", BREAK),
    ("typedef's target", *either("typedef $ t; void f(t a) {}", "int", "long"), BREAK,
     "typedef t: changed type from int to long", BREAK),
    ("anonymous struct", *either("typedef struct { $ a; } t; void f(t *a) {}", "int", "long"),
     BREAK, "typedef t: member a changed type", BREAK),
    ("enumerator's value", *either(ENUM, "A, B", "A, B = 5"), BREAK, "B changed value", BREAK),
    ("enumerator inserted", *either(ENUM, "A, B", "A, C, B"), BREAK, "1 enumerator shifted", BREAK),
    ("enumerator gone", *either(ENUM, "A, B", "A"), BREAK, "enumerator B removed", BREAK),
    ("variable's size", *either("int v[$];", "2", "3"), BREAK, "variable v: changed type", BREAK),
    ("thread-local", *either("$ int v;", "", "__thread"), BREAK,
     "variable v: changed storage from static to thread-local", BREAK),
    ("read-only", *either("$ int v = 1;", "", "const"), BREAK, "writable to read-only", BREAK),
    ("function to variable", F, "int f;", BREAK, "changed kind from function to variable", BREAK),
    ("linker's symbol gone", F + 'asm(".globl _edata; _edata:");', F, FINE, "", FINE),
    ("symbol added", F, F + G, FINE, "compatible: function g: only in", FINE),
    ("version added", (F, V1), (TWO_VERSIONS, V1 + V2), FINE, "function f@V2: only in", FINE),
    ("first versions", F, (TWO_VERSIONS, V1 + V2), FINE, "function f@V2: only in", FINE),
    ("enumerator appended", *either(ENUM, "A", "A, B"), FINE, "enumerator B added", FINE),
    ("parameter renamed", *either("void f(int $) {}", "a", "b"), FINE, "", FINE),
    ("parameter's const", *either("void f(char *$ a) {}", "", "const restrict"), FINE, "", FINE),
    ("pointee's const", *either("void f($ char *a) {}", "", "const"), FINE, "", FINE),
    ("typedef of the same", F, "typedef int t; t f(t a) { return a; }", FINE, "", FINE),
    ("long long", *either("void f($ a) {}", "long", "long long"), FINE, "", BREAK),
    ("void pointer", *either("void f($ *a) {}", "void", "int"), FINE, "", FINE),
    ("member renamed", *either(STRUCT, "int a;", "int b;"), FINE, "member a renamed to b", FINE),
    ("reserved member used", *either(STRUCT, "long spare;", "union { long spare; void *p; };"),
     FINE, "member p added", FINE),
    ("forward defined", *either("struct s $; void f(struct s *p) {}", "", "{ int a; }"), FINE, "",
     FINE),
    ("private", *either("static struct s { $ a; } v; static $ h(void) { return v.a; }"
                        "int f(void) { return h(); }", "int", "long"), FINE, "", FINE),
]


@pytest.mark.parametrize(
    "old, new, verdict, text, theirs", [row[1:] for row in VERDICTS], ids=[r[0] for r in VERDICTS]
)
def test_verdicts(tmp_path, old, new, verdict, text, theirs):
    paths = libraries(tmp_path, old, new)
    status = run("abidiff", "--no-default-suppression", "--no-added-syms", *paths, status=None)
    assert status.returncode in ((ABIDIFF_CHANGE, 12) if theirs == BREAK else (0,))
    lines = gate(*paths, status=verdict)
    assert any(text in line for line in lines) if text else not lines
    assert any(line.startswith("break: ") for line in lines) == (verdict == BREAK)
    dwarf2ctf("-q", *paths)
    for sources in ("btf", "ctf"), ("dwarf", "btf"):
        gate(*(f"--{source}" for source in sources), *paths, status=verdict)


API = """
struct inner { $ a; };
struct outer { struct inner inner; int after; };
__attribute__((visibility("hidden"))) struct unused { $ a; } unused;
void first(struct outer *p) {}
void second(struct inner *p) {}
int third;
"""
INNER = "break: struct inner: member a changed type from int to long int; size 4 -> 8; reached by "


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    return libraries(tmp_path_factory.mktemp("api"), *either(API, "int", "long"))


@pytest.mark.threads
def test_a_change_is_told_once_with_those_that_reach_it(api):
    assert gate(*api) == [INNER + "first, second"]
    report = json.loads("".join(gate("--json", *api)))
    (change,) = report["changes"]
    assert (change["breaks"], change["reached_by"]) == (True, ["first", "second"])
    assert {spot["count"] for spot in report["not_compared"].values()} == {0}


def test_each_of_many_changes_has_its_own_users(tmp_path):
    """A chain of more structs than are traced at once, with a function for each link."""
    source = "struct s0;" + "".join(
        f"struct s{n} {{ struct s{n - 1} *next; $ a; }}; void f{n}(struct s{n} *p) {{}}"
        for n in range(1, 71)
    )
    paths = libraries(tmp_path, *either(source, "int", "float"))
    changes = json.loads("".join(gate("--json", *paths)))["changes"]
    assert {change["name"]: set(change["reached_by"]) for change in changes} == {
        f"s{n}": {f"f{user}" for user in range(n, 71)} for n in range(1, 71)
    }
    assert gate(*paths)[0].endswith("reached by f1, f10, f11, f12, f13 and 65 more")


def test_names_choose_exports_and_types(api):
    assert gate(*api, "third", status=FINE) == []
    assert gate(*api, "f*") == [INNER + "first"]
    assert gate(*api, "struct outer") == [INNER + "outer"]
    assert "neither side exports" in refusal("diff", "--abi", *api, "variable unused", status=2)
    assert "did you mean 'third'" in refusal("diff", "--abi", *api, "thrid", status=2)


@pytest.mark.parametrize(
    "text", ["second\r\n\n# old\nother\n", "0x1\tsecond\tvmlinux\tE\t\n0x2\tother\tm\tE\t\n"]
)
def test_a_list_of_names(tmp_path, api, text):
    (tmp_path / "list").write_text(text)
    result = dwarf2ctf("diff", "--abi", "--names", tmp_path / "list", *api, status=BREAK)
    assert result.stdout == INNER + "second\n"
    assert result.stderr == "dwarf2ctf: warning: neither side exports 'other'\n"
    assert "struct inner" in dwarf2ctf("diff", "--names", tmp_path / "list", *api, status=1).stdout
    assert "cannot open" in refusal("diff", "--names", tmp_path / "missing", *api, status=2)


def test_stripped_and_bare_files(tmp_path, api):
    stripped, bare = ([tmp_path / (path.name + end) for path in api] for end in ("", ".btf"))
    for path, copy, container in zip(api, stripped, bare):
        dwarf2ctf("-q", "-o", copy, path)
        run("strip", copy)
        dwarf2ctf("-q", "--btf-file", container, path)
    assert gate(*stripped) == gate(api[0], stripped[1]) == [INNER + "first, second"]
    assert gate(*bare, "first") == gate(api[0], bare[1], "first") == [INNER + "first"]


def test_roots_given_twice_are_for_each_side(tmp_path, api):
    roots = [tmp_path / "old", tmp_path / "new"]
    for path, root in zip(api, roots):
        number = run("readelf", "-n", path).stdout.split("Build ID: ")[1].split()[0]
        debug = root / f"usr/lib/debug/.build-id/{number[:2]}/{number[2:]}.debug"
        debug.parent.mkdir(parents=True)
        run("objcopy", "--only-keep-debug", path, debug)
        run("strip", "-o", root / "lib.so", path)
    assert gate("--root", roots[0], "--root", roots[1], *roots) == [
        f"lib.so: {INNER}first, second"
    ]
    options = [f"--debug-dir={root}/usr/lib/debug" for root in roots]
    assert gate(*options, *(root / "lib.so" for root in roots)) == [INNER + "first, second"]


def test_plain_diff_takes_a_name_for_its_default_version(tmp_path):
    sides = [(text, V1 + V2) for text in (TWO_VERSIONS, TWO_VERSIONS.replace("long b", "char b"))]
    paths = libraries(tmp_path, *sides)
    line = "function f: changed type from long int(long int, long int) to long int(long int, char)"
    assert dwarf2ctf("diff", *paths, "f", status=1).stdout.strip() == line
    for path in paths:
        run("objcopy", "--only-keep-debug", path, path.with_suffix(".debug"))
        run("strip", path)
    options = [f"--debug-file={path.with_suffix('.debug')}" for path in paths]
    assert dwarf2ctf("diff", *options, *paths, "f", status=1).stdout.strip() == line


def test_what_is_not_seen_is_counted(tmp_path):
    source = """
    struct shape { virtual int area(); }; int shape::area() { return 0; }
    struct secret $; extern "C" void use(secret *p) {}
    asm(".globl bare; .type bare, @function; bare: ret");
    """
    sources = [tmp_path / "a.cc", tmp_path / "b.cc"]
    for path, text in zip(sources, either(source, "{ int a; }", "")):
        path.write_text(text)
    paths = [compile_c(path.with_suffix(".so"), path, flags=(*SHARED, "-fno-rtti"))
             for path in sources]
    assert gate(*paths, status=FINE) == [
        "not compared: 2 symbols without a type: _ZTV5shape, bare",
        "not compared: 1 virtual table of C++: shape",
        "not compared: 1 type that the second file only declares: secret",
    ]
    unseen = json.loads("".join(gate("--json", *paths, status=FINE)))["not_compared"]
    assert unseen["untyped_symbols"] == {"count": 2, "names": ["_ZTV5shape", "bare"]}


def test_symbols_are_compared_without_any_types(tmp_path):
    paths = libraries(tmp_path, F + G + "int v[2];", F + "int v[3];", "-g0")
    result = dwarf2ctf("diff", "--abi", *paths, status=BREAK)
    assert result.stdout.splitlines() == [
        "break: variable v: changed size from 8 to 12",
        f"break: function g: only in {paths[0]}",
        "not compared: 2 symbols without a type: f, v",
    ]
    assert result.stderr.count("warning: holds no") == 2


def test_a_module_exports_only_what_its_tables_list(tmp_path):
    source = MODULE_MARK + API + """
    asm(".section __ksymtab, \\"a\\"; __ksymtab_second: .long second - .; .previous");"""
    paths = [compile_c(tmp_path / f"{n}.ko", text)
             for n, text in enumerate(either(source, "int", "long"))]
    assert gate(*paths) == [INNER + "second"]
    dwarf2ctf("-q", "--btf-file", tmp_path / "bare", paths[0])
    assert "--names" in refusal("diff", "--abi", tmp_path / "bare", paths[1], status=2)
    assert gate(tmp_path / "bare", paths[1], "second") == [INNER + "second"]


def test_trees_pair_by_path_or_soname(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    library(old / "lib/libx.so.1.0", F + G, "-Wl,-soname,libx.so.1")
    library(new / "lib64/libx.so.1.1", F, "-Wl,-soname,libx.so.1")
    library(old / "liby.so", F, "-Wl,-soname,liby.so.1")
    library(new / "liby.so", F, "-Wl,-soname,liby.so.2")
    shutil.copy(library(old / "gone.so", F), new / "added.so")
    compile_c(old / "program", "#include <stdio.h>\nint main(void) { return !stdin; }", flags=())
    (old / "link.so").symlink_to("gone.so")
    assert gate(old, f"{new}/") == [
        f"break: file gone.so: only in {old}",
        f"lib/libx.so.1.0: break: function g: only in {old}",
        "liby.so: break: file: changed soname from liby.so.1 to liby.so.2",
        f"compatible: file program: only in {old}",
        f"compatible: file added.so: only in {new}/",
    ]
    assert gate(old, old, status=FINE) == []
    changes = json.loads(dwarf2ctf("diff", "--json", old, new, status=1).stdout)["changes"]
    assert [(change.get("file"), change["name"]) for change in changes] == [
        (None, "gone.so"), ("lib/libx.so.1.0", "g"), (None, "program"), (None, "added.so")
    ]
    assert "neither side has 'h'" in refusal("diff", old, new, "h", status=2)
    (tmp_path / "empty").mkdir()
    assert "no file to compare" in refusal("diff", tmp_path / "empty", new, status=2)
