"""C headers in the place of bpftool's vmlinux.h, and headers that are enough to call a function."""

import difflib
import itertools
import re

import pytest

import harness
import odd_btf
from harness import CLANG, GCC, compile_c, dwarf2ctf, run

BPF = ("-c", "-O2", "-target", "bpf", "-D__TARGET_ARCH_x86")
KERNEL = """
typedef unsigned char __u8; typedef unsigned short __u16, __be16;
typedef unsigned __u32, __be32, __wsum; typedef unsigned long long __u64;
typedef short __s16; typedef int __s32; typedef long long __s64;
struct task_struct { int pid; } init_task;
struct pt_regs { unsigned long bp, ax, cx, dx, si, di, r8, r9, r10, ip, sp; } regs;
"""
KFUNCS = KERNEL + """
#define KFUNC __attribute__((btf_decl_tag("bpf_kfunc")))
KFUNC void task_put(struct task_struct *task) {}
KFUNC struct task_struct *task_get(int pid__k) { return 0; }
KFUNC __attribute__((btf_decl_tag("bpf_fastcall"))) int cpu(void) { return 0; }
int ordinary(__attribute__((btf_decl_tag("bpf_kfunc"))) int tagged) { return 0; }
"""


def build(directory, text, name="input.o", cc=GCC):
    flags = ("-c", "-std=gnu11", "-fno-eliminate-unused-debug-types")
    path = compile_c(directory / name, text, cc=cc, flags=flags)
    dwarf2ctf(path)
    return path


def header(path, *arguments):
    """Also leaves it as types.h, for use()."""
    text = dwarf2ctf("dump", "-f", "c", path, *arguments).stdout
    path.with_name("types.h").write_text(text)
    return text


def use(directory, text, cc=CLANG, flags=("-c",)):
    flags = (*flags, "-Wall", "-Wundef", "-Werror")
    return compile_c(directory / "use.o", '#include "types.h"\n' + text, cc=cc, flags=flags)


def test_kfuncs_are_weak_kernel_symbols(tmp_path):
    path = build(tmp_path, KFUNCS, cc=CLANG)
    assert re.findall("^extern.*", header(path), re.M) == [
        "extern __bpf_fastcall int cpu(void) __weak __ksym;",
        "extern struct task_struct *task_get(int pid__k) __weak __ksym;",
        "extern void task_put(struct task_struct *task) __weak __ksym;",
    ]
    program = use(tmp_path, "#include <bpf/bpf_helpers.h>\n"
                  "void run(void) { task_put(task_get(cpu())); }", flags=BPF)
    assert re.findall(r" w (\w+)", run("nm", program).stdout) == ["cpu", "task_get", "task_put"]
    assert "'.ksyms' size=0 vlen=3" in run("bpftool", "btf", "dump", "file", program).stdout
    use(tmp_path, "", cc=GCC)
    use(tmp_path, "int task_get;", flags=(*BPF, "-DBPF_NO_KFUNC_PROTOTYPES"))
    assert re.findall("^extern.*", header(path, "task_put", "ordinary"), re.M) == [
        "extern int ordinary(int);",
        "extern void task_put(struct task_struct *task) __weak __ksym;",
    ]


@pytest.mark.parametrize("names", [(), ("pt_regs", "__u*", "__s*", "__be*", "__wsum")])
def test_libbpf_knows_a_kernels_header_whatever_the_file_is_called(tmp_path, names):
    bare = tmp_path / "5.4.0-42-generic.btf"
    dwarf2ctf("--btf-file", bare, build(tmp_path, KERNEL))
    header(bare, *names)
    use(tmp_path, "#include <bpf/bpf_helpers.h>\n#include <bpf/bpf_tracing.h>\n"
        "int BPF_KPROBE(probe, int first) { return first; }", flags=BPF)


def test_a_module_has_the_kernels_guard_and_a_program_its_own(tmp_path):
    module = 'int module __attribute__((section(".gnu.linkonce.this_module")));'
    assert header(build(tmp_path, module, "tun.ko")).startswith("#ifndef __VMLINUX_H__\n")
    text = header(build(tmp_path, "struct task_struct { int turn; } task;", "sched.o"))
    assert text.startswith("#ifndef __SCHED_H__\n")
    assert "VMLINUX" not in text and "__weak" not in text


@pytest.mark.parametrize("cc, standard", [(CLANG, "gnu17"), (CLANG, "gnu23"), (GCC, "gnu2x")])
def test_names_that_c23_took_compile_in_any_c(tmp_path, cc, standard):
    header(build(tmp_path, """
        typedef int bool;
        enum { false, true };
        struct nullptr { bool constexpr, held; char alignas, thread_local, static_assert; };
        typedef struct nullptr lock;"""))
    use(tmp_path, """
        bool is_free(lock *l) { return l->held == false ? true : false; }
        _Static_assert(sizeof(lock) == 12 && __builtin_offsetof(lock, held) == 4, "");
        """, cc=cc, flags=("-c", f"-std={standard}"))


UNITS = [
    "struct key { int a; }; struct slot { struct key **key; } first; enum { ERR = 1 } e1;"
    "struct { long x; } *p1; typedef int word; word w1;",
    "struct key { int b; }; struct slot { struct key **key; } second; enum { OK, ERR } e2;"
    "struct { long y; } *p2; typedef long word; word w2;",
    "struct key { long large; } third; struct slot; struct user { struct slot *slot; } user;",
]


def linked(directory, objects):
    run("ld", "-r", *objects, "-o", directory / "linked.o")
    dwarf2ctf(directory / "linked.o")
    return directory / "linked.o"


def test_the_order_of_linking_does_not_show(tmp_path):
    objects = [compile_c(tmp_path / f"{n}.o", unit) for n, unit in enumerate(UNITS)]
    seen = set()
    for order in itertools.permutations(objects):
        path = linked(tmp_path, order)
        seen |= {(source, header(path, source)) for source in ("--dwarf", "--btf")}
    assert len(seen) == 2
    use(tmp_path, "long get(struct key *key) { return key->large; }")


def test_a_new_type_changes_only_its_own_lines(tmp_path):
    old = "".join(f"struct {name} {{ struct {{ int {name}; }} *p; }};" for name in "adcb")
    before = header(build(tmp_path, old))
    after = header(build(tmp_path, "struct bb { struct { int bb; } *p; };" + old))
    changes = [line for line in difflib.ndiff(before.splitlines(), after.splitlines())
               if line[0] in "+-"]
    assert all(line[0] == "+" for line in changes) and len(changes) == 8


def test_a_child_leaves_its_parents_names_alone(tmp_path):
    parent = build(tmp_path, "struct key { char small; } k; enum { ERR = 1 } e;", "parent.o")
    child = compile_c(tmp_path / "child.o", "struct key { long large; } k; enum { A, B, ERR } e;")
    dwarf2ctf("--parent", parent, child)
    header(child, "--parent", parent)
    use(tmp_path, '_Static_assert(sizeof(struct key) == 1 && ERR == 1 && ERR___2 == 2, "");')


LIBRARY = """
typedef float quad __attribute__((vector_size(16)));
typedef quad lanes;
struct point { int x, y; };
union sum { long whole; char bytes[24]; };
struct span { short from, to; };
struct unused { int x; };
static lanes add(quad a, lanes b) { return a + b; }
static int __attribute__((vector_size(16))) twice(int __attribute__((vector_size(16))) v)
{ return v + v; }
static int width(struct span s) { return s.to - s.from; }
struct table {
    char tag; quad scale; float plain[4];
    lanes (*add)(quad, lanes); __typeof__(twice) *twice; int (*width)(struct span);
} table = { 1, { 1, 2, 3, 4 }, { 0 }, add, twice, width };
union sum total(struct point p, struct unused *u) { return (union sum){ p.x + p.y }; }
quad splat(float x) { return (quad){ x, x, x, x }; }
"""
CALLER = """
int main(void)
{
    int __attribute__((vector_size(16))) numbers = { 5, 6, 7, 8 };
    float *plain = table.plain;

    return !(total((struct point){ 3, 4 }, 0).whole == 7 && table.twice(numbers)[3] == 16 &&
             table.add(table.scale, splat(10))[2] == 13 && table.width((struct span){ 2, 9 }) == 7
             && plain[0] == 0);
}
"""


@pytest.mark.parametrize("cc, source", [(GCC, "--dwarf"), (CLANG, "--btf"), (GCC, "--ctf")])
def test_a_header_is_enough_to_pass_vectors_and_structs(tmp_path, cc, source):
    library = build(tmp_path, LIBRARY, cc=cc)
    assert "struct unused {" not in header(library, source, "table", "total", "splat")
    run(use(tmp_path, CALLER, cc=cc, flags=(library,)))


def test_a_tag_stays_one_string(tmp_path):
    tags = {r"read\tonly\n": "read\tonly\n", r"\"\\?\?/é": '"\\??/é', "\033[2J": r"\033[2J"}
    members = "".join(f'int __attribute__((btf_type_tag("{tag}"))) *p{n};'
                      for n, tag in enumerate(tags))
    assert "\033" not in header(build(tmp_path, f"struct s {{ {members} }} s;", cc=CLANG))
    compiled = use(tmp_path, "struct s s;", flags=(*BPF, "-std=c17"))
    strings = harness.section(compiled, ".BTF").split(b"\0")
    assert {text.encode() for text in tags.values()} <= set(strings)


def test_an_attribute_cannot_add_declarations(tmp_path):
    btf = odd_btf.Builder()
    attribute = 1 << 7 | 18  # a TYPE_TAG with kind_flag
    tags = [btf.add(text, attribute, 0, 1) for text in ("address_space(1)", "unused)) x; int ((y")]
    btf.struct("s", 16, *((f"p{n}", btf.add("", odd_btf.PTR, 0, tag), 64 * n)
                          for n, tag in enumerate(tags)))
    assert "__attribute__((address_space(1)))" in header(btf.write(tmp_path / "odd.btf"))
    use(tmp_path, '_Static_assert(__builtin_offsetof(struct s, p1) == 8, "");', flags=BPF)
