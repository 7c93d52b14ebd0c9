"""The writer keeps its promises without O_TMPFILE, extended attributes, /proc or copy_file_range.

These tests of test_safety.py run again here, with a dwarf2ctf that has only the fallbacks.
"""

import os

import pytest

import harness
from harness import compile_c, dwarf2ctf, run
from test_safety import (  # noqa: F401
    built, converted, path,
    test_bare_file_goes_to_devices_and_pipes, test_fault_at_each_step, test_links_stay,
    test_output_follows_links_and_spares_the_input, test_read_only_file_is_replaced_unless_linked,
    test_running_program_is_replaced, test_runs_at_once_lose_nothing,
    test_second_run_writes_nothing, test_size_limit_leaves_the_file_unchanged,
)


@pytest.fixture(autouse=True)
def posix_only(built, monkeypatch):  # noqa: F811
    """The usual program has made `built`, so the two must write the same bytes."""
    link = built / "dwarf2ctf"
    if not link.exists():
        link.symlink_to(harness.program("dwarf2ctf-posix"))
    monkeypatch.setattr(harness, "program", lambda name="dwarf2ctf": link)


def test_it_calls_nothing_of_linuxs_own():
    imports = run("nm", "-u", harness.program()).stdout
    assert "flock" in imports
    for name in "xattr", "copy_file_range", "memfd_create", "gettid", "sched_getaffinity":
        assert name not in imports


@pytest.mark.parametrize("mode", [0o6755, 0o4555])
def test_owner_and_mode_stay(mode, path, converted):  # noqa: F811
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    path.chmod(mode)
    before = path.stat()
    dwarf2ctf(path)
    after = path.stat()
    for field in "st_mode", "st_uid", "st_gid":
        assert getattr(after, field) == getattr(before, field)
    assert path.read_bytes() == converted


def test_a_pipe_as_input(path, converted):  # noqa: F811
    assert dwarf2ctf("-o", "-", "-", input=path.read_bytes(), text=False).stdout == converted


def test_it_finds_itself_to_be_a_drivers_linker(tmp_path):
    main = compile_c(tmp_path / "main.o", "int main(void) { return 0; }")
    on_path = {"PATH": f"/nowhere:{harness.program().parent}:{os.environ['PATH']}"}
    for name, env in (harness.program(), {}), ("dwarf2ctf", on_path):
        run(name, "symmeta", "link", "--", "gcc", main, "-o", tmp_path / "program", env=env)
        run(tmp_path / "program")
