"""libcustomlabels, `labels check` and `labels read`. Only processes started here are read."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from abi_files import ARM, INCLUDE
from harness import (CLANG, GCC, ROOT, TESTDATA, compile_c, dwarf2ctf, program, refusal, run,
                     times_opened)

SOURCES = TESTDATA / "labels"
INDEPENDENT, HOST = SOURCES / "independent.c", SOURCES / "host.c"
LIBRARY_SOURCE = ROOT / "abi/labels/customlabels.c"
EXPORT = "-Wl,--export-dynamic-symbol=custom_labels_*"
AARCH64 = "aarch64-linux-gnu-gcc"
SHARED = ("-shared", "-fPIC", "-ftls-model=global-dynamic")
DIALECT = {GCC: "-mtls-dialect=gnu2", CLANG: "-mtls-dialect=gnu2", AARCH64: "-mtls-dialect=desc"}
ODDITIES = ["first=wins", r"a\x3db\x00c=x=\x0a\xff\\\x1b\xc2\x9b", "=", "café=€"]


def link_flags(form):
    if form == "executable":
        return program("libcustomlabels.a"), EXPORT
    library = program("libcustomlabels.so")
    return library, f"-Wl,-rpath,{library.parent}"


def independent_library(directory, *flags, cc=GCC, name="libcustomlabels-own.so"):
    return compile_c(directory / name, INDEPENDENT, cc=cc, flags=(*SHARED, DIALECT[cc], *flags))


def independent_host(directory, form, *flags, cc=GCC):
    if form == "executable":
        return compile_c(directory / "host", HOST, INDEPENDENT, cc=cc, flags=(EXPORT, *flags))
    library = independent_library(directory, *flags, cc=cc)
    return compile_c(directory / "host", HOST, cc=cc, flags=("-Wl,--no-as-needed", library))


@contextlib.contextmanager
def running(*command, **options):
    """A program that has printed its first line. At the end it must still echo its input."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([str(word) for word in command], **pipes, **options) as process:
        try:
            process.first_line = process.stdout.readline().strip()
            yield process
            assert process.communicate("alive\n", timeout=60)[0] == "alive\n"
            assert process.returncode == 0
        finally:
            process.kill()


def read(process):
    """Each thread's name and labels."""
    report = json.loads(dwarf2ctf("labels", "read", "--json", process.pid).stdout)
    return [(thread["name"], {label["key"]: label["value"] for label in thread["labels"]})
            for thread in report["threads"]]


def worker_labels(name):
    return {"name": name, **dict.fromkeys("abcdef"[:int(name.split("-")[1]) % 7], name)}


def check(path, status=0):
    return json.loads(dwarf2ctf("labels", "check", "--json", path, status=status).stdout)


def wait_for_state(process, state):
    while Path(f"/proc/{process.pid}/stat").read_text().rsplit(") ", 1)[1][0] != state:
        time.sleep(0.005)


@pytest.fixture(scope="module", params=["executable", "library"])
def threads(request, tmp_path_factory):
    output = tmp_path_factory.mktemp("labels") / "threads"
    return compile_c(output, SOURCES / "threads.c", flags=(INCLUDE, *link_flags(request.param)))


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return independent_host(tmp_path_factory.mktemp("labels"), "executable")


def test_check_opens_its_file_once(host):
    assert times_opened([host], "labels", "check", host) == [1]


def test_many_threads(threads):
    with running(threads, 200) as process:
        expected = {f"worker-{n}": worker_labels(f"worker-{n}") for n in range(200)}
        found = read(process)
        assert len(found) == 201 and dict(found) == {"threads": {"role": "main"}, **expected}


def test_threads_that_change_labels_start_and_exit(threads):
    with running(threads, 2, "churn") as process:
        for _ in range(3):
            for name, labels in read(process):
                if name == "threads":  # not always the first: thread ids wrap around
                    assert labels == {"role": "main"}
                    continue
                if "name" not in labels:
                    assert labels in ({}, {"visitor": "yes"})
                    continue
                assert labels.pop("phase", "odd") in ("odd", "even, and longer")
                assert labels.pop("extra", "1") == "1"
                assert labels == worker_labels(name)


def test_main_thread_has_exited(threads):
    with running(threads, 1, "leave") as process:
        wait_for_state(process, "Z")
        assert dict(read(process)) == {"worker-0": {"name": "worker-0"}, "threads": {}}


def test_stopped_process_stays_stopped(threads):
    with running(threads, 1) as process:
        process.send_signal(signal.SIGSTOP)
        wait_for_state(process, "T")
        assert len(read(process)) == 2
        wait_for_state(process, "T")
        process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("form, cc, flags", [
    ("executable", GCC, ()),
    ("executable", CLANG, ("-fuse-ld=lld", "-no-pie")),
    ("library", GCC, ()),
    ("library", GCC, ("-Wl,-Bsymbolic",)),
    ("library", CLANG, ("-fuse-ld=lld",)),
    ("executable", GCC, ("-DVERSION=1",)),
    ("library", GCC, ("-DVERSION=1",)),
])
def test_program_written_from_the_specification(tmp_path, form, cc, flags):
    with running(independent_host(tmp_path, form, *flags, cc=cc), "none") as process:
        lines = dwarf2ctf("labels", "read", process.pid).stdout.splitlines()
        assert lines == [f"thread {process.pid} (host):", *ODDITIES]


@pytest.mark.parametrize("damage, message", [
    ("count", "count of 4294967295 labels is over the limit"),
    ("storage", "storage of 7 labels at 0x10 cannot be read"),
    ("key", "label 0: its key of 4 bytes at 0x10 cannot be read"),
    ("length", "label 0: its value of 18446744073709551615 bytes"),
    ("value", "label 0: its value is a null pointer"),
])
def test_wild_data(host, damage, message):
    with running(host, damage) as process:
        assert message in refusal("labels", "read", process.pid)


@pytest.mark.parametrize("name", ["customlabels.node", "my-libcustomlabels2.so"])
def test_version_1(tmp_path, name):
    library = independent_library(tmp_path, name=name)
    assert [finding["rule"] for finding in check(library, status=1)["findings"]] == ["file-name"]
    report = check(independent_library(tmp_path, "-DVERSION=1", name=name))
    assert (report["abi_version"], report["layout_checked_against"]) == (1, ["DWARF"])
    host = compile_c(tmp_path / "host", HOST, flags=("-Wl,--no-as-needed", library))
    with running(host, "none") as process:
        assert read(process)[0][1]["first"] == "wins"
    with running(host, "unset") as process:
        assert read(process) == [("host", {})]
    with running(host, "set") as process:
        assert "cannot read its set at 0x10" in refusal("labels", "read", process.pid)


def test_deleted_executable(host, tmp_path):
    with running(shutil.copy(host, tmp_path), "none") as process:
        (tmp_path / "host").unlink()
        assert read(process)[0][1]["first"] == "wins"


def test_library_outside_static_tls(tmp_path):
    late = compile_c(tmp_path / "late", HOST, flags=())
    environment = {**os.environ, "GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=0"}
    with running(late, "none", independent_library(tmp_path), env=environment) as process:
        assert "not by dlopen()" in refusal("labels", "read", process.pid)


@pytest.mark.parametrize("form", ["executable", "library"])
def test_read_reports_another_version(tmp_path, form):
    renamed = "-Dcustom_labels_thread_local_data=custom_labels_current_set"
    with running(independent_host(tmp_path, form, "-DVERSION=3", renamed), "none") as process:
        assert "ABI version 3" in refusal("labels", "read", process.pid)


def test_process_without_labels():
    with running("sh", "-c", "echo ready; exec cat") as process:
        assert "does not export" in refusal("labels", "read", process.pid)
    assert "PID takes a number" in refusal("labels", "read", "0", status=2)


@pytest.mark.parametrize("form", ["executable", "library"])
def test_no_instruction_shows_a_torn_set(tmp_path, form):
    flags = (INCLUDE, "-O2", "-Wl,-z,now", *link_flags(form))
    assert int(run(compile_c(tmp_path / "step", SOURCES / "step.c", flags=flags)).stdout) > 5000


def test_library_frees_the_labels_of_a_thread(tmp_path):
    flags = (INCLUDE, "-fsanitize=address,undefined")
    sanitized = compile_c(tmp_path / "threads", SOURCES / "threads.c", LIBRARY_SOURCE, flags=flags)
    assert run(sanitized, 7, input="").stdout == "ready\n"


def test_our_library_passes():
    assert check(program("libcustomlabels.so"))["form"] == "library"


@pytest.mark.parametrize("cc, launcher", [
    (GCC, ()),
    (AARCH64, ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")),
])
def test_offset_is_where_the_program_finds_its_data(tmp_path, cc, launcher):
    host = independent_host(tmp_path, "executable", cc=cc)
    offset = int(run(*launcher, host, "none", input="").stdout)
    assert check(host)["thread_pointer_offset"] == offset
    assert f"from the thread pointer: {offset}\n" in dwarf2ctf("labels", "check", host).stdout


@pytest.mark.parametrize("cc", [GCC, AARCH64])
def test_got_slot_is_that_of_the_relocation(tmp_path, cc):
    flags = (*SHARED, DIALECT[cc], INCLUDE)
    library = compile_c(tmp_path / "libcustomlabels.so", LIBRARY_SOURCE, cc=cc, flags=flags)
    slot = re.search(r"^(\w+) .*_TLSDESC .* custom_labels_thread_local_data",
                     run("readelf", "-rW", library).stdout, re.M)[1]
    report = check(library)
    assert report["tlsdesc_got_slot"] == int(slot, 16)
    assert report["layout_checked_against"] == ["DWARF"]


@pytest.mark.parametrize("cc, flag, rules, message", [
    (GCC, "-DVERSION=2", ["version"], "ABI version 2"),
    (GCC, "-DVERSION=1 -mtls-dialect=gnu", ["tlsdesc"], "refers to custom_labels_current_set"),
    (GCC, "-DVERSION=1 -DCAPACITY", ["layout"], "current_set[0] is of kind struct and size 16"),
    (GCC, "-DVERSION=1 -DSWAPPED_LABEL", ["layout"] * 2, "set[0].storage[0].key must fill"),
    (GCC, "-DVERSION_TYPE=long", ["version-symbol"], "8 bytes, not 4"),
    (GCC, "-fvisibility=hidden", ["version-symbol", "data-symbol"], "not a dynamic symbol"),
    (GCC, "-DSTORAGE=", ["data-symbol"], "not in thread-local storage"),
    (GCC, "-DCAPACITY", ["data-symbol", "layout"], "24 bytes, not 16"),
    (GCC, "-mtls-dialect=gnu", ["tlsdesc"], "-mtls-dialect=gnu2"),
    (GCC, "-ftls-model=initial-exec", ["tlsdesc"], "no TLSDESC"),
    (AARCH64, "-mtls-dialect=trad", ["tlsdesc"], "-mtls-dialect=desc"),
    (GCC, "-DNARROW_COUNT", ["layout"], "tls_t.count is of kind integer and size 4"),
    (GCC, "-DSWAPPED_LABEL", ["layout"] * 2, "tls_t.storage[0].key must fill"),
    (AARCH64, "-DSWAPPED_STRING", ["layout"] * 4, "tls_t.storage[0].key.len must fill"),
])
def test_broken_rule(tmp_path, cc, flag, rules, message):
    findings = check(independent_library(tmp_path, *flag.split(), cc=cc), status=1)["findings"]
    assert [finding["rule"] for finding in findings] == rules
    assert message in findings[0]["message"]


def test_file_name_counts_with_links_resolved(tmp_path):
    link = tmp_path / "libcustomlabels.so"
    link.symlink_to(independent_library(tmp_path, name="liblabels.so"))
    assert ": file-name: " in dwarf2ctf("labels", "check", link, status=1).stdout


def test_executable_that_exports_nothing(tmp_path):
    host = compile_c(tmp_path / "host", HOST, INDEPENDENT, flags=())
    assert "--export-dynamic-symbol" in dwarf2ctf("labels", "check", host, status=1).stdout


def test_other_files(tmp_path):
    flags = ("-shared", "-fPIC", "-nostdlib")
    arm = compile_c(tmp_path / "arm.so", "int x;", cc=ARM, flags=flags)
    assert check(arm, status=1)["findings"][0]["rule"] == "platform"
    assert "link it first" in refusal("labels", "check", compile_c(tmp_path / "x.o", INDEPENDENT))


@pytest.mark.parametrize("flag, status", [("-DSOUND", 0), ("-DSWAPPED_LABEL", 1)])
def test_layout_from_ctf_and_btf(tmp_path, flag, status):
    library = independent_library(tmp_path, flag)
    run("objcopy", "--strip-debug", library, tmp_path / "libcustomlabels-bare.so")
    assert check(tmp_path / "libcustomlabels-bare.so")["layout_checked_against"] == []
    dwarf2ctf(library)
    run("objcopy", "--strip-debug", library)
    report = check(library, status)
    assert report["layout_checked_against"] == ["CTF", "BTF"]
    assert len(report["findings"]) == 4 * status
