"""Debian's packages, unpacked into a cache and not installed."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dwarf2ctf"
# Before an apt command, it chooses Debian's unstable and experimental.
NEWEST = [str(Path(__file__).parent.parent / "newest-apt")]


def numbers_in(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", name)]


def versions(pattern: str, at_least: int = 1, suites: Sequence[str] = ()) -> list[str]:
    """As NAME=VERSION, oldest first."""

    def ask(*words: str) -> list[str]:
        return subprocess.check_output([*suites, "apt-cache", *words], text=True).splitlines()

    names = [line.split()[0] for line in ask("search", "--names-only", pattern)]
    table = ask("madison", *names) if names else []
    rows = {"=".join(line.replace("|", " ").split()[:2]) for line in table}
    if len(rows) < at_least:
        sys.exit(f"bench: apt knows too few versions of {pattern}; run apt-get update")
    return sorted(rows, key=numbers_in)


def unpack(folder: Path, packages: Sequence[str], files: Sequence[str],
           suites: Sequence[str] = ()) -> None:
    """Only the files that match a pattern, or all of them if there is none."""
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    subprocess.run([*suites, "apt-get", "-qq", "download", *packages], cwd=partial, check=True)
    extract = ["tar", "-x", "--wildcards", *(f"./{file}" for file in files)]
    for archive in list(partial.glob("*.deb")):
        with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", archive], stdout=subprocess.PIPE) as p:
            subprocess.run(extract, stdin=p.stdout, cwd=partial, check=True)
        archive.unlink()
    partial.rename(folder)


def unpacked(package: str, *files: str, suites: Sequence[str] = ()) -> Path:
    """The folder that holds those files of NAME=VERSION."""
    stems = (re.split("[-.]", Path(file).name)[0] for file in files)
    folder = CACHE / "packages" / "+".join([package, *stems])
    if not folder.exists():
        unpack(folder, [package], files, suites)
    return folder


def newest_program(name: str) -> list[str]:
    """How to run the program of that package of unstable, on unstable's own libraries."""
    folder = CACHE / "packages" / versions(f"^{name}$", suites=NEWEST)[-1]
    if not folder.exists():
        plan = [*NEWEST, "apt-get", "--simulate", "--no-install-recommends", "install", name]
        needed = re.findall(r"^Inst (\S+)", subprocess.check_output(plan, text=True), re.MULTILINE)
        unpack(folder, needed, [], NEWEST)
    loader = max(folder.glob("usr/lib/*/ld-linux*"))
    return [str(loader), "--library-path", str(loader.parent), str(folder / "usr/bin" / name)]
