"""A file changes under its reader: by a conversion, which must not show, or by another program."""

import fcntl
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import check, compile_c, dwarf2ctf, program, run

CHILD = "struct s7 { int a7; long b; }; struct own { struct s7 shared; char c; } own;"
# The second moves the BTF, and makes the file longer.
WAYS = (("--label", "short"), ("--no-compress", "--label", "a-good-deal-longer"))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Any listing of `many` is far larger than a pipe."""
    directory = tmp_path_factory.mktemp("built")
    source = "".join(f"struct s{i} {{ int a{i}; long b; }} v{i};\n" for i in range(2000))
    many = compile_c(directory / "many", source)
    dwarf2ctf(*WAYS[0], many)
    dwarf2ctf(*WAYS[1], many, "-o", directory / "changed")
    dwarf2ctf("--btf-file", directory / "many.btf", many)
    dwarf2ctf("--btf", "--parent", many, compile_c(directory / "child", CHILD))
    check(directory / "child", "btf", "member own.shared at 0 type struct s7", parent=many)
    return directory


@pytest.fixture
def files(built, tmp_path):
    return Path(shutil.copytree(built, tmp_path / "files"))


def start(*arguments, **options):
    return subprocess.Popen([program(), *arguments], stdout=subprocess.PIPE,
                            stderr=subprocess.PIPE, bufsize=0, **options)


def read_during(disturb, *arguments, **options):
    """Call `disturb` while the command waits for its pager. Give its status, text and messages."""
    with start(*arguments, **options) as reader:
        first = reader.stdout.read(1)
        disturb()
        rest, messages = reader.communicate()
    return reader.returncode, (first + rest).decode(errors="replace"), messages.decode()


def wait_until_blocked(process, path):
    inode = f":{path.stat().st_ino} "
    while not any("->" in line and inode in line
                  for line in Path("/proc/locks").read_text().splitlines()):
        assert process.poll() is None
        time.sleep(0.005)


@pytest.mark.parametrize("command", ["dump", "dump -f json --ctf", "show"])
def test_reader_keeps_the_old_file(command, files):
    words, path = command.split(), files / "many"
    before = dwarf2ctf(*words, path).stdout
    assert read_during(lambda: dwarf2ctf(*WAYS[1], path), *words, path) == (0, before, "")
    assert path.read_bytes() == (files / "changed").read_bytes()


def test_a_file_that_would_not_change_is_not_replaced(files):
    path = files / "many"
    inode = path.stat().st_ino
    assert read_during(lambda: dwarf2ctf(*WAYS[0], path), "dump", path)[0] == 0
    assert path.stat().st_ino == inode


def test_hard_links_stay_when_the_writer_must_wait(files):
    path, writers = files / "many", []
    os.link(path, files / "link")
    before = dwarf2ctf("dump", path).stdout

    def convert():
        writers.append(start(*WAYS[1], path))
        while f" WRITE {writers[0].pid} " not in Path("/proc/locks").read_text():
            assert writers[0].poll() is None
            time.sleep(0.005)

    assert read_during(convert, "dump", path) == (0, before, "")
    assert not writers[0].communicate()[1]
    assert (files / "link").read_bytes() == (files / "changed").read_bytes()


def convert_child_during(disturb, files):
    """The lock on the child holds the run up, once it has read the parent."""
    child = compile_c(files / "other", CHILD)
    with open(child, "rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        writer = start("-q", "--btf", "--parent", "many", "other", cwd=files)
        wait_until_blocked(writer, child)
        disturb()
    return writer.communicate()[1].decode(), writer.returncode


def test_run_keeps_the_old_parent(files):
    assert convert_child_during(lambda: dwarf2ctf(*WAYS[1], files / "many"), files) == ("", 0)
    assert dwarf2ctf("dump", "--parent", "many", "other", cwd=files).stdout == dwarf2ctf(
        "dump", "--parent", "many", "child", cwd=files).stdout


def test_truncated_parent_is_an_error(files):
    message, status = convert_child_during(lambda: os.truncate(files / "many", 0), files)
    assert status == 1 and f"{files}/many: another program truncated it" in message
    assert ".BTF" not in run("readelf", "-S", files / "other").stdout


def test_parent_that_was_written_to_is_an_error(files):
    def append():
        with open(files / "many", "ab") as parent:
            parent.write(b"x")

    message, status = convert_child_during(append, files)
    assert status == 1 and "parent many: another program changed it" in message


@pytest.mark.parametrize("command, name", [
    ("dump", "many.btf"), ("dump -f json --ctf", "many"), ("show", "many"),
])
@pytest.mark.parametrize("refill", [False, True])
def test_input_emptied_by_another_program(command, name, refill, files):
    path = files / name
    other = path.read_bytes()[::-1] * refill
    result = read_during(lambda: path.write_bytes(other), *command.split(), name, cwd=files)
    assert result[0] == 1 and f"{name}: another program " in result[2]


def test_diff_is_done_with_its_files_before_it_prints(files):
    command = ("diff", "--dwarf", "--btf", "child", "many.btf")
    in_peace = dwarf2ctf(*command, cwd=files, status=1).stdout
    result = read_during(lambda: (files / "many.btf").write_bytes(b""), *command, cwd=files)
    assert result == (1, in_peace, "")


@pytest.mark.parametrize("is_linked", [False, True])
def test_readers_beside_a_writer(is_linked, files):
    commands = ["dump --btf many", "dump --ctf many", "show --parent many child own",
                "-q --btf-file - --parent many child"]
    if is_linked:
        os.link(files / "many", files / "link")

    def read(command):
        return dwarf2ctf(*command.split(), cwd=files, text=False).stdout

    def write(count):
        for i in range(count):
            dwarf2ctf(*WAYS[(i + 1) % 2], files / "many")

    right = {command: set() for command in commands}
    for way in reversed(WAYS):
        dwarf2ctf(*way, files / "many")
        for command in commands:
            right[command].add(read(command))

    def read_until(writer, command):
        while not writer.done():
            assert read(command) in right[command]

    with ThreadPoolExecutor(3) as pool:
        for pair in (commands[:2], commands[2:]):
            writer = pool.submit(write, 6)
            for job in [writer, *(pool.submit(read_until, writer, command) for command in pair)]:
                job.result()


def test_a_file_system_without_locks(files):
    run("strace", "-o", os.devnull, "-e", "inject=flock:error=ENOSYS", program(), *WAYS[1],
        files / "many", env={"LSAN_OPTIONS": "detect_leaks=0"})
    assert (files / "many").read_bytes() == (files / "changed").read_bytes()
