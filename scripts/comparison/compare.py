"""Run the cases on a build of REV and on the working tree's, and print each difference.

The files written, standard output, standard error and the exit status are compared, times aside.
Exit status: 0 if nothing differs, else 1.
"""

from __future__ import annotations

import argparse
import difflib
import fcntl
import hashlib
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import packages
import reference

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CACHE = packages.CACHE / "compare"
CHOICE = re.compile(r"\{([^{}]*)\}")
OPTION = re.compile(r"(?<![\w-])--?[a-zA-Z][\w-]*")
# A stage lists a format only if the clock saw it take time.
TIMES = re.compile(
    r' *\d+\.\d+ m?s\b|(  [BC]TF \d+\.\d\b)+|(?<=": )\d+(\.\d+(e-\d+)?|e-\d+)(?=,?$)', re.M)
SHOWN_LINES = 12

# What a case did: its status, its two streams, and a line for each file that it left.
Outcome = dict[str, str]


def run(*command: str | Path, env: dict[str, str] | None = None) -> str:
    result = subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            text=True)
    if result.returncode:
        sys.exit(f"{result.stdout}compare: failed: {' '.join(map(str, command))}")
    return result.stdout.strip()


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """A directory of the cache, which is made once, however many ask for it at a time."""
    directory = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / ".done").exists():
            print(f"Making {directory}", file=sys.stderr)
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            make(directory)
            (directory / ".done").touch()
    return directory


def build_commit(commit: str, directory: Path) -> None:
    run("git", "-C", ROOT, "archive", "-o", directory / "source.tar", commit)
    run("tar", "-C", directory, "-xf", directory / "source.tar")
    run("meson", "setup", "-Dtests=disabled", directory / "build", directory)
    run("ninja", "-C", directory / "build")


def environment_for(build: Path, links: Path) -> dict[str, str]:
    """An environment that finds the build's programs and libraries, by links made in `links`."""
    links.mkdir()
    for target in json.loads((build / "meson-info" / "intro-targets.json").read_text()):
        for path in map(Path, target["filename"] if target["installed"] else []):
            # The loader asks for a library by the first number of its version.
            (links / re.sub(r"(\.so\.\d+)\..*", r"\1", path.name)).symlink_to(path)
    return {"PATH": f"{links}:{os.environ['PATH']}", "LD_LIBRARY_PATH": str(links),
            "PROGRAMS": str(links), "LC_ALL": "C.UTF-8"}


def make_inputs(old: Path, environment: dict[str, str], script: Path) -> Path:
    """Run a script that makes inputs with the old build, unless it ran on the same sources."""
    sources = [script, *sorted(path for path in (ROOT / "testdata").rglob("*") if path.is_file())]
    key = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return cached(f"{old.name}-{key[:12]}",
                  lambda directory: run("sh", script, directory, old, env=environment))


def kernel_inputs(old: Path, environment: dict[str, str]) -> Path:
    cached("reference", lambda _: reference.fetch())
    environment = {**environment, "VMLINUX": str(reference.vmlinux()),
                   "MODULES": str(next(reference.UNPACKED.glob("usr/lib/debug/lib/modules/*")))}
    return make_inputs(old, environment, HERE / "kernel.sh")


def read_groups() -> dict[str, list[str]]:
    text = re.sub(r"^#.*", "", (HERE / "cases").read_text(), flags=re.M)
    parts = re.split(r"^\[(\w+)\]$", text.replace("\n\t", " "), flags=re.M)
    return {name: list(filter(None, lines.splitlines()))
            for name, lines in zip(parts[1::2], parts[2::2])}


def expand(line: str, inputs: Path) -> Iterator[str]:
    """The cases of a line: one for each way to choose from its {A|B} and {PATTERN*}."""
    choice = CHOICE.search(line)
    if not choice:
        yield " ".join(line.split())
        return
    for word in choice[1].split("|"):
        names = sorted(path.name for path in inputs.glob(word)) if word.endswith("*") else [word]
        if not names:
            sys.exit(f"compare: no input matches {word}")
        for name in names:
            yield from expand(line[:choice.start()] + name + line[choice.end():], inputs)


def describe_file(path: Path) -> str:
    if path.is_symlink():
        return f"link to {path.readlink()}"
    digest = hashlib.sha256(path.read_bytes()).hexdigest()[:16] if path.is_file() else ""
    return f"mode {path.stat().st_mode:o} {digest}"


def run_case(case: str, inputs: Path, environment: dict[str, str], scratch: Path) -> Outcome:
    """Run the case in a new directory, with a copy of each input that it names."""
    scratch.mkdir()
    named = [inputs / word for word in set(re.findall(r"\w[\w.-]*", case))]
    if present := list(filter(os.path.lexists, named)):
        run("cp", "-a", *present, scratch)
    result = subprocess.run(["sh", "-c", case], cwd=scratch, env=environment, capture_output=True,
                            stdin=subprocess.DEVNULL, errors="backslashreplace")
    files = "".join(f"{path.relative_to(scratch)}: {describe_file(path)}\n"
                    for path in sorted(scratch.rglob("*")))
    shutil.rmtree(scratch)
    return {"status": str(result.returncode), "stdout": result.stdout, "stderr": result.stderr,
            "files": files}


def options_in(help: str) -> set[str]:
    help = re.sub(r"--\[no-\]([\w-]+)", r"--\1 --no-\1", help)
    help = re.sub(r"(--\w+)\{(.*?)\}", lambda m: m[1] + m[2].replace(",", f" {m[1]}"), help)
    return set(OPTION.findall(help))


def differences(old: Outcome, new: Outcome) -> Iterator[str]:
    if old["stdout"].startswith("Usage: "):
        # Help may be laid out anew, but must name the same options.
        missing = options_in(old["stdout"]) - options_in(new["stdout"])
        yield from (f"  the help no longer names {option}" for option in sorted(missing))
        new = {**new, "stdout": old["stdout"]}
    for part in (part for part in old if old[part] != new[part]):
        lines = [TIMES.sub(" TIME", side[part]).split("\n") for side in (old, new)]
        # From the first line that differs, since difflib is slow on a whole kernel's types.
        pairs = enumerate(itertools.zip_longest(*lines))
        first = next((number for number, (a, b) in pairs if a != b), None)
        if first is not None:
            yield f"  {part}, from line {first + 1}:"
            shown = difflib.ndiff(lines[0][first:][:SHOWN_LINES], lines[1][first:][:SHOWN_LINES])
            yield from (f"    {line[:200]}" for line in shown if line[0] in "+-")


def parse_arguments(groups: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/compare", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("-k", metavar="TEXT", default="", help="run only the cases with this text")
    parser.add_argument("-v", action="store_true",
                        help="print each case, with REV's status and first message")
    parser.add_argument("rev", metavar="REV")
    parser.add_argument("groups", metavar="GROUP", nargs="*", default=groups,
                        help=f"{', '.join(groups)}, or testdata for all but kernel; default: all")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.groups) - {*groups, "testdata"}:
        parser.error(f"there is no group {min(unknown)}")
    if "testdata" in arguments.groups:
        arguments.groups += [group for group in groups if group != "kernel"]
    return arguments


def main(scratch: Path) -> int:
    groups = read_groups()
    arguments = parse_arguments(list(groups))
    commit = run("git", "-C", ROOT, "rev-parse", "--verify", f"{arguments.rev}^{{commit}}")
    old = cached(commit[:12], lambda directory: build_commit(commit, directory))
    sides = [environment_for(old / "build", scratch / "old"),
             environment_for(arguments.build, scratch / "new")]
    cases = []
    for group in filter(arguments.groups.__contains__, groups):
        inputs = (kernel_inputs(old, sides[0]) if group == "kernel"
                  else make_inputs(old, sides[0], HERE / "testdata.sh"))
        # Choices within choices give some cases many times.
        distinct = dict.fromkeys(case for line in groups[group] for case in expand(line, inputs))
        cases += [(case, inputs) for case in distinct if arguments.k in case]

    def compare(number: int) -> bool:
        case, inputs = cases[number]
        before, after = (run_case(case, inputs, side, scratch / str(number)) for side in sides)
        found = list(differences(before, after))
        if arguments.v:
            message = before["stderr"].partition("\n")[0]
            print(f"{case} => {before['status']} {message}\n", end="")
        if found:
            print("\n".join([f"$ {case}", *found, ""]), end="", flush=True)
        return bool(found)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        different = sum(pool.map(compare, range(len(cases))))
    print(f"{len(cases)} cases, {different} differ from {arguments.rev}")
    return 1 if different or not cases else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="dwarf2ctf-compare-") as temporary:
        sys.exit(main(Path(temporary)))
