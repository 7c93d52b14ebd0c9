"""Timing commands, and printing tables."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

MIB = 1 << 20


class Sample(NamedTuple):
    wall: float  # seconds
    cpu: float  # user and system seconds, children included
    peak: int  # the largest resident set of any one process, in bytes
    output: str


@dataclass(eq=False)
class Command:
    words: Sequence[str | Path]
    written: Callable[[], int] = lambda: 0  # the bytes of type information that a run left
    prepare: Callable[[], None] = lambda: None  # before each run, and not timed
    statuses: Sequence[int] = (0,)  # with which it may end
    samples: list[Sample] = field(default_factory=list)
    size: int = 0

    def run(self) -> None:
        self.prepare()
        self.samples.append(measure(self.words, self.statuses))
        self.size = self.written()

    @property
    def wall(self) -> float:
        return statistics.median(sample.wall for sample in self.samples)

    @property
    def cpu(self) -> float:
        return statistics.median(sample.cpu for sample in self.samples)

    @property
    def peak(self) -> int:
        return max(sample.peak for sample in self.samples)


def measure(words: Sequence[str | Path], statuses: Sequence[int]) -> Sample:
    """GNU time reports the memory, since a child of ours would start with our own peak."""
    with (tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as output,
          tempfile.NamedTemporaryFile() as messages):
        start = time.perf_counter()
        child = subprocess.Popen(
            ["time", "-q", "-f", "%M", "-o", peak.name, *words], stdout=output, stderr=messages
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        if child.returncode not in statuses:
            sys.exit(f"{Path(messages.name).read_text()}bench: failed: {' '.join(map(str, words))}")
        return Sample(wall, usage.ru_utime + usage.ru_stime, int(peak.read()) * 1024, output.read())


def file_sizes(*paths: Path) -> Callable[[], int]:
    return lambda: sum(path.stat().st_size for path in paths)


def seconds(value: float) -> str:
    return f"{value:.3g} s" if value >= 0.1 else f"{1000 * value:.3g} ms"


def size(value: int) -> str:
    return f"{value / MIB:.1f} MiB" if value >= MIB else f"{value / 1024:.1f} KiB"


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """As Markdown. The first row is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    print()
    for row in (rows[0], ["-" * width for width in widths], *rows[1:]):
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths)), "|")
