"""Debug packages with compressed C++, beside the kernel: the cost of each MB of DWARF."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import packages
from measure import MIB, Command, print_table, seconds, size

# For each row: the packages whose largest files are converted, and how many times the kernel's
# CPU time a MB of them may take.
ROWS = {
    "cxx": (["openjdk-17-dbg", "librados2-dbg"], 3),
    "dwz": (["binutils-x86-64-linux-gnu-dbg"], 5),
}
MEMORY_BEYOND_DWARF = 64 * MIB


def conversion(convert: Sequence[str], package: str) -> Command:
    root = packages.unpacked(packages.versions(f"^{package}$")[-1])
    files = root.glob("usr/lib/debug/.build-id/*/*.debug")
    return Command([*convert, "--root", root, max(files, key=lambda path: path.stat().st_size)])


def dwarf_bytes(command: Command) -> int:
    return int(json.loads(command.samples[0].output)["total"]["dwarf_bytes"])


def cost(command: Command) -> float:
    return command.cpu / dwarf_bytes(command) * 1e6


def report(names: Sequence[str], convert: Sequence[str], vmlinux: Path, runs: int) -> None:
    kernel = Command([*convert, vmlinux])
    rows = [(package, conversion(convert, package), ROWS[name][1])
            for name in names for package in ROWS[name][0]]
    for command in [kernel, *(command for _, command, _ in rows)] * runs:
        command.run()
    table = [["Largest file of", "DWARF", "Wall", "CPU for each MB", "Times the kernel's", "Target",
              "Peak RSS", "Target"]]
    for title, command, target in [("The reference kernel", kernel, 0), *rows]:
        dwarf = dwarf_bytes(command)
        table.append([title, size(dwarf), seconds(command.wall), seconds(cost(command)),
                      f"{cost(command) / cost(kernel):.2f}", f"{target or ''}",
                      size(command.peak), size(dwarf + MEMORY_BEYOND_DWARF) if target else ""])
    print_table(table)
