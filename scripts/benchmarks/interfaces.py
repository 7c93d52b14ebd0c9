"""diff --abi on pairs of Debian 12's packages: beside abidiff, or on kernels beside plain diff."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import packages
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


def report(program: Path, runs: int) -> None:
    table = [["Pair", "Tool", "Wall", "CPU", "Peak RSS", "Times as fast", "Target"]]
    for pair in PAIRS:
        versions = packages.versions(pair.packages, at_least=2)
        files = [max(packages.unpacked(package, pair.file).glob(pair.file))
                 for package in (versions[0], versions[-1])]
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
