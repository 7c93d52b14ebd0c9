"""No file is damaged: by a kill, a full disk, another run, or input that is past a limit."""

import fcntl
import itertools
import lzma
import os
import resource
import shutil
import signal
import stat
import struct
import subprocess
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import (
    TESTDATA, assert_refused, compile_c, dwarf2ctf, program, refusal, run, sanitizers, section,
)
from objects import assert_runs, assert_typed, elf_of, make_object, make_program, patch

IS_ROOT = os.geteuid() == 0
# Without its capabilities, root is an owner like any other.
AS_OWNER = ("setpriv", "--bounding-set=-all", "--inh-caps=-all") if IS_ROOT else ()
CAPABILITY = struct.pack("<5I", 0x02000001, 1 << 10, 0, 0, 0)  # cap_net_bind_service+ep


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    directory = tmp_path_factory.mktemp("built")
    dwarf2ctf(make_program(directory / "program"), "-o", directory / "converted")
    assert_typed(directory / "converted")
    compile_c(directory / "faults.so", TESTDATA / "objects/faults.c", flags=("-shared", "-fPIC"))
    return directory


@pytest.fixture
def path(built, tmp_path):
    return Path(shutil.copy(built / "program", tmp_path))


@pytest.fixture
def converted(built):
    return (built / "converted").read_bytes()


def as_read(path):
    """All that a reader of the file sees: the sections of an ELF file, else its bytes."""
    if not path.exists():
        return None
    if not path.read_bytes().startswith(b"\x7fELF"):
        return path.read_bytes()
    elf = elf_of(path)
    return [(s._replace(offset=0), s.type == 8 or elf.body(s)) for s in elf.sections[1:]]


def first_run(path):
    return path, [path]


def larger_tail(path):
    dwarf2ctf("--ctf", path)
    return path, [path]


def smaller_tail(path):
    dwarf2ctf("--no-compress", path)
    return path, [path]


def compacted(path):
    return path, ["--compact", path]


def read_only(path):
    path.chmod(0o555)
    return path, [path]


def copy(path):
    return path.with_name("out"), ["-o", path.with_name("out"), path]


def bare_file(path):
    path.with_name("out").write_text("old")
    return path.with_name("out"), ["--btf-file", path.with_name("out"), path]


@pytest.mark.parametrize("fault", ["kill", "tear", "full"])
@pytest.mark.parametrize(
    "prepare", [first_run, larger_tail, smaller_tail, compacted, read_only, copy, bare_file]
)
def test_fault_at_each_step(prepare, fault, built, path):
    target, arguments = prepare(path)
    old, old_bytes = as_read(target), target.exists() and target.read_bytes()
    mode = target.exists() and target.stat().st_mode
    dwarf2ctf(*arguments)
    new, new_bytes, names = as_read(target), target.read_bytes(), set(os.listdir(path.parent))
    for step in itertools.count(1):
        target.unlink()
        if old is not None:
            target.write_bytes(old_bytes)
            target.chmod(mode)
        result = dwarf2ctf(*arguments, status=None, env={
            "LD_PRELOAD": built / "faults.so", "FAULT": fault, "FAULT_STEP": step,
            "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
        })
        if result.returncode == 0:
            assert step > 2 and target.read_bytes() == new_bytes
            break
        assert as_read(target) in (old, new)
        if fault == "full":
            assert result.returncode == 1 and "No space left" in result.stderr
            assert as_read(target) == new or not old or target.read_bytes() == old_bytes
            assert set(os.listdir(path.parent)) <= names
        else:
            assert result.returncode == -signal.SIGKILL
        dwarf2ctf(*arguments)
        assert target.read_bytes() == new_bytes
        assert target != path or set(os.listdir(path.parent)) == names


def test_size_limit_leaves_the_file_unchanged(path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 100,) * 2)

    assert_refused(path, "File too large", preexec_fn=limit)


def test_second_run_writes_nothing(path, converted):
    dwarf2ctf(path)
    os.utime(path, (1, 1))
    dwarf2ctf(path)
    assert path.read_bytes() == converted and path.stat().st_mtime == 1


def test_links_stay(path, converted):
    hard, soft = path.with_name("hard"), path.with_name("soft")
    os.link(path, hard)
    soft.symlink_to(path.name)
    dwarf2ctf(soft)
    assert soft.is_symlink() and hard.samefile(path) and hard.read_bytes() == converted


def test_output_follows_links_and_spares_the_input(path, converted):
    before, hard, soft = path.read_bytes(), path.with_name("hard"), path.with_name("soft")
    os.link(path, hard)
    soft.symlink_to("not-yet")
    for output in (hard, soft):
        dwarf2ctf("-o", output, path)
        assert output.read_bytes() == converted
    assert soft.is_symlink() and path.read_bytes() == before
    dwarf2ctf("-o", path, path)
    assert path.read_bytes() == converted


def attributes(path):
    status = path.stat()
    extended = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_mode, status.st_uid, status.st_gid, extended


@pytest.mark.parametrize("mode, to_copy", [(0o6755, False), (0o6555, False), (0o6555, True)])
def test_attributes_stay(mode, to_copy, path, converted):
    os.setxattr(path, "user.note", b"kept")
    if IS_ROOT:
        os.chown(path, 1234, 5678)
        os.setxattr(path, "security.capability", CAPABILITY)
    path.chmod(mode)
    before, result = attributes(path), path.with_name("out") if to_copy else path
    dwarf2ctf(*["-o", result] * to_copy, path)
    assert attributes(result) == before and result.read_bytes() == converted


@pytest.mark.parametrize("mode", [0o6755, 0o4555])
def test_an_ordinary_owner_keeps_set_id_bits(mode, path, converted):
    os.setxattr(path, "user.note", b"kept")
    path.chmod(mode)
    before = attributes(path)
    run(*AS_OWNER, program(), path)
    assert attributes(path) == before and path.read_bytes() == converted


@pytest.mark.parametrize("mode", [0o755, 0o555])
def test_what_cannot_be_kept_is_not_given_up(mode, path):
    """Only root can hand out a capability; for anyone else, the directory is closed instead."""
    before = path.read_bytes()
    path.chmod(mode if IS_ROOT else 0o555)
    if IS_ROOT:
        os.setxattr(path, "security.capability", CAPABILITY)
    else:
        path.parent.chmod(0o555)
    run(*AS_OWNER, program(), path, status=1)
    assert path.read_bytes() == before and os.listdir(path.parent) == [path.name]


def test_read_only_file_is_replaced_unless_linked(path, converted):
    hard, soft = path.with_name("hard"), path.with_name("soft")
    path.chmod(0o555)
    os.link(path, hard)
    assert_refused(path, "2 hard links")
    hard.unlink()
    soft.symlink_to(path.name)
    dwarf2ctf(soft)
    assert soft.is_symlink() and path.read_bytes() == converted


def test_running_program_is_replaced(path, converted):
    with subprocess.Popen([path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        dwarf2ctf(path)
        assert running.communicate(b"still here")[0] == b"still here"
    assert path.read_bytes() == converted


def test_appended_data_is_found_from_either_end(path):
    with zipfile.ZipFile(path, "a") as payload:
        payload.writestr("name", "text")
    before = path.read_bytes()
    dwarf2ctf(path)
    once = path.read_bytes()
    assert once[64:].startswith(before[64:]) and once.endswith(before[-100:])
    assert zipfile.ZipFile(path).read("name") == b"text"
    dwarf2ctf(path)
    assert path.read_bytes() == once
    assert_runs(path)


def test_data_appended_after_a_conversion_stays(path):
    dwarf2ctf("--ctf", path)
    path.write_bytes(before := path.read_bytes() + b"appended later")
    dwarf2ctf(path)
    assert path.read_bytes()[64:].startswith(before[64:])
    assert_typed(path)


@pytest.mark.parametrize("mode", [0o755, 0o555])
def test_runs_at_once_lose_nothing(mode, path):
    path.chmod(mode)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda option: dwarf2ctf(option, path), ["--ctf", "--btf"] * 2))
    assert_typed(path)
    assert os.listdir(path.parent) == [path.name]


def test_a_run_waits_for_the_lock_and_reads_what_it_then_finds(path):
    newer = path.with_name("newer")
    dwarf2ctf("--ctf", "-o", newer, path)
    with open(path, "rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        waiting = subprocess.Popen([program(), "-q", "--btf", path])
        wait_channel = f"-> FLOCK ADVISORY WRITE {waiting.pid} "
        while wait_channel not in " ".join(Path("/proc/locks").read_text().split()):
            assert waiting.poll() is None
            time.sleep(0.005)
        newer.rename(path)
    assert waiting.wait() == 0
    assert_typed(path)


def test_bare_file_goes_to_devices_and_pipes(path, built):
    fifo, expected = path.with_name("fifo"), section(built / "converted", ".BTF")
    for name in ("-", "/dev/stdout"):
        assert dwarf2ctf("-q", "--btf-file", name, path, text=False).stdout == expected
    os.mkfifo(fifo)
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(fifo.read_bytes)
        dwarf2ctf("--btf-file", fifo, path)
        assert received.result() == expected
    assert stat.S_ISFIFO(fifo.stat().st_mode)
    with open("/dev/full", "wb") as full:
        assert "No space left" in refusal("--btf-file", "-", path, stdout=full)


def test_only_regular_files_are_read(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    assert "not a regular file" in refusal(tmp_path / "fifo", timeout=60)


def caps():
    """Options for run(): 10 CPU seconds, 512 KiB of stack and 512 MiB of memory.

    Sanitizers reserve terabytes of addresses, so under them only single allocations are capped.
    """
    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        resource.setrlimit(resource.RLIMIT_STACK, (512 << 10,) * 2)
        if not sanitizers():
            resource.setrlimit(resource.RLIMIT_AS, (512 << 20,) * 2)

    cap = {"ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":max_allocation_size_mb=512"}
    return {"preexec_fn": limit, "env": cap}


def assert_refused_within_caps(path, cause):
    assert_refused(path, cause, "-j1", **caps())


def test_declared_size_past_the_limit(tmp_path):
    path = make_object(tmp_path / "unit.o", "-gz=zlib")
    patch(path, elf_of(path).find(".debug_info").offset + 8, "<Q", 1 << 40)
    assert_refused_within_caps(path, "past the limit")


def test_module_that_expands_past_the_limit(tmp_path):
    path = tmp_path / "unit.ko.xz"
    zeros = lzma.compress(bytes(1 << 23), preset=0)
    path.write_bytes(lzma.compress(b"\x7fELF") + zeros * 32)
    assert_refused_within_caps(path, "past the limit")
    path.write_bytes(zeros * 32)
    assert_refused_within_caps(path, "not an ELF file")


def test_section_count_past_the_file(tmp_path):
    path = make_object(tmp_path / "unit.o")
    (table,) = struct.unpack_from("<Q", path.read_bytes(), 40)
    patch(path, 60, "<H", 0)
    patch(path, table + 32, "<Q", 1 << 31)
    assert_refused_within_caps(path, "the section table runs past the end")


# Abbreviation 2 is the entry under test, 3 is `int`. A reference is an offset in the unit.
ONE_UNIT = """
    .section .debug_abbrev
    .byte 1, 0x11, 1, 0x13, 0x0b, 0, 0
    .byte 2, {abbreviation}, 0, 0
    .byte 3, 0x24, 0, 0x03, 0x08, 0x0b, 0x0b, 0x3e, 0x0b, 0, 0, 0
    .section .debug_info
0:  .long 1f - 0b - 4; .short 4; .long 0; .byte 8
    .byte 1, {language}
    .rept {depth}; .byte 2; {entry}; .endr
    .byte 3; .asciz "int"; .byte 4, 5
    .fill {closing}
1:
"""
NEXT = ".long . + 4 - 0b"
DEEP = {
    "blocks": ("0x0b, 1", ""),
    "functions": ("0x2e, 1, 0x03, 0x08", '.asciz "f"'),
    "namespaces": ("0x39, 1, 0x03, 0x08", '.asciz "n"'),
    "structs": ("0x13, 1, 0x03, 0x08, 0x0b, 0x0b", '.asciz "s"; .byte 0'),
    "pointers": ("0x0f, 0, 0x49, 0x13", NEXT),
    "qualifiers": ("0x26, 0, 0x49, 0x13", NEXT),
    "typedefs": ("0x16, 0, 0x03, 0x08, 0x49, 0x13", f'.asciz "t"; {NEXT}'),
    "prototypes": ("0x15, 0, 0x49, 0x13", NEXT),
}


@pytest.mark.parametrize("kind", DEEP)
def test_depth_needs_no_stack(kind, tmp_path):
    abbreviation, entry = DEEP[kind]
    # C++ up to its limit, or C99
    language, depth = (4, 1024) if kind == "namespaces" else (12, 30000)
    path, closing = tmp_path / "deep.o", 1 if NEXT in entry else depth + 1
    run("as", "-o", path, input=ONE_UNIT.format(
        abbreviation=abbreviation, entry=entry, closing=closing, language=language, depth=depth,
    ))
    dwarf2ctf("-j1", path, **caps())


@pytest.mark.parametrize("name", [".debug_rnglists", ".debug_loclists"])
def test_damaged_lists_do_not_reach_libdwarf(name, tmp_path):
    path = compile_c(tmp_path / "unit.o", "int counter;", flags=("-c", "-gdwarf-5"))
    (tmp_path / "lists").write_bytes(struct.pack("<IHBBI", 8, 99, 8, 0, 0))
    run("objcopy", "--add-section", f"{name}={tmp_path}/lists", path)
    dwarf2ctf("--reader=libdwarf", path)
