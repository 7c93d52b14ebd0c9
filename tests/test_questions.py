"""The questions that show answers beside layouts, and how it finds what is asked about."""

import json
import re
import shutil

import pytest

from harness import CLANG, GCC, SHARED, compile_c, dwarf2ctf, refusal, run

SOURCE = """\
struct node { struct node *next; } node;
typedef struct node node_t;
enum state { IDLE, BUSY = 5, WORKING = 5, BROKEN = -2 };
enum mode { READ = 1, WRITE = 2, SEEK = 4 } mode;
struct task {
    char tag;
    union { long whole; struct { short low, high; } halves; };
    node_t links[2][3];
    unsigned flag : 3;
    enum state state;
    struct node **back;
    struct node *(*pick)(const struct node *);
    int rest[];
} task;
typedef struct { struct node first; } queue;
queue waiting;
struct node *
pop(queue *from) { return from->first.next; }
void push(node_t *item) {}
int variable;
"""


def show(*arguments, **options):
    return dwarf2ctf("show", *arguments, **options).stdout


def answers(*arguments):
    return json.loads(show("--json", *arguments))["answers"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = compile_c(tmp_path_factory.mktemp("questions") / "program.o", SOURCE)
    dwarf2ctf(path)
    return path


@pytest.mark.parametrize(
    "question, lines",
    [
        ("task.halves.high", ["task.halves.high: short int, offset 10, size 2"]),
        ("task.links[1][2].next", ["task.links[1][2].next: struct node *, offset 56, size 8"]),
        ("task.flag", ["task.flag: unsigned int, offset 64, bit 0, width 3"]),
        ("task+0xa", ["task.whole+0x2: long int, offset 0x8, size 0x8",
                      "task.halves.high: short int, offset 0xa, size 0x2"]),
        ("task+3", ["task: hole, offset 1, size 7"]),
        ("task.links+24", ["task.links[1][0].next: struct node *, offset 40, size 8"]),
        ("task+96", ["task.rest[2]: int, offset 96, size 4"]),
        ("state=5", ["BUSY = 5", "WORKING = 5"]),
        ("state=-2", ["BROKEN = -2"]),
        ("state=0xfffffffe", ["BROKEN = -2"]),
        ("enum mode=5", ["READ = 1", "SEEK = 4"]),
    ],
)
def test_parts(program, question, lines):
    question = question.replace("task", "struct task")
    assert show(program, question).splitlines() == lines
    assert len(answers(program, question)) == len(lines)


@pytest.mark.parametrize(
    "question, cause",
    [
        ("task.halves.hi", "task.halves has no member 'hi'"),
        ("task.back.next", "task.back is a pointer"),
        ("task.links[2]", "has no element '2'"),
        ("node+8", "8 is past the end of node"),
        ("node+x", "no offset"),
        ("state=4", "no enumerator of the value 4"),
        ("tsak+8", "did you mean 'task'?"),
        ("#9999", "no type of the id 9999"),
    ],
)
def test_a_part_that_is_not_there(program, question, cause):
    assert cause in refusal("show", program, "queue", question)


def test_an_offset_names_one_member_where_a_variable_has_its_types_name(program):
    assert show(program, "node+0").splitlines() == ["node.next: struct node *, offset 0, size 8"]


@pytest.mark.parametrize("format", ["btf", "ctf"])
def test_ids_are_the_containers(program, format):
    types = json.loads(dwarf2ctf("dump", f"--{format}", "-f", "json", program).stdout)["types"]
    named = [t for t in types if t["kind"] in ("STRUCT", "TYPEDEF") and t["name"].isidentifier()]
    assert len(named) == 4
    found = answers(f"--{format}", program, *(f"#{t['id']}" for t in named))
    assert [answer["name"] for answer in found] == [t["name"] for t in named]


def test_users(program):
    [answer] = answers("--users", program, "node")
    assert {(u["use"], u["name"], u["member"]) for u in answer["users"]} == {
        ("embeds", "task", "links"), ("embeds", "queue", "first"), ("embeds", "node", None),
        ("embeds", "node_t", None), ("points to", "node", "next"), ("points to", "task", "back"),
        ("takes", "task", "pick"), ("takes", "push", None),
        ("returns", "task", "pick"), ("returns", "pop", None),
    }
    assert "takes      function push: void" in show("--users", program, "node")
    assert "none of these is a type" in refusal("show", "--users", program, "pop")


@pytest.mark.parametrize(
    "cc, flags",
    [(GCC, "-gdwarf-5"), (GCC, "-gdwarf-3"), (GCC, "-gsplit-dwarf"), (GCC, "-gdwarf64"),
     (GCC, "-fdebug-types-section"), (CLANG, "-gdwarf-5"), (CLANG, "-gdwarf-4 -gsplit-dwarf")],
)
def test_source(tmp_path, cc, flags):
    (tmp_path / "include").mkdir()
    header = tmp_path / "include" / "types.h"
    header.write_text(SOURCE)
    first = f'#include "{tmp_path}/include/../include/types.h"\nstruct twin {{ int a; }} one;'
    path = compile_c(tmp_path / "lib.so", first, "\n\nstruct twin { int b; } two;", cc=cc,
                     flags=(*SHARED, *flags.split()))
    assert show("--source", path, "struct task,queue,pop,waiting,state,twin").splitlines() == [
        f"{header}:5: struct task", f"{header}:15: typedef queue", f"{header}:18: function pop",
        f"{header}:16: variable waiting", f"{header}:3: enum state",
        f"{tmp_path}/lib-0.c:2: struct twin", f"{tmp_path}/lib-1.c:3: struct twin",
    ]


def test_source_of_a_container_is_in_the_dwarf_beside_it(program, tmp_path):
    [answer] = answers("--source", "--ctf", program, "push")
    assert answer["places"] == [{"path": str(program.with_name("program-0.c")), "line": 19}]
    dwarf2ctf("--btf-file", tmp_path / "bare", program)
    assert "needs DWARF" in refusal("show", "--source", tmp_path / "bare", "push")


def test_source_of_a_name_that_btf_has_shortened(tmp_path):
    path = compile_c(tmp_path / "long.o", f"\nstruct {'n' * 600} {{ int a; }} v;")
    dwarf2ctf("--btf", path)
    [answer] = answers("--source", "--btf", path, "nnn*")
    assert [place["line"] for place in answer["places"]] == [2]


@pytest.mark.parametrize("command", ["show", "dump"])
def test_names_as_people_type_them(program, command):
    def output(*names):
        return dwarf2ctf(command, program, *names).stdout

    assert output("struct", "node") == output("struct node") != output("node")
    assert output("queue,pop") == output("queue,", "pop") == output("queue", "pop")
    assert output("queue,,pop") == output("queue, ,pop,") == output("queue", "pop")
    assert "variable" in output("variable", "pop")


def test_a_name_is_looked_for_in_each_format(tmp_path):
    source = """void *take_inner(long size) { return (void *)size; }
        extern __typeof(take_inner) take __attribute__((alias("take_inner")));
        struct task { int pid; } init_task;"""
    path = compile_c(tmp_path / "lib.so", source, flags=SHARED)
    dwarf2ctf("--vars=none", path)
    assert re.search(r"from the CTF .*\nvoid \*take\(long", show(path, "take"))
    assert "named 'take'" in refusal("show", "--btf", path, "take")
    run("objcopy", "-R", ".SUNW_ctf", path)
    found = answers(path, "task", "init_task")
    assert [(a["name"], a["format"]) for a in found] == [("task", "BTF"), ("init_task", "DWARF")]


def test_the_running_kernel_and_then_its_modules(program, tmp_path):
    directory = tmp_path / "sys/kernel/btf"
    directory.mkdir(parents=True)
    dwarf2ctf("--btf-file", directory / "vmlinux", program)
    for name, member in ("first", "int a"), ("second", "long b"):
        module = compile_c(tmp_path / f"{name}.o", f"struct own {{ {member}; }} {name}_data;")
        dwarf2ctf("--parent", directory / "vmlinux", "--btf-file", directory / name, module)
    found = answers("--root", tmp_path, "own+0", "queue")
    assert [(a["file"], a.get("path")) for a in found] == [
        (f"{directory}/vmlinux", None), (f"{directory}/first", "own.a"),
        (f"{directory}/second", "own.b"),
    ]
    assert f"/* from the BTF of {directory}/first */" in show("--root", tmp_path, "first_data")
    result = dwarf2ctf("show", "--root", tmp_path, "queue", "qeue", status=1)
    assert not result.stdout and re.search("No such file.*did you mean 'queue'", result.stderr)
    assert "swapped" in refusal("show", "--parent", module, directory / "vmlinux", "own")


@pytest.mark.parametrize("converted", [False, True])
def test_archives(tmp_path, converted):
    archive = tmp_path / "lib.a"
    one = compile_c(tmp_path / "one.o", "struct one { int id; } a;")
    two = compile_c(tmp_path / "two.o", "struct two { char tag; long stamp; } b;")
    bare = compile_c(tmp_path / "bare.o", "int c;", flags=("-c", "-g0"))
    run("ar", "rcs", archive, one, bare, two)
    if converted:
        dwarf2ctf(archive)
        verdicts = dwarf2ctf("verify", archive).stdout
        assert re.findall(r"\((\w+)\.o\): (\w+) ok", verdicts) == [
            ("one", "CTF"), ("one", "BTF"), ("two", "CTF"), ("two", "BTF")]
    else:
        assert "lib.a(two.o): holds no" in dwarf2ctf("verify", archive, status=1).stderr
    found = answers(archive, "two", "one")
    assert [(a["archive_member"], a["size"]) for a in found] == [("one.o", 4), ("two.o", 16)]
    assert "lib.a(two.o) */\nstruct two {" in show(archive)
    assert "'three'" in refusal("show", archive, "one", "three")
    for format in ["--ctf", "--btf"] if converted else ["--dwarf"]:
        members = json.loads(dwarf2ctf("dump", format, "-f", "json", archive).stdout)["members"]
        assert [member["member"] for member in members] == ["one.o", "two.o"]
        text = dwarf2ctf("dump", format, archive, "struct", "two").stdout
        assert text.startswith("two.o:\n") and "stamp" in text
    assert "'three'" in refusal("dump", archive, "three")
    assert "merge" in refusal("dump", "-f", "c", archive)


CLASSES = """
struct Core { long refs, flags; };
struct Leaf : virtual Core { long value; };
struct Twig : Leaf { long more; } twig;
struct Sink { virtual void flush() {} };
struct FileSink : virtual Sink { long written; } sink;
struct Small { int refs; };
struct Tight : virtual Small { int value; } tight;
namespace space { struct Loose { virtual void f() {} char tag; long value; int last; } loose; }
static_assert(sizeof(Twig) == 40 && sizeof(FileSink) == 16 && sizeof(Tight) == 16, "");
"""


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_virtual_bases_are_no_waste(tmp_path, cc):
    def waste(*arguments):
        return {row["name"][-5:]: row["waste"] for row in answers("--sizes", *arguments)
                if row["waste"]}

    (tmp_path / "classes.cc").write_text(CLASSES)
    path = compile_c(tmp_path / "classes.o", tmp_path / "classes.cc", cc=cc)
    dwarf2ctf(path)
    for format in "--dwarf", "--btf", "--ctf":
        assert waste(format, path) == {"Loose": 11}
    assert not re.search("hole|padding", show(path, "Leaf,Twig,FileSink"))
    assert show("--source", path, "space__Loose").endswith("classes.cc:9: struct space__Loose\n")
    assert show(path, "Twig.value") == "Twig.value: long int, offset 8, size 8\n".replace(
        "long int", "long" if cc == CLANG else "long int")
    # Without DWARF, a base that is smaller than a word looks like padding.
    run("strip", "-g", path)
    assert waste(path) == {"Loose": 11, "Tight": 4}


@pytest.mark.parametrize(
    "line, advice",
    [
        ("-C task FILE", "dwarf2ctf show FILE NAME"),
        ("show --btf_base FILE FILE", "--parent"),
        ("dump FILE format c", "dump --format c FILE"),
        ("btf dump file bare", "dwarf2ctf dump"),
        ("shwo", "the command 'show'"),
        ("bare task", "dwarf2ctf show bare task"),
    ],
)
def test_habits_get_a_way_forward(program, tmp_path, line, advice):
    shutil.copy(program, tmp_path / "FILE")
    dwarf2ctf("--btf-file", tmp_path / "bare", program)
    result = dwarf2ctf(*line.split(), status=None, cwd=tmp_path)
    assert result.returncode and advice in result.stderr


def test_the_pahole_front_end_spells_the_show_command():
    line = refusal("-C", "a,b", "--btf_base", "base", "it's", name="dwarf2ctf-pahole", status=64)
    assert line.endswith("dwarf2ctf show --parent base 'it'\\''s' a,b")
