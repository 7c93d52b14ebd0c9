"""The show command, whose figures must be pahole's."""

import re
from xml.etree import ElementTree

import pytest

from harness import CLANG, TESTDATA, compile_c, dwarf2ctf, refusal, run, screen_of

SOURCE = """
enum mood { CALM, CROSS = -2 };
struct inner { int first; char last; };
typedef struct { long count; } counter;
struct outer {
    char c;
    int a : 3;
    unsigned b : 7;
    long l;
    union { int x; char y[70]; };
    struct inner inner;
    short z : 2;
    char q;
    counter counter;
    enum mood mood;
    char t;
} outer;
struct tight { char bytes[200]; } tight;
struct never *never;
int (*handler[2])(int, ...);
const char *const *const (*matrix)[2][3];
void (*(*hook)(void (*)(int)))(long);
char *restrict volatile cursor;
int (*old_style)();
static int twice(int n) { return 2 * n; }
int add(int a, int b) { return twice(a) + b; }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = compile_c(tmp_path_factory.mktemp("show") / "program.o", SOURCE)
    dwarf2ctf(path)
    return path


def show(*arguments, **options):
    return dwarf2ctf("show", *arguments, **options).stdout


def figures(text):
    """Each member's name and place, and the remarks on holes, cache lines and sums."""
    found = re.findall(r"(\w*)[\[\]:\d]*; +/\* +(.*?) \*/", text)
    found += re.findall(r"/\* (XXX .* hole|--- cacheline.*---|size.*\d|sum.*\d|padding: \d+)", text)
    return [" ".join(str(figure).split()) for figure in found]


@pytest.mark.parametrize("source", ["dwarf", "ctf", "btf"])
def test_the_figures_are_paholes(program, source):
    expected = figures(run("pahole", "-F", "dwarf", "-C", "outer", program).stdout)
    assert len(expected) > 20
    assert figures(show(f"--{source}", program, "struct outer")) == expected


@pytest.mark.parametrize(
    "name, declaration",
    [
        ("handler", "int (*handler[2])(int, ...);"),
        ("matrix", "const char *const *const (*matrix)[2][3];"),
        ("hook", "void (*(*hook)(void (*)(int)))(long int);"),
        ("cursor", "char *volatile restrict cursor;"),
        ("old_style", "int (*old_style)();"),
        ("add", "int add(int a, int b);"),
        ("twice", "static int twice(int n);"),
        ("struct never", "struct never;"),
    ],
)
def test_declarations_are_c(program, name, declaration):
    assert show(program, name).split(" /*")[0].strip() == declaration


def test_expand_opens_embedded_types_at_their_offsets(program):
    assert "last;" not in show(program, "struct outer")
    text = show("--expand", program, "struct outer")
    assert re.search(r"char +last; +/\* +92 +1 \*/", text)
    assert "/* typedef counter */ struct {" in text
    assert re.search(r"last; +/\* +0x5c +0x1 \*/", show("-E", "--hex", program, "struct outer"))


def test_names_choose_what_is_shown(program):
    def heads(*names):
        return sorted(re.findall(r"^\w[\w ]*(?= \{)", show(program, *names), re.M))

    assert heads() == ["struct inner", "struct outer", "struct tight", "typedef struct"]
    assert heads("struct *er", "inner") == ["struct inner", "struct outer"]
    assert heads("CROSS") == ["enum mood"]
    assert "CROSS = -2," in show(program, "mood")
    assert "did you mean 'counter'?" in refusal("show", program, "conuter")
    assert "no union matches 'o*'" in refusal("show", program, "union o*")


def test_sizes_are_listed_by_size_or_waste(program):
    def rows(option):
        return [line.split() for line in show(option, program).splitlines()[1:]]

    assert [(row[0], row[-1]) for row in rows("--sizes")] == [
        ("200", "tight"), ("120", "outer"), ("8", "counter"), ("8", "inner"),
    ]
    assert [row[-1] for row in rows("--sizes=waste")][:2] == ["outer", "inner"]
    assert rows("--sizes=waste")[1] == ["8", "3", "0", "3", "2", "struct", "inner"]


def test_the_cache_line_can_be_chosen(program):
    assert "cachelines: 7," in show("--cache-line", "32", program, "struct tight")


def test_the_picture_has_a_box_for_each_member_and_hole(program):
    picture = ElementTree.fromstring(show("--svg", program, "inner"))
    boxes = [(box.get("width"), box[0].text) for box in picture if len(box) and box.get("class")]
    assert boxes == [
        ("352", "int first (offset 0)"),
        ("88", "char last (offset 4)"),
        ("264", "3-byte padding (offset 5)"),
    ]
    assert "struct or union" in refusal("show", "--svg", program, "add")


def test_tags_are_shown(tmp_path):
    path = compile_c(tmp_path / "kinds.o", TESTDATA / "inspect" / "kinds.c", cc=CLANG)
    text = show(path, "struct record", "call")
    assert '__attribute__((btf_type_tag("user"))) *pointer;' in text
    assert 'flag:3 __attribute__((btf_decl_tag("member")));' in text
    assert '} __attribute__((btf_decl_tag("record")));' in text
    assert '/* number: __attribute__((btf_decl_tag("parameter"))) */' in text


@pytest.mark.parametrize("no_color, coloured", [("", True), ("1", False)])
def test_colour_is_for_terminals(program, no_color, coloured):
    assert "\033" not in show(program, "inner")
    env = {"TERM": "xterm", "NO_COLOR": no_color}
    text = screen_of(lambda tty: show(program, "inner", stdout=tty, env=env))
    assert (b"\033[" in text) == coloured
