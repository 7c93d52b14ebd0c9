"""Threads share one table of types while they scan, and the summary says how long it was locked."""

import shutil

import pytest
from harness import SHARED, compile_c, dwarf2ctf, summary

TYPES = 1000


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Each unit lists the same types from another start, so threads race to be the first.

    The names are short and the types many, so that the tables outgrow their first sizes.
    """
    def unit(number):
        order = [(n + 137 * number) % TYPES for n in range(TYPES)]
        return "\n".join(
            f"typedef const struct s{n} {{ char (*m{n})[{n + 1}]; struct u{number} *own; }} *t{n};"
            for n in order)

    flags = (*SHARED, "-fno-eliminate-unused-debug-types")
    path = tmp_path_factory.mktemp("table") / "library.so"
    return compile_c(path, *map(unit, range(8)), flags=flags)


@pytest.mark.threads
def test_the_first_thread_to_meet_a_type_does_not_decide_its_place(library, tmp_path):
    results = set()
    for threads in (1, 2, 8, 8):
        dwarf2ctf(f"-j{threads}", "--btf-file", tmp_path / "out", library)
        results.add((tmp_path / "out").read_bytes())
    assert len(results) == 1


def test_locked_seconds_are_a_part_of_the_scan(library, tmp_path):
    copies = [shutil.copy(library, tmp_path / name) for name in ("a.so", "b.so")]
    report = summary("-j1", "--btf", *copies)
    assert 0 < report["locked_seconds"] < report["stages"]["scan"]


def test_no_lock_is_timed_without_a_scan(library, tmp_path):
    dwarf2ctf("--btf-file", tmp_path / "types.btf", library)
    report = summary("--btf-file", tmp_path / "out", tmp_path / "types.btf")
    assert report["locked_seconds"] == 0
