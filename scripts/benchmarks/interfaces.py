"""diff --abi on pairs of Debian 12's packages: beside abidiff, or on kernels beside plain diff."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import reference
from measure import Command, print_table, seconds, size

ABIDIFF_STATUSES = (0, 4, 12)


class Pair(NamedTuple):
    title: str
    packages: str  # a pattern for apt; its oldest and newest versions are compared
    file: str  # a pattern in each
    source: str = "--dwarf"
    is_kernel: bool = False


KERNEL = r"^linux-image-6\.1\.0-[0-9]+-cloud-amd64-dbg$", "usr/lib/debug/boot/vmlinux-*"
PAIRS = [
    Pair("libstdc++ 11 and 12", r"^libstdc\+\+6-1[12]-dbg$", "usr/lib/*/debug/libstdc++.so.6.0.??"),
    Pair("Two updates of libpython3.11d", r"^libpython3\.11-dbg$", "usr/lib/*/libpython*.so.1.0"),
    Pair("Two Linux 6.1, from DWARF", *KERNEL, is_kernel=True),
    Pair("Two Linux 6.1, from BTF", *KERNEL, source="--btf", is_kernel=True),
]


def versions(pattern: str) -> list[str]:
    """As NAME=VERSION, oldest first."""
    found = subprocess.check_output(["apt-cache", "search", "--names-only", pattern], text=True)
    names = [line.split()[0] for line in found.splitlines()]
    table = subprocess.check_output(["apt-cache", "madison", *names], text=True) if names else ""
    rows = {"=".join(line.replace("|", " ").split()[:2]) for line in table.splitlines()}
    if len(rows) < 2:
        sys.exit(f"bench: apt knows no two versions of {pattern}; run apt-get update")
    return sorted(rows, key=reference.numbers_in)


def unpacked(package: str, file: str) -> Path:
    folder = reference.CACHE / "interfaces" / package
    if not folder.exists():
        partial = folder.with_name(f"{package}.partial")
        partial.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", package], cwd=partial, check=True)
        (archive,) = partial.glob("*.deb")
        with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", archive], stdout=subprocess.PIPE) as p:
            only_the_file = ["tar", "-x", "--wildcards", f"./{file}"]
            subprocess.run(only_the_file, stdin=p.stdout, cwd=partial, check=True)
        archive.unlink()
        partial.rename(folder)
    return max(folder.glob(file))


def report(program: Path, runs: int) -> None:
    table = [["Pair", "Tool", "Wall", "CPU", "Peak RSS", "Times as fast", "Target"]]
    for pair in PAIRS:
        packages = versions(pair.packages)
        files = [unpacked(package, pair.file) for package in (packages[0], packages[-1])]
        ours = Command([program, "diff", "--abi", pair.source, *files], statuses=(0, 1))
        if pair.is_kernel:
            name, target = "diff", 0.5
            other = Command([program, "diff", pair.source, *files], statuses=(0, 1))
        else:
            name, target = "abidiff", 25
            other = Command(["abidiff", *files], statuses=ABIDIFF_STATUSES)
        for command in [other, ours] * runs:
            command.run()
        first, second = ([seconds(c.wall), seconds(c.cpu), size(c.peak)] for c in (ours, other))
        ratio = other.wall / ours.wall
        table.append([pair.title, "diff --abi", *first, f"{ratio:.2f}", f"{target}"])
        table.append(["", name, *second, "", ""])
    print_table(table)
