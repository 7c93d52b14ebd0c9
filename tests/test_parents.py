"""Children of a stored container: --parent."""

import shutil

import pytest

import harness
from harness import CLANG, FORMATS, SECTIONS, assert_refused, compile_c, dwarf2ctf, section

SHARED = """
typedef unsigned long word;
enum state { IDLE, BUSY = -1 };
struct task { word map[2][3]; unsigned flags : 3; enum state state; struct task *next; };
"""
KERNEL = SHARED + """
struct secret { int key; } secret;
struct config { int level; } config;
struct task first;
int schedule(struct task *task) { return task->flags; }
"""
DRIVER = SHARED + """
struct config { char name[8]; };
struct driver { struct task task; struct secret *secret; struct config config; } driver;
int probe(struct driver *driver, word id) { return id; }
"""
OWN_FACTS = {"struct driver size 80", "struct config size 8"}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    directory = tmp_path_factory.mktemp("parents")
    compile_c(directory / "kernel", KERNEL)
    compile_c(directory / "driver.o", DRIVER)
    compile_c(directory / "driver.ko", DRIVER + harness.MODULE_MARK)
    return directory


@pytest.fixture
def kernel(sources, tmp_path):
    return shutil.copy(sources / "kernel", tmp_path / "kernel")


@pytest.fixture
def driver(sources, tmp_path):
    return shutil.copy(sources / "driver.o", tmp_path / "driver.o")


def check_child(child, format, parent):
    harness.stats(child, format, parent)
    own = harness.facts(child, format, parent, own=True, only="struct,enum,typedef,forward")
    assert own == OWN_FACTS
    harness.check(child, format, parent=parent, expect="""
        member driver.secret at 512 type ptr struct secret
        func probe type fn(ptr struct driver, word) -> int
        var driver type struct driver""")
    if format == "btf":
        harness.run("bpftool", "-B", parent, "btf", "dump", "file", child)


@pytest.mark.threads
@pytest.mark.collisions
@pytest.mark.parametrize("version", [2, 3])
def test_child_of_our_parent(kernel, driver, version):
    dwarf2ctf("--label=release", f"--ctf-version={version}", kernel)
    before = kernel.read_bytes()
    dwarf2ctf("-j2", "--parent", kernel, driver)
    for format in FORMATS:
        check_child(driver, format, kernel)
    assert harness.facts(driver, "ctf", kernel, only="header") == {
        f"header version {version}",
        "header parent kernel",
        "header parlabel release",
        "header label release",
    }
    assert kernel.read_bytes() == before


def test_child_with_its_own_label(kernel, driver):
    dwarf2ctf("--label=release", kernel)
    dwarf2ctf("--label=patch", "--parent", kernel, driver)
    harness.check(driver, "ctf", "header label patch\nheader parlabel release", kernel)


@pytest.mark.parametrize("format", FORMATS)
def test_bare_parent(kernel, driver, format, tmp_path):
    bare = tmp_path / "bare"
    dwarf2ctf(f"--{format}-file", bare, kernel)
    assert_refused(driver, f"give --{format} to write only", "--parent", bare)
    dwarf2ctf(f"--{format}", "--parent", bare, driver)
    check_child(driver, format, bare)


@pytest.mark.parametrize("name", ["driver.o", "driver.ko"])
@pytest.mark.parametrize("writer", ["pahole", "--flatten-arrays", "--no-flatten-arrays"])
def test_child_treats_arrays_as_its_parent_does(sources, kernel, name, writer, tmp_path):
    child, parent = shutil.copy(sources / name, tmp_path / name), tmp_path / "parent"
    if writer == "pahole":
        harness.run("pahole", f"--btf_encode_detached={parent}", kernel)
    else:
        dwarf2ctf(writer, "--btf-file", parent, kernel)
    dwarf2ctf("--btf", "--parent", parent, child)
    check_child(child, "btf", parent)


def test_child_keeps_its_dimensions_where_the_parent_has_none(driver, tmp_path):
    parent = compile_c(tmp_path / "parent", "long counter;")
    dwarf2ctf(parent)
    dwarf2ctf("--parent", parent, driver)
    harness.check(driver, "btf", "member task.map at 0 type [2] [3] word", parent)


def test_child_with_no_type_of_its_own(kernel, tmp_path):
    child = compile_c(tmp_path / "child.o", SHARED + "struct task task;")
    dwarf2ctf(kernel)
    dwarf2ctf("--vars=none", "--parent", kernel, child)
    for format in FORMATS:
        assert not harness.stats(child, format, kernel)
    harness.check(child, "ctf", "var task type struct task", kernel)


def test_distilled_base_comes_and_goes(kernel, driver):
    dwarf2ctf(kernel)
    dwarf2ctf("--btf", "--distill-base", "--parent", kernel, driver)
    harness.check(driver, "btf", "struct task size 64\nabsent member task.\nstruct driver size 80")
    dwarf2ctf("--btf", "--parent", kernel, driver)
    assert section(driver, ".BTF.base") is None
    check_child(driver, "btf", kernel)


@pytest.mark.parametrize("format", FORMATS)
def test_parent_without_the_container(kernel, driver, format, tmp_path):
    cause = f"parent {kernel} holds no {format.upper()}; convert it first"
    assert_refused(driver, cause, f"--{format}", "--parent", kernel)
    assert_refused(driver, "absent: cannot open", f"--{format}", "--parent", tmp_path / "absent")
    assert_refused(driver, "not an ELF file, nor CTF or BTF", "--parent", __file__)


@pytest.mark.parametrize("format", FORMATS)
def test_damaged_parent(kernel, driver, format, tmp_path):
    bare = tmp_path / "bare"
    bare.write_bytes(dwarf2ctf(f"--{format}-file=-", kernel, text=False).stdout[:-9])
    assert_refused(driver, f"parent {bare}: ", f"--{format}", "--parent", bare)


@pytest.mark.threads
@pytest.mark.parametrize("threads", ["-j1", "-j2"])
def test_damage_that_shows_beside_the_scan(kernel, driver, threads, tmp_path):
    bare, before = tmp_path / "bare", driver.read_bytes()
    btf = bytearray(dwarf2ctf("--btf-file=-", kernel, text=False).stdout)
    btf[24 + 7] = 99  # the first record's kind
    bare.write_bytes(btf)
    result = dwarf2ctf(threads, "--btf", "--parent", bare, driver, status=1)
    assert result.stderr == f"dwarf2ctf: parent {bare}: BTF type 1 is of the unknown kind 99\n"
    assert driver.read_bytes() == before


@pytest.mark.parametrize("options", ["--ctf", "--btf", "--btf --distill-base"])
def test_parent_that_is_a_child(kernel, driver, options, tmp_path):
    child = tmp_path / "child"
    dwarf2ctf(kernel)
    dwarf2ctf(*options.split(), "--parent", kernel, "-o", child, driver)
    assert_refused(driver, "is itself a child", *options.split(), "--parent", child)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("target, cause", [("s390x", "byte order"), ("i386", "word size")])
def test_parent_for_another_machine(driver, format, target, cause, tmp_path):
    flags = ("-c", f"--target={target}-linux-gnu")
    parent, bare = compile_c(tmp_path / "parent", KERNEL, cc=CLANG, flags=flags), tmp_path / "bare"
    dwarf2ctf(parent)
    bare.write_bytes(section(parent, SECTIONS[format]))
    for path in (parent, bare):
        assert_refused(driver, f"has another {cause}", f"--{format}", "--parent", path)


def test_child_that_does_not_fit_its_parents_version(kernel, driver, tmp_path):
    dwarf2ctf(kernel)
    large = harness.build_case("format-limits", tmp_path)
    line = assert_refused(large, "does not fit CTF version 2", "--parent", kernel)
    assert "write the parent as version 3" in line
    assert_refused(driver, "version 2, so its child cannot", "--ctf-version=3", "--parent", kernel)


def test_the_parent_is_never_overwritten(kernel, driver):
    dwarf2ctf(kernel)
    before = kernel.read_bytes()
    assert_refused(kernel, "its own parent", "--parent", kernel)
    assert_refused(driver, "its own parent", "--parent", kernel, "-o", kernel)
    assert_refused(driver, "is an input", "--parent", kernel, "--btf-file", kernel)
    assert kernel.read_bytes() == before


@pytest.mark.parametrize("options", [(), ("--distill-base",)])
def test_a_child_is_the_same_alone_and_among_others(kernel, driver, tmp_path, options):
    """For one file, only the part of a BTF parent that it could share is read."""
    others = [shutil.copy(driver, tmp_path / name) for name in ("first.o", "second.o")]
    dwarf2ctf(kernel)
    dwarf2ctf(*options, "--parent", kernel, driver)
    dwarf2ctf(*options, "--parent", kernel, *others)
    assert {path.read_bytes() for path in others} == {driver.read_bytes()}


def test_a_forward_is_not_bound_to_one_of_two_namesakes(tmp_path):
    """They differ only in types whose names the child lacks."""
    kernel, driver = tmp_path / "kernel", tmp_path / "driver.o"
    units = [compile_c(tmp_path / f"{name}.o", f"struct slot {{ struct {name} *next; }} {name};")
             for name in ("left", "right")]
    harness.run("ld", "-r", "-o", kernel, *units)
    compile_c(driver, "struct slot *next;")
    dwarf2ctf("--btf", kernel)
    dwarf2ctf("--btf", "--parent", kernel, driver)
    assert harness.facts(driver, "btf", kernel, own=True, only="forward") == {"forward struct slot"}


COMPOSITES = """
struct hidden;
enum { NAMELESS };
typedef struct { int low, high; } pair;
struct ops {
    int (*open)(struct hidden *, const char *const *, ...);
    void (*(*lookup)(pair, struct ops **))(volatile int *restrict);
    long *****deep[3], map[2][5];
    union { struct { char tag; }; __typeof__(NAMELESS) kind; } u[4];
} ops;
int (*hook)(struct ops *, pair (*)[7]);
int call(struct ops *ops, int (*with)(void)) { return with(); }
"""


@pytest.mark.collisions
@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "s390x-linux-gnu"])
def test_an_excerpt_has_every_nameless_type_that_is_shared(target, tmp_path):
    flags = ("-c", f"--target={target}")
    kernel = compile_c(tmp_path / "kernel", COMPOSITES + "struct hidden { int key; } hidden;",
                       cc=CLANG, flags=flags)
    driver = compile_c(tmp_path / "driver.o", COMPOSITES, cc=CLANG, flags=flags)
    dwarf2ctf("--btf", kernel)
    dwarf2ctf("--btf", "--parent", kernel, driver)
    records = harness.run("bpftool", "-B", kernel, "btf", "dump", "file", driver).stdout
    kinds = {line.split()[1] for line in records.splitlines() if line[0] == "["}
    assert kinds == {"VAR", "DATASEC"}
