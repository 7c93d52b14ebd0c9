"""The diff command: each change once, where it was made."""

import json

import pytest

import harness
import odd_btf
from harness import CLANG, TESTDATA, compile_c, dwarf2ctf, refusal, run

USERS = """
struct outer { char lead; struct s inner; int after; long line __attribute__((aligned(64))); };
typedef struct outer outers[4];
struct outermost { outers all; struct s *pointer; char tail; } outermost;
int use(struct outer *outer, struct s by_value) { return 0; }
"""


def diff(*arguments, status=1):
    return dwarf2ctf("diff", *arguments, status=status).stdout.splitlines()


def same(*arguments):
    return diff(*arguments, status=0) == []


def pair(directory, first, second, *options):
    """Two objects; with options, converted."""
    paths = compile_c(directory / "a.o", first), compile_c(directory / "b.o", second)
    if options:
        dwarf2ctf(*options, *paths)
    return paths


@pytest.mark.parametrize("sources", ["dwarf", "ctf", "btf", "ctf btf", "btf dwarf"])
def test_an_added_member_is_reported_once(tmp_path, sources):
    old, new = "struct s { int a; int b; };", "struct s { int a; double extra; int b; };"
    paths = pair(tmp_path, old + USERS, new + USERS, "-q")
    assert diff(*(f"--{source}" for source in sources.split()), *paths) == [
        "struct s: member extra added (double at 8); size 8 -> 24, 1 member shifted"
    ]


MEMBER_CHANGES = [
    ("int a, b, c;", "int a, c;", "member b removed (int at 4); size 12 -> 8, 1 member shifted"),
    ("int a, b;", "int a, z;", "member b renamed to z"),
    ("int a, b;", "int a; unsigned b;", "member b changed type from int to unsigned int"),
    ("int a, b, c;", "int b, c, a;", "member a moved from 0 to 8; 2 members shifted"),
    ("int a, b, c;", "int c, a, b;", "member c moved from 8 to 0; 2 members shifted"),
    (
        "char a, b; long c;",
        "char a, b __attribute__((aligned(4))); long c;",
        "member b moved from 1 to 4",
    ),
    (
        "int a : 3, b : 20, c : 8;",
        "int a : 9, b : 20, c : 8;",
        "member a changed width from 3 to 9; size 4 -> 8, 2 members shifted",
    ),
    ("char a;", "char a __attribute__((aligned(8)));", "changed size from 1 to 8"),
    ("long a;", "union { long a; void *b; };", "member b added (void * at 0)"),
    (
        "struct { int x; } *p;",
        "struct { int x, y; } *p;",
        "member p.y added (int at 4)",
    ),
    ("int a[2][3];", "int a[6];", "member a changed type from int[2][3] to int[6]"),
]


@pytest.mark.parametrize("old, new, report", MEMBER_CHANGES)
def test_a_change_to_a_struct_is_told_there_alone(tmp_path, old, new, report):
    paths = pair(tmp_path, *(f"struct s {{ {members} }};{USERS}" for members in (old, new)))
    assert diff(*paths) == [f"struct s: {report}"]


OTHER_CHANGES = [
    (
        "enum e { A, B, C } v;",
        "enum e { A, NEW, B, C } v;",
        "enum e: enumerator NEW added (1); 2 enumerators shifted",
    ),
    (
        "enum { A = 1, B = 5 } v;",
        "enum { A = 1, B = 6 } v;",
        "variable v: enumerator B changed value from 5 to 6",
    ),
    (
        "typedef int t; struct s { t a, b; } v;",
        "typedef long t; struct s { t a, b; } v;",
        "typedef t: changed type from int to long int; size 4 -> 8",
    ),
    (
        "struct s { int a; } v;",
        "union s { int a; } v;",
        "struct s: changed kind from struct to union",
    ),
    (
        "void f(int a) {}",
        "void f(int a, ...) {}",
        "function f: changed type from void(int) to void(int, ...)",
    ),
    ("void f(int a) {}", "void f(int b) {}", "function f: parameter 1 renamed from a to b"),
    ("struct s { int a; } *v;", "struct s *v;", "struct s: only in {a}"),
    ("int v;", "int v; void f(void) {}", "function f: only in {b}"),
]


@pytest.mark.parametrize("old, new, report", OTHER_CHANGES)
def test_other_changes(tmp_path, old, new, report):
    a, b = pair(tmp_path, old, new)
    assert diff(a, b) == [report.format(a=a, b=b)]


def test_namesakes_are_told_apart(tmp_path):
    def program(name, wide, holder):
        units = ["struct s { char c; } one;", f"struct s {{ {wide} }} two; int main(void) {{}}"]
        units[holder] += "struct holder { struct s *s; } holder;"
        return compile_c(tmp_path / name, *units, flags=())

    old = program("old", "long l;", 0)
    assert diff(old, program("grown", "long l, m;", 0)) == [
        "struct s: member m added (long int at 8); size 8 -> 16"
    ]
    assert diff(old, program("swapped", "long l;", 1)) == [
        "struct holder: member s changed type from one struct s of 1 bytes "
        "to another struct s of 8 bytes"
    ]


def test_flattening_is_no_change_where_btf_explains_it(tmp_path):
    source = "struct s { const int grid[2][3]; struct { int x; } cells[2][2]; } s;"
    flat, nested = pair(tmp_path, source, source)
    run("pahole", "-J", flat)
    dwarf2ctf(nested)
    assert same(flat, nested, "struct s") and same("--btf", "--ctf", flat, nested, "struct s")
    # This BTF has an array of arrays, so its [6] is the source's own.
    changed = compile_c(tmp_path / "c.o", source.replace("[2][3]", "[6]"))
    dwarf2ctf(changed)
    assert len(diff(changed, nested)) == 1


def test_the_parts_of_one_file_agree(tmp_path):
    source = TESTDATA / "inspect" / "awkward.c"
    extras = "__thread int local; _Complex double z; int f(void) { static int n; return n++; }"
    extras += 'int alias(void) __attribute__((alias("f"))); int main(void) {}'
    path = compile_c(tmp_path / "program", source, extras, flags=())
    dwarf2ctf(path)
    assert same("--dwarf", "--btf", path) and same("--dwarf", "--ctf", path)
    assert same("--ctf", "--btf", path) and same("--btf", "--ctf", path)


def test_compilers_agree(tmp_path):
    source = "struct s { unsigned long a; const volatile short b[2]; } s;"
    assert same(compile_c(tmp_path / "a.o", source), compile_c(tmp_path / "b.o", source, cc=CLANG))


def test_tags_are_compared_where_both_sides_have_them(tmp_path):
    source = 'struct s { int %s *p %s; } s;'
    tags = '__attribute__((btf_type_tag("user")))', '__attribute__((btf_decl_tag("note")))'
    plain = compile_c(tmp_path / "a.o", source % ("", ""), cc=CLANG)
    tagged = compile_c(tmp_path / "b.o", source % tags, cc=CLANG)
    dwarf2ctf(plain, tagged)
    assert diff(plain, tagged) == [
        f"struct s: member p changed type from int * to int {tags[0]} *",
        "struct s: member p gained a tag (note)",
    ]
    assert same("--ctf", "--btf", plain, tagged)


@pytest.mark.parametrize("format", harness.FORMATS)
def test_children_differ_only_in_what_they_use(tmp_path, format):
    parent = "struct used { %s a; } used; struct unused { %s a; } unused;"
    child = "struct used { %s a; }; struct own { struct used u; int b; } own;"
    paths = []
    for type in ("int", "long"):
        paths += [compile_c(tmp_path / f"{type}.o", parent % (type, type))]
        paths += [compile_c(tmp_path / f"{type}-child.o", child % type)]
        dwarf2ctf(paths[-2])
        dwarf2ctf("--parent", *paths[-2:])
    lines = diff(f"--{format}", "--parent", paths[0], "--parent", paths[2], paths[1], paths[3])
    assert [line.split(" from ")[0] for line in lines] == ["struct used: member a changed type"]
    assert same("--dwarf", f"--{format}", "--parent", paths[0], paths[1])


def test_names_narrow_the_report_and_bring_in_effects(tmp_path):
    paths = pair(tmp_path, "struct s { int a; };" + USERS, "struct s { int a, b; };" + USERS)
    assert diff(*paths, "outer") == [
        "struct outer: changed with a type that it embeds; 1 member shifted"
    ]
    assert "did you mean 'outer'?" in refusal("diff", *paths, "outre", status=2)


@pytest.mark.parametrize("sources", ["dwarf", "ctf", "btf"])
def test_a_function_or_variable_covers_the_types_that_it_reaches(tmp_path, sources):
    rest = USERS + "struct s *(*hook)(void); int unrelated(int n) { return n; }"
    paths = pair(tmp_path, "struct s { int a; };" + rest, "struct s { int a, b; };" + rest, "-q")
    for name in "use", "variable outermost", "hook", "function *":
        assert diff(f"--{sources}", *paths, name) == [
            "struct s: member b added (int at 4); size 4 -> 8"
        ]
    assert same(f"--{sources}", *paths, "unrelated")


@pytest.mark.parametrize("sources", ["dwarf", "ctf", "btf", "btf ctf"])
def test_an_alias_has_the_type_of_its_target(tmp_path, sources):
    source = """
    int narrow(int flags) { return flags; } int wide(char *path) { return *path; }
    char one; int four;
    extern __typeof(F) open __attribute__((alias("F")));
    extern __typeof(V) state __attribute__((weak, alias("V")));
    """
    old = source.replace("F", "narrow").replace("V", "one")
    paths = pair(tmp_path, old, source.replace("F", "wide").replace("V", "four"), "-q")
    assert diff(*(f"--{source}" for source in sources.split()), *paths) == [
        "function open: changed type from int(int) to int(char *)",
        "variable state: changed type from char to int; size 1 -> 4",
    ]


def test_an_alias_is_not_missing_where_no_symbol_could_tell(tmp_path):
    source = 'static int f(void) { return 0; } int g(void) __attribute__((alias("f")));'
    whole = compile_c(tmp_path / "whole", source, flags=harness.SHARED)
    dwarf2ctf("-q", "--btf-file", tmp_path / "bare", whole)
    dwarf2ctf("-q", whole)
    run("strip", "-o", tmp_path / "stripped", whole)
    assert same(whole, tmp_path / "bare") and same(tmp_path / "stripped", whole)


def test_the_qualifiers_of_a_parameter_itself_are_no_change(tmp_path):
    source = "int f(Q int n, char *R s) { return n; } struct s { void (*call)(Q long); } s;"
    plain = source.replace("Q", "").replace("R", "")
    assert same(*pair(tmp_path, plain, source.replace("Q", "const").replace("R", "restrict")))
    assert len(diff(*pair(tmp_path, plain, plain.replace("char", "const char")))) == 1


@pytest.mark.parametrize(
    "old, new, name, line",
    [
        ("enum e { A, B }", "enum e { A, B = 5 }", "B", "enum e: enumerator B changed value"),
        ("enum e { A }", "enum e { A, B }", "B", "enum e: enumerator B added"),
        ("enum e { A, B }", "enum e { A }", "B", "enum e: enumerator B removed"),
        ("enum { A, B }", "enum { A, B = 5 }", "B", "enum {A, ...}: enumerator B changed value"),
        ("int", "enum e { A, B }", "B", "enum e: only in"),
        ("struct s { int a; }", "union s { int a; }", "union s", "struct s: changed kind"),
    ],
)
def test_a_name_chooses_what_either_file_calls_so(tmp_path, old, new, name, line):
    (found,) = diff(*pair(tmp_path, f"{old} user;", f"{new} user;"), name)
    assert found.startswith(line)


def test_long_lists_are_summed_up(tmp_path):
    a, b = pair(tmp_path, "int kept;", "int kept;" + "".join(f"int v{n:02};" for n in range(20)))
    assert diff(a, b) == [f"20 variables: only in {b}: v00, v01, v02, ..."]
    assert len(diff("--all", a, b)) == 20
    assert diff("--quiet", a, b) == []


def test_json(tmp_path):
    paths = pair(tmp_path, "struct s { int a, b; } s;", "struct s { int b, a; } s; int more;")
    moved, added = json.loads("".join(diff("--json", *paths)))["changes"]
    assert [moved[key] for key in ("kind", "name", "change")] == ["struct", "s", "moved"]
    assert (moved["part"], moved["from"], moved["to"]) in (
        ("member a", "0", "4"),
        ("member b", "4", "0"),
    )
    assert [added[key] for key in ("kind", "name", "change")] == ["variable", "more", "added"]


def test_trouble_is_status_2(tmp_path):
    a, b = pair(tmp_path, "int a;", "int b;")
    assert "missing" in refusal("diff", a, tmp_path / "missing", status=2)
    assert "holds no BTF" in refusal("diff", "--btf", a, b, status=2)
    assert "two files" in refusal("diff", a, status=2)
    with open("/dev/full", "w") as full:
        dwarf2ctf("diff", a, b, stdout=full, status=2)


def test_an_enum_without_a_name_or_enumerators(tmp_path):
    btf = odd_btf.Builder()
    btf.struct("wide", 64, *((f"m{number}", 1, 32 * number) for number in range(16)))
    btf.add("", odd_btf.ENUM, 0, 4)
    path = btf.write(tmp_path / "empty.btf")
    assert same(path, path)


@pytest.mark.parametrize("names", ["a,c", "a,,c,", "struct a,c"])
@pytest.mark.parametrize("of_directories", [False, True])
def test_names_as_people_type_them(tmp_path, names, of_directories):
    paths = []
    for type in ("int", "unsigned"):
        (tmp_path / type).mkdir()
        source = "".join(f"struct {name} {{ {type} x; }} {name}_;" for name in "abc")
        path = compile_c(tmp_path / type / "unit.o", source)
        paths.append(path.parent if of_directories else path)
    assert [line.split(": ")[-2] for line in diff(*paths, *names.split())] == [
        "struct a", "struct c"]


@pytest.mark.parametrize("format", harness.FORMATS)
def test_directories_read_each_parent_once(tmp_path, format):
    parents, directories = [], []
    for type in ("int", "unsigned"):
        shared = f"struct s {{ {type} x; }};"
        directories.append(tmp_path / type)
        directories[-1].mkdir()
        parents.append(compile_c(tmp_path / f"{type}.o", shared + "struct s s;"))
        children = [compile_c(directories[-1] / f"{name}.o", f"{shared} struct s {name};")
                    for name in "abc"]
        dwarf2ctf(parents[-1])
        dwarf2ctf("--parent", parents[-1], *children)
    arguments = f"--{format}", "--parent", parents[0], "--parent", parents[1], *directories
    assert diff(*arguments) == [
        f"{name}.o: struct s: member x changed type from int to unsigned int" for name in "abc"]
    assert harness.times_opened(parents, "diff", *arguments, status=1) == [1, 1]
