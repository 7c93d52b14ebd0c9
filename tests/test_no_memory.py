"""Whichever allocation fails, a command gives its usual result, or says so and harms no file."""

import os
import re
import shutil

import pytest
from harness import SHARED, TESTDATA, compile_c, program, run

STORED = TESTDATA / "released" / "stored"
# verify's default reader is libdwarf, whose allocations are not ours to check.
COMMANDS = [
    "convert -q --no-compress parent.o",
    "convert -q --compact --btf parent.o",
    "convert -q --parent parent.o --distill-base -o out child.o",
    "convert -q --from btf --parent parent.o --keep sensor --keep-exported -o out child.o",
    "convert -q --btf-file out parent.btf",
    "merge -q --btf-file out --parent parent.o --keep s* child.o",
    "merge -q --shared --btf-file out parent.btf parent.o",
    "convert -q --btf-layout --btf-file out parent.o",
    "convert -q --btf --gnu-ctf --gnu-ctf-arrays reversed -o out parent.o",
    "merge -q --gnu-ctf-archive out --parent parent.o child.o",
    "dump --gnu-ctf-arrays reversed -f c vmlinux.ctfa",
    "dump parent.ctf",
    "dump --ctf parent.o",
    "dump -f json --ctf parent.o",
    "dump --parent parent.o child.o",
    "dump -f json parent.btf",
    "dump parent.btf.lz4",
    "dump parent.btf.zstd",
    "dump Image.gzip",
    "dump Image.xz",
    "dump -f c --ctf parent.o",
    "show --parent parent.o child.o sensor sample",
    "convert -q --inline-sites --btf -o out sites.o",
    "show --inlined --json sites.o clear",
    "show joined.btf",
    "show --parent parent.o child.o struct device,sensor device+0",
    "show --json --users parent.btf device",
    "show --reorder parent.o device",
    "show --sizes=saving parent.btf",
    "show --source parent.o device",
    "show parent.a device",
    "dump parent.a device",
    "verify --ctf --reader native parent.a",
    "diff --dwarf --ctf parent.o parent-v3.o",
    "diff --json parent.btf distilled.o",
    "diff --abi --json --btf --ctf parent.o parent-v3.o",
    "diff --abi parent.o distilled.o * --all",
    "dwarf2ctf-ctfdiff -a -T int parent.o parent-v3.o",
    "verify --reader native --parent parent.o child.o",
    "symmeta repair meta-v2.o",
]
# verify goes on without libbpf's opinion, and says so.
LIBBPF_WARNING = (
    "dwarf2ctf: child.o: warning: BTF: libbpf does not load it: Cannot allocate memory\n"
)


@pytest.fixture(scope="module")
def preload(tmp_path_factory):
    library = tmp_path_factory.mktemp("preload") / "no_memory.so"
    return {
        "LD_PRELOAD": compile_c(library, TESTDATA / "objects/no_memory.c", flags=SHARED[:2]),
        "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
    }


@pytest.fixture(autouse=True)
def one_cpu():
    """So no thread starts: the order of allocations is fixed, and none is a sanitizer's own."""
    allowed = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {allowed[os.getpid() % len(allowed)]})
    yield
    os.sched_setaffinity(0, allowed)


def files_in(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def compressed_files(words):
    """Those of the words that name BTF, bare or in an arm64 boot image, after its compressor."""
    btf = (STORED / "parent.btf").read_bytes()
    plain = {"parent.btf": btf, "Image": bytes(56) + b"ARMd" + btf}
    return {f"{name}.{tool}": run(tool, "-c", input=plain[name], text=False).stdout
            for name, _, tool in (word.rpartition(".") for word in words) if name in plain}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_allocation_fails(command, preload, tmp_path):
    words, directory, count = command.split(), tmp_path / "files", tmp_path / "count"
    before = {name: data for name, data in files_in(STORED).items() if name in words}
    before.update(compressed_files(words))
    if "parent.a" in words:
        run("ar", "rc", tmp_path / "parent.a", STORED / "parent.o")
        before["parent.a"] = (tmp_path / "parent.a").read_bytes()
    if "vmlinux.ctfa" in words:
        before["vmlinux.ctfa"] = run(program(), "merge", "--gnu-ctf-archive=-",
                                     "--parent=parent.o", "child.o",
                                     cwd=STORED, text=False).stdout
    if "sites.o" in words:
        path = compile_c(tmp_path / "sites.o", TESTDATA / "sites/frame.c", flags=("-c", "-O2"))
        before["sites.o"] = path.read_bytes()
    if "joined.btf" in words:
        before["joined.btf"] = 2 * (STORED / "parent.btf").read_bytes()

    name = words.pop(0) if words[0].startswith("dwarf2ctf-") else "dwarf2ctf"
    trouble = 3 if name == "dwarf2ctf-ctfdiff" else 2 if words[0] == "diff" else 1

    def attempt(failing, **env):
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
        for file, data in before.items():
            (directory / file).write_bytes(data)
        result = run(program(name), *words, cwd=directory, status=None,
                     env={**preload, "FAILING_ALLOCATION": failing, **env})
        return result.returncode, result.stdout, result.stderr, files_in(directory)

    usual = attempt(0, ALLOCATION_COUNT=count)
    assert usual[0] < trouble and not usual[2]
    failures, faults = 0, []
    for failing in range(1, int(count.read_text()) + 1):
        status, _, messages, files = outcome = attempt(failing)
        if outcome == usual or (status, messages, files) == (0, LIBBPF_WARNING, before):
            continue
        failures += 1
        is_clear = re.fullmatch(rf"({name}: .*memory.*\n)+", messages)
        if status != trouble or not is_clear or files != before:
            faults.append(f"allocation {failing}: status {status}, {messages!r}"
                          + ", and a file changed" * (files != before))
    assert failures and not faults, "\n".join(faults)
