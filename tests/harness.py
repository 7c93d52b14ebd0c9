"""What the end-to-end tests share: running programs, compiling inputs, reading containers.

The executables under test are those of the build directory $D2C_BUILD, by default ./build.
A format is "btf" or "ctf". Containers are read by typeinfo.py, which shares no code with them.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import pty
import re
import subprocess
from pathlib import Path

import typeinfo

ROOT = Path(__file__).resolve().parent.parent
TESTDATA = ROOT / "testdata"
BUILD = Path(os.environ.get("D2C_BUILD", ROOT / "build")).resolve()
GCC, CLANG = "gcc", "clang-22"
FORMATS = ("btf", "ctf")
SHARED = ("-shared", "-fPIC", "-nostdlib")
SECTIONS = {"btf": ".BTF", "ctf": ".SUNW_ctf"}
LAYOUT_FACTS = "struct,union,member,enum,enumerator,typedef"
# Source text that makes a relocatable object a Linux module.
MODULE_MARK = 'char this_module[8] __attribute__((section(".gnu.linkonce.this_module")));'
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: ")


@functools.cache
def build_info(topic):
    return json.loads((BUILD / "meson-info" / f"intro-{topic}.json").read_text())


def program(name="dwarf2ctf"):
    """The path of one of the build's executables."""
    paths = (Path(file) for target in build_info("targets") for file in target["filename"])
    return next(path for path in paths if path.name == name)


def sanitizers():
    """The build's sanitizers, as for -fsanitize; "" in a plain build."""
    value = next(o["value"] for o in build_info("buildoptions") if o["name"] == "b_sanitize")
    return ",".join(value) if isinstance(value, list) else value.replace("none", "")


def run(*command, status=0, env=None, text=True, timeout=300, **options):
    """Run a command, capture its output and insist on its exit status, unless that is None.

    `env` adds to the environment. Other options are those of subprocess.run.
    """
    words = [str(word) for word in command]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    if text:
        options["errors"] = "backslashreplace"
    environment = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    result = subprocess.run(words, env=environment, timeout=timeout, **options)
    messages = result.stderr or ""
    if isinstance(messages, bytes):
        messages = messages.decode(errors="backslashreplace")
    story = f"{' '.join(words)}: exit status {result.returncode}\n{messages}"
    assert not SANITIZER_REPORT.search(messages), story
    assert status in (None, result.returncode), story
    return result


def dwarf2ctf(*arguments, **options):
    return run(program(), *arguments, **options)


def refusal(*arguments, status=1, name="dwarf2ctf", **options):
    """Run one of our programs, which must fail with one line; return that line."""
    lines = run(program(name), *arguments, status=status, **options).stderr.splitlines()
    lines = [line for line in lines if not line.startswith("Try '")]
    assert len(lines) == 1 and lines[0].startswith(f"{name}: "), lines
    return lines[0]


def times_opened(paths, *arguments, **options):
    """Run dwarf2ctf, and return how often it opened each of the paths."""
    # LeakSanitizer cannot work in a process that is traced.
    calls = run("strace", "-f", "-e", "trace=open,openat", program(), *arguments,
                env={"ASAN_OPTIONS": "detect_leaks=0"}, **options).stderr
    return [calls.count(f'"{path}"') for path in paths]


def screen_of(write):
    """Call `write` with a terminal's descriptor, and return all the bytes that it was sent."""
    leader, follower = pty.openpty()
    write(follower)
    os.close(follower)
    screen = b""
    # One read may give only a part, and the end comes as an error.
    with open(leader, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while part := terminal.read(4096):
            screen += part
    return screen


def compile_c(output, *sources, cc=GCC, flags=("-c",)):
    """Compile with -g and return `output`. A source is a Path, or C text as a str.

    The default flags make an object of one source; pass () for an executable.
    """
    output = Path(output)
    paths = []
    for number, source in enumerate(sources):
        if isinstance(source, str):
            text, source = source, output.with_name(f"{output.stem}-{number}.c")
            source.write_text(text)
        paths.append(source)
    run(cc, "-g", *paths, *flags, "-o", output)
    return output


def install(directory):
    """Install the build under the directory, and return its prefix there."""
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", directory)
    return next(Path(directory).rglob("bin/dwarf2ctf")).parent.parent


def build_case(name, directory):
    """Build testdata/cases/NAME in the directory and return the file to convert."""
    run("sh", TESTDATA / "cases" / name / "build.sh", directory)
    return Path(directory) / "input"


def section(path, name):
    """The stored bytes of an ELF section, or None."""
    elf = typeinfo.Elf(Path(path).read_bytes())
    found = elf.find(name)
    return elf.body(found) if found else None


def load(path, format=None, parent=None):
    """The container in an object or bare file, as a typeinfo.Container."""
    return typeinfo.load(str(path), format, parent and str(parent))


def facts(path, format=None, parent=None, *, only=None, flatten=False, own=False):
    """A container's set of facts. `only` is "struct,member"; `own` leaves out the parent's."""
    found = typeinfo.Facts(load(path, format, parent), flatten).all(not own)
    return {fact for fact in found if not only or fact.split()[0] in only.split(",")}


def check(path, format, expect, parent=None):
    """Assert the lines of `expect`, a Path or a str: see testdata/cases/README.md."""
    text = expect.read_text() if isinstance(expect, Path) else expect
    text = "\n".join(line.lstrip() for line in text.splitlines())
    faults = list(typeinfo.unmet(facts(path, format, parent), text, format))
    assert not faults, "\n".join([f"{format.upper()} of {path}:", *faults])


def compare(ours, theirs, *, ctf=False):
    """Assert that two sets of facts are equal; with `ctf`, whatever they call the integers."""
    if ctf:
        ours, theirs = set(map(typeinfo.usual, ours)), set(map(typeinfo.usual, theirs))
    faults = [f"< {fact}" for fact in sorted(ours - theirs)]
    faults += [f"> {fact}" for fact in sorted(theirs - ours)]
    assert not faults, "\n".join(faults)


def stats(path, format=None, parent=None):
    """Assert that the container repeats no type, and return a Counter of its own kinds."""
    container = load(path, format, parent)
    duplicates = typeinfo.count_duplicates(container)
    assert not duplicates, f"{path} has {duplicates} duplicate types"
    return typeinfo.count_kinds(container)


def summary(*arguments, **options):
    """Convert, and return the summary that --json prints."""
    return json.loads(dwarf2ctf("--json", *arguments, **options).stdout)


def convert_every_way(path, reader="libdwarf"):
    """Convert with one thread, several, and the reader, which must agree; return a copy."""
    copies = []
    for variant in (("-j1",), ("-j3",), ("--reader", reader)):
        copies.append(path.with_name(f"converted{len(copies)}"))
        dwarf2ctf(*variant, "-o", copies[-1], path)
        assert copies[-1].read_bytes() == copies[0].read_bytes(), variant
    return copies[0]


def assert_refused(path, cause, *arguments, **options):
    """Converting the file must fail with one line that holds `cause`, and leave it unchanged."""
    before = path.read_bytes()
    line = refusal(*arguments, path, **options)
    assert cause in line
    assert path.read_bytes() == before
    return line
