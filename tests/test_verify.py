"""The verify command passes all that we write, and fails with the cause on what is wrong."""

import shutil
import struct

import pytest

import harness
import odd_btf
from harness import CLANG, FORMATS, SECTIONS, TESTDATA, compile_c, dwarf2ctf, refusal, run, section

SHARED = """
enum wide { WIDE = 1LL << 40 };
struct task { int id; short grid[2][3]; unsigned flags : 3; double load; enum wide wide; };
"""
KERNEL = SHARED + """
struct task first;
static int hidden(void) { return 1; }
int schedule(struct task *task) { return hidden(); }
"""
DRIVER = SHARED + """
struct driver { struct task task; long cookie; char table[2][2]; } driver;
static int hidden(void) { return 2; }
int probe(struct driver *driver) { return hidden(); }
"""
TAGGED = """
#define TAG(kind, text) __attribute__((btf_##kind##_tag(text)))
struct tagged { const int TAG(type, "user") *p TAG(decl, "note"); _Complex float z; } tagged;
long per_cpu __attribute__((section(".data..percpu")));
__thread int local;
int main(void) { static int calls; return calls++; }
"""
STATIC = "__attribute__((used)) static int twin(void) { return 0; }"
SIZELESS = "int counted; char mark[0];"
PER_CPU = 'long per_cpu __attribute__((section(".data..percpu")));'
KFUNCS = TESTDATA / "kernel" / "features.c"


def verify(*arguments):
    """Insist on a pass without warnings, and return the verdicts."""
    result = dwarf2ctf("verify", *arguments)
    assert not result.stderr
    return result.stdout


def faults(*arguments):
    return dwarf2ctf("verify", *arguments, status=1).stderr


def replace_section(path, name, contents):
    path.with_suffix(".section").write_bytes(contents)
    run("objcopy", "--update-section", f"{name}={path.with_suffix('.section')}", path)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    directory = tmp_path_factory.mktemp("verify")
    compile_c(directory / "program", KERNEL, TAGGED, cc=CLANG, flags=("-rdynamic",))
    compile_c(directory / "driver.o", DRIVER)
    dwarf2ctf(compile_c(directory / "kernel", KERNEL))
    return directory


@pytest.fixture
def program(built, tmp_path):
    return shutil.copy(built / "program", tmp_path / "program")


@pytest.fixture
def driver(built, tmp_path):
    return shutil.copy(built / "driver.o", tmp_path / "driver.o")


@pytest.mark.parametrize("bare", [False, True], ids=["object", "bare"])
def test_each_file_is_opened_once(built, driver, tmp_path, bare):
    parent, formats = built / "kernel", ["--btf"] * bare
    if bare:
        parent = tmp_path / "kernel.btf"
        parent.write_bytes(section(built / "kernel", ".BTF"))
    dwarf2ctf(*formats, "--parent", parent, driver)
    assert harness.times_opened([driver, parent], "verify", "--parent", parent, driver) == [1, 1]


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--vars=percpu --flatten-arrays --dynsym",
        "--vars=none --ctf-version=3 --no-compress",
        "--pointer-tags=self --symbol-rules=kernel",
    ],
)
def test_it_passes_whatever_the_options(program, options):
    dwarf2ctf(*options.split(), program)
    assert verify(program).count("in agreement with the DWARF") == 2


@pytest.mark.parametrize("flags", ["", "--btf_gen_floats", "--btf_features=var"])
def test_it_passes_the_pahole_front_end(program, flags):
    run(harness.program("dwarf2ctf-pahole"), "-J", *flags.split(), program)
    assert "BTF ok" in verify("--dwarf", program)


@pytest.mark.parametrize(
    "case, options",
    [
        ("same-name-structs", ()),
        ("function-clones", ()),
        ("bitfields-big-endian", ()),
        ("enum-extremes", ()),
        ("mixed-languages", ()),
        ("mixed-languages", ("--lang-exclude=c++",)),
    ],
)
def test_it_passes_hard_cases(tmp_path, case, options):
    path = harness.build_case(case, tmp_path)
    dwarf2ctf(*options, path)
    assert dwarf2ctf("verify", "--dwarf", path).stdout.count(" ok: ") == 2


@pytest.mark.parametrize(
    "sources, options",
    [
        ((STATIC, STATIC), ""),
        ((STATIC, STATIC), "--symbol-rules=kernel"),
        ((STATIC + SIZELESS,), ""),
        ((SIZELESS,), "--symbol-rules=kernel"),
        ((SIZELESS + harness.MODULE_MARK,), "--symbol-rules=exact"),
        ((PER_CPU + "char mark[0];",), ""),
        ((PER_CPU + PER_CPU.replace("per_cpu", "none[0]") + "int other;",), "--vars=percpu"),
    ],
)
def test_it_passes_records_that_fit_other_options_too(tmp_path, sources, options):
    path = compile_c(tmp_path / "linked.o", *sources, flags=("-r",))
    dwarf2ctf("--btf", *options.split(), path)
    assert "in agreement" in verify(path)


def test_other_rules_do_not_excuse_a_missing_function(tmp_path):
    old = compile_c(tmp_path / "old.o", "int counted;")
    new = compile_c(tmp_path / "new.o", "int counted; int added(void) { return 0; }")
    dwarf2ctf("--btf", old, new)
    replace_section(new, ".BTF", section(old, ".BTF"))
    assert "function added: only in the DWARF" in faults(new)


@pytest.mark.parametrize("options", [
    "--keep-exported", "--keep=task", "--keep=hidden", "--keep=schedule --vars=none",
    "--keep=tagged --pointer-tags=self", "--keep=per_cpu", "--keep=first --inline-sites",
])
def test_a_pruned_container_passes_as_a_subset(tmp_path, options):
    unreached = "__attribute__((used)) static void *fill(struct own { int a; } *o) { return o; }"
    path = compile_c(tmp_path / "program", KERNEL, TAGGED, unreached, cc=CLANG,
                     flags=("-rdynamic", "-w"))
    dwarf2ctf("--ctf", "--btf", "--gnu-ctf", *options.split(), path)
    assert verify("--subset", path).count("in agreement with the DWARF") == 3
    assert "struct own: only in the DWARF" in faults(path)
    assert "pass --subset" in faults("--ctf", path)


@pytest.mark.parametrize("format", FORMATS)
def test_a_stale_subset_fails(tmp_path, format):
    old = compile_c(tmp_path / "old.o", DRIVER)
    new = compile_c(tmp_path / "new.o", DRIVER.replace("int id;", "unsigned id;"))
    dwarf2ctf("--keep=task", old, new)
    replace_section(new, SECTIONS[format], section(old, SECTIONS[format]))
    assert "struct task: member id changed type" in faults(f"--{format}", "--subset", new)


@pytest.mark.parametrize("options", ["", "--btf-without=type-tag", "--btf-without=decl-tag"])
def test_it_passes_the_attributes_of_kfuncs(tmp_path, options):
    path = compile_c(tmp_path / "kfuncs.o", KFUNCS, cc=CLANG)
    dwarf2ctf("--btf", "--kfunc-attributes", *options.split(), path)
    result = dwarf2ctf("verify", path)
    assert "in agreement" in result.stdout
    assert all("before Linux 6.15" in line for line in result.stderr.splitlines())


@pytest.mark.parametrize("options", ["", "--kfunc-attributes"])
def test_it_passes_a_child_whose_parent_has_the_attributes(tmp_path, options):
    parent = compile_c(tmp_path / "parent.o", KFUNCS, cc=CLANG)
    source = f'#include "{KFUNCS}"\nshort __attribute__((btf_type_tag("own"))) *own;'
    child = compile_c(tmp_path / "child.o", source, cc=CLANG)
    dwarf2ctf("--btf", "--kfunc-attributes", parent)
    dwarf2ctf("--btf", "--parent", parent, *options.split(), child)
    assert "in agreement" in verify("--parent", parent, child)


def test_it_passes_tags_on_pointers_together_with_a_language_left_out(tmp_path):
    other = tmp_path / "other.cc"
    other.write_text("struct other { int member; } other;")
    path = compile_c(tmp_path / "mixed", TAGGED, other, cc=CLANG, flags=())
    dwarf2ctf("--btf", "--pointer-tags=self", "--lang=c", path)
    assert "in agreement" in verify(path)


@pytest.mark.parametrize("options", ["", "--flatten-arrays", "--distill-base"])
def test_it_passes_children(built, driver, options):
    dwarf2ctf("--parent", built / "kernel", *options.split(), driver)
    assert verify("--parent", built / "kernel", driver).count("in agreement") == 2
    if options == "--distill-base":
        assert "in agreement" in verify("--btf", driver)
    assert "name the parent with --parent" in faults(driver)


def test_it_passes_stripped_and_bare_files(program, tmp_path):
    debug, bare = tmp_path / "debug", tmp_path / "bare"
    run("objcopy", "--only-keep-debug", program, debug)
    run("strip", program)
    dwarf2ctf("--debug-file", debug, program)
    assert verify(program).count("no DWARF to compare with") == 2
    assert verify("--debug-file", debug, program).count("in agreement") == 2
    assert "no DWARF" in faults("--dwarf", program)
    for format in FORMATS:
        bare.write_bytes(section(program, SECTIONS[format]))
        assert f"{format.upper()} ok" in verify(bare)


def test_it_passes_what_others_write(driver, tmp_path):
    run("pahole", "-J", driver)
    assert "in agreement" in verify(driver)
    flags = ("-c", "-O2", "-target", "bpf")
    bpf = compile_c(tmp_path / "bpf.o", TESTDATA / "inspect" / "kinds.c", cc=CLANG, flags=flags)
    assert "until libbpf mends it" in dwarf2ctf("verify", bpf).stderr


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("int id;", "int id, added;", "struct task: member added removed"),
        ("struct task *task)", "long number)", "function schedule: changed type"),
        ("int hidden(void) {", "int hidden(void) { struct n { int a; } n = {0};", "struct n: only"),
    ],
)
def test_a_stale_container_fails(built, tmp_path, format, old, new, cause):
    path = compile_c(tmp_path / "newer.o", KERNEL.replace(old, new))
    dwarf2ctf(path)
    replace_section(path, SECTIONS[format], section(built / "kernel", SECTIONS[format]))
    report = faults(f"--{format}", path)
    assert cause in report and "stale" in report


@pytest.mark.parametrize("format", FORMATS)
def test_a_wrong_member_offset_fails(driver, format):
    dwarf2ctf("--no-compress", driver)
    contents = section(driver, SECTIONS[format])
    container = harness.load(driver, format)
    record = next(t for t in container.types.values() if (t.kind, t.name) == ("struct", "driver"))
    _, type, offset, _ = record.items[1]
    layout = "<II" if format == "btf" else "<HH"
    right, wrong = struct.pack(layout, type, offset), struct.pack(layout, type, offset + 8)
    assert contents.count(right) == 1
    replace_section(driver, SECTIONS[format], contents.replace(right, wrong))
    assert "struct driver: member cookie moved from 40 to 41" in faults(f"--{format}", driver)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "source",
    [KERNEL.replace("grid[2][3]", "grid[4][3]"), "struct unrelated { char c; } unrelated;"],
    ids=["similar", "unrelated"],
)
@pytest.mark.parametrize("stripped", [False, True])
def test_a_wrong_parent_fails(built, driver, tmp_path, format, source, stripped):
    other = compile_c(tmp_path / "kernel", source)
    dwarf2ctf(other)
    dwarf2ctf("--parent", built / "kernel", driver)
    if stripped:
        run("strip", "--strip-debug", driver)
    assert "wrong parent" in faults(f"--{format}", "--parent", other, driver)


def test_symbols_changed_by_strip_fail(program):
    dwarf2ctf(program)
    run("strip", program)
    result = dwarf2ctf("verify", program, status=1)
    assert "CTF: " in result.stderr and "as by strip" in result.stderr
    assert "BTF ok" in result.stdout


def test_the_kernels_rules_fail_or_warn(tmp_path):
    btf = odd_btf.Builder()
    btf.struct("late", 2, ("a", 1, 0))
    result = dwarf2ctf("verify", btf.write(tmp_path / "strict"))
    assert "warning: BTF: BPF_BTF_LOAD would refuse [2] STRUCT 'late'" in result.stderr
    btf.struct("a$b", 4, ("a", 1, 0))
    assert "the kernel would refuse [3] STRUCT 'a$b'" in faults(btf.write(tmp_path / "always"))


def test_one_bad_file_does_not_stop_the_rest(built, driver, tmp_path):
    assert "convert it first" in refusal("verify", driver)
    cut = tmp_path / "cut"
    cut.write_bytes(section(built / "kernel", ".BTF")[:-9])
    result = dwarf2ctf("verify", cut, built / "kernel", status=1)
    assert f"{cut}: BTF: " in result.stderr and result.stdout.count(" ok: ") == 2
    assert verify("--quiet", built / "kernel") == ""
