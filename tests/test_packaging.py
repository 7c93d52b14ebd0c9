"""The hooks for debhelper and RPM, as installed, in real package builds."""

import os
import re
import shutil

import pytest

import harness
from harness import run

SOURCES = harness.TESTDATA / "packaging"
LIBRARY, PROGRAM = "usr/lib/greet/libgreet.so", "usr/bin/hello"
LIBRARY_FACTS = """
    func greet type fn(ptr const struct greeting, long int) -> int
    var greetings_sent type int
    member greeting.reply at 128 type ptr struct greeting
"""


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
    check_btf_and_exclusion(build_deb(tmp_path, env, "noautodbgsym", "--btf -Xhello")[0])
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
    tree, _ = build_rpm(tmp_path, env, prefix, dwarf2ctf_options="--btf -Xhello",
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
