"""The hooks for debhelper and RPM, as installed: in real package builds, and on build roots."""

import os
import re
import shutil
import stat

import pytest

import harness
import libctf
from harness import dwarf2ctf, run
from objects import assert_runs, assert_typed, elf_of, make_program, sections_of

SOURCES = harness.TESTDATA / "packaging"
LIBRARY, PROGRAM = "usr/lib/greet/libgreet.so", "usr/bin/hello"
LIBRARY_FACTS = """
    func greet type fn(ptr const struct greeting, long int) -> int
    var greetings_sent type int
    member greeting.reply at 128 type ptr struct greeting
"""
BUILD_ID = "ab0123456789abcdef0123456789abcdef012345"
BY_BUILD_ID = f"usr/lib/debug/.build-id/{BUILD_ID[:2]}/{BUILD_ID[2:]}.debug"
SHT_NOBITS, SHF_ALLOC = 8, 2
MARKS_AND_PADDING = 2 * 32 + 48


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return harness.install(tmp_path_factory.mktemp("stage"))


@pytest.fixture
def env(prefix):
    return {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "PERL5LIB": prefix / "share/perl5"}


def build_deb(directory, env, build_options="", hook_options=""):
    """Build and unpack the package; return its tree and the build's output."""
    source = shutil.copytree(SOURCES, directory / "greet")
    env = {**env, "DEB_BUILD_OPTIONS": build_options, "HOOK_OPTIONS": hook_options}
    log = run("dpkg-buildpackage", "--build=binary", "--no-sign", "--no-check-builddeps",
              "--no-pre-clean", cwd=source, env=env).stdout
    run("dpkg-deb", "--extract", *directory.glob("greet_*.deb"), directory / "tree")
    return directory / "tree", log


def build_rpm(directory, env, prefix, *options, **macros):
    macros = {
        "_topdir": directory, "_sourcedir": SOURCES, "_rpmdir": directory, "_tmppath": directory,
        "_dbpath": directory / "db", "_rpmfilename": "%%{NAME}.rpm", "_buildhost": "host",
        "clamp_mtime_to_source_date_epoch": 1, "use_source_date_epoch_as_buildtime": 1,
        "__dwarf2ctf_policy": prefix / "lib/rpm/brp-dwarf2ctf", **macros,
    }
    tree = directory / "tree"
    tree.mkdir(parents=True)
    log = run("rpmbuild", "-bb", f"--load={prefix}/lib/rpm/macros.d/macros.dwarf2ctf",
              *(f"--define={name} {value}" for name, value in macros.items()), *options,
              SOURCES / "greet.spec", env={**env, "SOURCE_DATE_EPOCH": 1735689600}).stdout
    archive = run("rpm2cpio", directory / "greet.rpm", text=False).stdout
    run("cpio", "--extract", "--make-directories", input=archive, text=False, cwd=tree)
    assert not list((directory / "BUILDROOT").iterdir())
    return tree, log


def check_tree(tree, log, *, stripped=True):
    harness.check(tree / LIBRARY, "ctf", LIBRARY_FACTS)
    harness.check(tree / PROGRAM, "ctf", "struct greeting size 48")
    assert (harness.section(tree / LIBRARY, ".debug_info") is None) == stripped
    assert harness.section(tree / LIBRARY, ".BTF") is None
    assert re.search(r"added [1-9]\d* bytes to the \d+ of 2 file\(s\); 1 without DWARF", log)
    run(tree / PROGRAM, env={"LD_LIBRARY_PATH": (tree / LIBRARY).parent})


def check_btf_and_exclusion(tree):
    libctf.check(tree / LIBRARY, LIBRARY_FACTS)
    for format in harness.FORMATS:
        harness.check(tree / LIBRARY, format, LIBRARY_FACTS)
    assert harness.section(tree / PROGRAM, ".SUNW_ctf") is None


def test_deb_with_debug_package_and_dwz_is_reproducible(tmp_path, env):
    first, second = tmp_path / "first", tmp_path / "another-path"
    check_tree(*build_deb(first, env))
    assert "/.dwz/" in run("dpkg-deb", "--contents", *first.glob("*-dbgsym_*.deb")).stdout
    build_deb(second, env, "parallel=2")
    for package in first.glob("*.deb"):
        assert package.read_bytes() == (second / package.name).read_bytes()


def test_deb_without_debug_package_takes_options(tmp_path, env):
    check_btf_and_exclusion(build_deb(tmp_path, env, "noautodbgsym", "--btf --gnu-ctf -Xhello")[0])
    assert not list(tmp_path.glob("*-dbgsym_*"))


def test_deb_with_nostrip(tmp_path, env):
    check_tree(*build_deb(tmp_path, env, "nostrip"), stripped=False)


def test_deb_with_noctf(tmp_path, env):
    tree, _ = build_deb(tmp_path, env, "noctf")
    assert harness.section(tree / LIBRARY, ".SUNW_ctf") is None


def test_rpm_with_debug_package_and_dwz_is_reproducible(tmp_path, env, prefix):
    packages = []
    for _ in range(2):
        directory = tmp_path / "top"
        check_tree(*build_rpm(directory, env, prefix, with_debug_package=1,
                              _find_debuginfo_dwz_opts="--run-dwz"))
        assert b"/.dwz/" in run("rpm2cpio", directory / "greet-debuginfo.rpm", text=False).stdout
        packages.append((directory / "greet.rpm").read_bytes())
        shutil.rmtree(directory)
    assert packages[0] == packages[1]


def test_rpm_without_debug_package(tmp_path, env, prefix):
    check_tree(*build_rpm(tmp_path, env, prefix))


def test_rpm_without_strip_takes_options(tmp_path, env, prefix):
    tree, _ = build_rpm(tmp_path, env, prefix, dwarf2ctf_options="--btf --gnu-ctf -Xhello",
                        **{"__brp_strip": "%{nil}"})
    check_btf_and_exclusion(tree)
    assert harness.section(tree / LIBRARY, ".debug_info")


def test_rpm_without_ctf(tmp_path, env, prefix):
    tree, _ = build_rpm(tmp_path, env, prefix, "--without", "ctf")
    assert harness.section(tree / LIBRARY, ".SUNW_ctf") is None


@pytest.mark.parametrize("options, status", [((), 1), (("--warn-only",), 0)])
def test_a_failure_stops_the_build_but_not_the_other_files(tmp_path, env, options, status):
    root = tmp_path / "root"
    root.mkdir()
    good = harness.compile_c(root / "good one.so", SOURCES / "greet.c", flags=("-shared", "-fPIC"))
    (tmp_path / "garbage").write_bytes(b"\xfe" * 64)
    run("objcopy", f"--update-section=.debug_info={tmp_path}/garbage", good, root / "bad.so")
    result = run("dwarf2ctf-buildroot", "convert", *options, root, tmp_path / "store",
                 env=env, status=status)
    assert "bad.so" in result.stderr and "1 failed" in result.stdout
    harness.check(good, "ctf", LIBRARY_FACTS)


def test_a_store_inside_the_root_is_refused(tmp_path, env):
    result = run("dwarf2ctf-buildroot", "save", tmp_path, tmp_path / "store", env=env, status=2)
    assert "outside each other" in result.stderr


class BuildRoot:
    def __init__(self, directory, env):
        self.path, self.store, self.env = directory / "root", directory / "store", env
        self.library, self.program = self.path / LIBRARY, self.path / PROGRAM
        self.library.parent.mkdir(parents=True)
        self.program.parent.mkdir()

    def hook(self, action, *options, status=0):
        return run("dwarf2ctf-buildroot", action, *options, self.path, self.store, env=self.env,
                   status=status).stdout

    def add_library(self, *flags):
        run(harness.GCC, "-g", "-fPIC", *flags, "-c", SOURCES / "greet.c", cwd=self.path.parent)
        run(harness.GCC, "-shared", f"-Wl,--build-id=0x{BUILD_ID}", self.path.parent / "greet.o",
            "-o", self.library)

    def split_off_debug_file(self, place):
        debug_file = self.path / place
        debug_file.parent.mkdir(parents=True, exist_ok=True)
        run("objcopy", "--only-keep-debug", self.library, debug_file)
        run("objcopy", "--strip-unneeded", f"--add-gnu-debuglink={debug_file}", self.library)
        return debug_file


@pytest.fixture
def root(tmp_path, env):
    return BuildRoot(tmp_path, env)


@pytest.mark.parametrize("place", [
    BY_BUILD_ID, f"usr/lib/debug/{LIBRARY}.debug", "usr/lib/greet/.debug/libgreet.so",
])
def test_a_debug_file_is_found_and_left_alone(root, place):
    root.add_library()
    debug_file = root.split_off_debug_file(place)
    before = debug_file.read_bytes()
    assert "of 1 file(s); 0 without DWARF, 0 failed" in root.hook("convert")
    harness.check(root.library, "ctf", LIBRARY_FACTS)
    assert debug_file.read_bytes() == before


def test_a_missing_debug_file_is_counted_and_a_wrong_one_fails(root):
    root.add_library()
    debug_file = root.split_off_debug_file(BY_BUILD_ID)
    debug_file.unlink()
    assert "1 without DWARF, 0 failed" in root.hook("convert")
    harness.compile_c(debug_file, "int other;", flags=harness.SHARED)
    assert "0 without DWARF, 1 failed" in root.hook("convert", status=1)


@pytest.mark.parametrize("form", ["dwp", "dwp, not shipped", "dwp and debug file", "dwo"])
def test_split_dwarf_beside_the_file(root, tmp_path, form):
    root.add_library("-gdwarf-4", "-gsplit-dwarf")
    dwo, package = tmp_path / "greet.dwo", root.path / f"{LIBRARY}.dwp"
    if form == "dwo":
        shutil.copy(dwo, root.library.parent)
    else:
        run("dwp", dwo, "-o", package)
    dwo.unlink()
    if form == "dwp and debug file":
        root.split_off_debug_file(BY_BUILD_ID)
    root.hook("save")
    run("strip", "--strip-unneeded", root.library)
    if form == "dwp, not shipped":
        package.unlink()
    root.hook("convert")
    harness.check(root.library, "ctf", LIBRARY_FACTS)


@pytest.mark.parametrize("mode", [0o555, 0o4555, 0o444, 0o755])
def test_hard_links_and_modes_stay(root, mode):
    root.add_library()
    link = root.library.with_name("libgreet-1.0.so")
    os.link(root.library, link)
    root.library.chmod(mode)
    root.hook("save")
    assert "of 1 file(s); 0 without DWARF" in root.hook("convert")
    assert link.samefile(root.library) and stat.S_IMODE(link.stat().st_mode) == mode
    harness.check(link, "ctf", LIBRARY_FACTS)


@pytest.mark.parametrize("strip, options, kept_in", [
    ("--strip-all", (), None), ("--strip-all", ("--btf",), "btf"), ("--strip-debug", (), "ctf"),
])
def test_a_programs_prototypes_are_kept_or_their_loss_is_told(root, strip, options, kept_in):
    harness.compile_c(root.program, SOURCES / "hello.c", SOURCES / "greet.c", flags=())
    root.hook("save")
    run("strip", strip, root.program)
    log = root.hook("convert", *options)
    assert ("1 stripped file(s) have prototypes and variables only for" in log) == (not kept_in)
    harness.check(root.program, kept_in or "ctf", LIBRARY_FACTS if kept_in else "absent func")


@pytest.mark.parametrize("options", [(), ("--btf",)])
def test_gnu_ctf_is_added_on_request(root, options):
    harness.compile_c(root.program, SOURCES / "hello.c", SOURCES / "greet.c", flags=())
    root.hook("save")
    run("strip", root.program)
    assert "only for exported" not in root.hook("convert", "--gnu-ctf", *options)
    libctf.check(root.program, LIBRARY_FACTS)
    assert harness.section(root.program, ".SUNW_ctf")
    assert bool(harness.section(root.program, ".BTF")) == bool(options)


def unused_bytes(path):
    """What lies after the loaded sections, but is neither a section nor the section table."""
    elf = elf_of(path)
    stored = [entry for entry in elf.sections if entry.type != SHT_NOBITS]
    start = max(entry.offset + entry.size for entry in stored if entry.flags & SHF_ALLOC)
    used = sum(entry.size for entry in stored if entry.offset >= start)
    return len(elf.data) - start - used - 64 * len(elf.sections)


@pytest.mark.parametrize("strip", ["strip", "eu-strip", "llvm-strip-22"])
def test_a_shipped_file_has_no_dead_section_table(root, strip):
    make_program(root.program)
    root.hook("save")
    run(strip, root.program)
    before = sections_of(root.program)
    root.hook("convert", "--btf")
    assert unused_bytes(root.program) <= MARKS_AND_PADDING
    assert sections_of(root.program) == before
    assert_runs(root.program)


def test_compacting_reclaims_what_a_plain_conversion_left(tmp_path):
    path = make_program(tmp_path / "program")
    dwarf2ctf("--compact", "-o", tmp_path / "compact", path)
    dwarf2ctf(path)
    assert unused_bytes(path) > 1000
    for options in (["--compact"], ["--compact"], []):
        dwarf2ctf(*options, path)
        assert path.read_bytes() == (tmp_path / "compact").read_bytes()
    assert unused_bytes(path) <= MARKS_AND_PADDING
    assert_typed(path)
    assert_runs(path)


def test_compacting_leaves_appended_data_at_its_offset(tmp_path):
    path = make_program(tmp_path / "program")
    path.write_bytes(before := path.read_bytes() + b"appended")
    dwarf2ctf("--compact", path)
    assert path.read_bytes()[64:].startswith(before[64:])
    assert_typed(path)
