"""Times dwarf2ctf beside pahole ($PAHOLE, or the one on the PATH), in alternating runs.

Rows; the default is all but abi and scaling:
  btf        the reference vmlinux to BTF
  both       the same to compressed CTF and BTF, beside pahole's BTF alone
  zlib zstd  the same to BTF, from compressed debug sections
  newest     the vmlinux of Debian's unstable or experimental, beside the pahole there
  modules    all the reference's modules to split BTF, in place (pahole needs a minute a run)
  module     one small module through dwarf2ctf-pahole, as kbuild calls it
  amdgpu     the same for the largest module of a full kernel
  clang      the small clang-built kernel that scripts/kernel-check leaves
  threads    the reference vmlinux to BTF, beside one thread
  questions  what show answers from the reference kernel's BTF, beside pahole and pfunct
  cxx dwz    compressed C++, and a file after dwz -m, beside the kernel's cost for each MB
  abi        diff --abi on pairs of Debian's packages, beside abidiff or plain diff
  scaling    generated inputs at two sizes; or some of them, by name: units, structs, members,
             chains, namesakes, clashes, namespaces, diff, names, parent, archive
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import chart
import costs
import interfaces
import packages
import reference
import scaling
from measure import MIB, Command, file_sizes, print_table, seconds, size

KERNEL_ROWS = ["btf", "both", "zlib", "zstd", "newest", "modules", "module", "amdgpu", "clang",
               "threads", "questions"]
PAHOLE = os.environ.get("PAHOLE", "pahole")
KBUILD_FLAGS = ["-J", "--btf_gen_floats", "--lang_exclude=rust"]
NEWEST_KBUILD_FLAG = ("--btf_features=encode_force,var,float,enum64,decl_tag,type_tag,"
                      "optimized_func,consistent_func,decl_tag_kfuncs,attributes")
# What is asked, in show's words and in the other tool's.
QUESTIONS = [
    ("A struct's layout", ["task_struct"], [PAHOLE, "-C", "task_struct"]),
    ("The member at an offset", ["task_struct+0x9c8"], [PAHOLE, "-E", "-C", "task_struct"]),
    ("An enum's value", ["skb_drop_reason=5"], [PAHOLE, "-C", "skb_drop_reason"]),
    ("What embeds a type", ["--users", "list_head"], [PAHOLE, "-i", "list_head"]),
    ("What takes a type", ["--users", "sk_buff"], ["pfunct", "-c", "sk_buff"]),
    ("A smaller order", ["--reorder", "task_struct"], [PAHOLE, "-R", "-C", "task_struct"]),
    ("What could shrink", ["--sizes=saving"], [PAHOLE, "--packable"]),
]


class Row(NamedTuple):
    work: str
    ours: Command
    other: Command
    target: float  # how many times as fast
    most_memory: int = 0  # in MiB
    other_name: str = "pahole"
    repeats: int = 1  # for each run asked for; short work needs more


def stored_btf_size(paths: Sequence[Path]) -> int:
    headers = subprocess.check_output(["readelf", "-SW", *paths], text=True)
    return sum(int(n, 16) for n in re.findall(r" \.BTF +PROGBITS +\w+ \w+ (\w+)", headers))


def pahole_version(program: Sequence[str]) -> str:
    return "pahole " + subprocess.check_output([*program, "--version"], text=True).strip()


def copy_afresh(originals: Sequence[Path], copies: Sequence[Path]) -> None:
    for original, copy in zip(originals, copies):
        copy.unlink(missing_ok=True)
        shutil.copyfile(original, copy)
    if file_sizes(*copies)() > 64 * MIB:
        os.sync()  # or the run would compete with the writing of the copies


def writing(words: Sequence[str], *outputs: Path) -> Command:
    """Each run starts without its outputs: pahole does not truncate a longer file."""

    def remove_outputs() -> None:
        for output in outputs:
            output.unlink(missing_ok=True)

    return Command(words, file_sizes(*outputs), remove_outputs)


class Bench:
    def __init__(self, programs: Path, threads: int, scratch: Path) -> None:
        self.programs, self.threads, self.scratch = programs, threads, scratch
        self.vmlinux = reference.vmlinux()
        self.our_btf = self.convert(self.vmlinux, ["btf"], threads)
        self.their_btf = self.pahole(self.vmlinux)

    def convert(self, kernel: Path, formats: Sequence[str], threads: int) -> Command:
        outputs = [self.scratch / f"ours.{name}" for name in formats]
        options = [f"--{name}-file={path}" for name, path in zip(formats, outputs)]
        words = [str(self.programs / "dwarf2ctf"), f"-j{threads}", "--json", *options, str(kernel)]
        return writing(words, *outputs)

    def pahole(self, kernel: Path, program: Sequence[str] = (PAHOLE,)) -> Command:
        output = self.scratch / "pahole.btf"
        words = [*program, f"-j{self.threads}", f"--btf_encode_detached={output}", str(kernel)]
        return writing(words, output)

    def in_place(self, modules: Sequence[Path], *commands: Sequence[str]) -> list[Command]:
        """Commands on fresh copies of the modules, named as {directory}, {first} or {list}."""
        directory = Path(tempfile.mkdtemp(dir=self.scratch))
        copies = [directory / f"{number}-{path.name}" for number, path in enumerate(modules)]
        names = {"directory": directory, "first": copies[0], "list": directory.with_suffix(".txt")}
        names["list"].write_text("".join(f"{copy}\n" for copy in copies))
        return [
            Command(
                [word.format_map(names) for word in words],
                lambda: stored_btf_size(copies),
                lambda: copy_afresh(modules, copies),
            )
            for words in commands
        ]

    def modules_row(self) -> Row:
        modules, base = reference.modules(), str(self.vmlinux)
        ours, theirs = self.in_place(
            modules,
            [str(self.programs / "dwarf2ctf"), f"-j{self.threads}", "--btf", "--replace-btf",
             "--parent", base, "{directory}"],
            ["xargs", "-a", "{list}", "-d\n", "-n1", f"-P{self.threads}",
             PAHOLE, *KBUILD_FLAGS, "--btf_base", base],
        )
        return Row(f"Its {len(modules)} modules to split BTF, in place", ours, theirs, 35, 128)

    def as_kbuild(self, module: Path, base: Path) -> tuple[Command, Command]:
        flags = [*KBUILD_FLAGS, f"-j{self.threads}", "--btf_base", str(base), "{first}"]
        ours, theirs = self.in_place(
            [module], [str(self.programs / "dwarf2ctf-pahole"), *flags], [PAHOLE, *flags]
        )
        return ours, theirs

    def module_row(self) -> Row:
        by_size = sorted(reference.modules(), key=lambda path: path.stat().st_size)
        commands = self.as_kbuild(by_size[len(by_size) // 2], self.vmlinux)
        return Row("One module of median size, as kbuild calls it", *commands, 12, repeats=5)

    def to_btf(self, kernel: Path) -> tuple[Command, Command]:
        return self.convert(kernel, ["btf"], self.threads), self.pahole(kernel)

    def compressed_row(self, method: str) -> Row:
        kernel = self.scratch / f"vmlinux.{method}"
        subprocess.run(["objcopy", f"--compress-debug-sections={method}", self.vmlinux, kernel],
                       check=True)
        ours, theirs = self.to_btf(kernel)
        if method == "zlib":
            return Row("The same with zlib debug sections", ours, theirs, 15, 160)
        # Debian 12's pahole cannot read zstd.
        return Row("The same with zstd (pahole: uncompressed)", ours, self.their_btf, 15, 160)

    def newest_row(self) -> Row:
        kernel, pahole = reference.newest_vmlinux(), packages.newest_program("pahole")
        ours, theirs = (self.pahole(kernel, [*program, NEWEST_KBUILD_FLAG])
                        for program in ([str(self.programs / "dwarf2ctf-pahole")], pahole))
        return Row(f"Linux {kernel.parent.name}, with kbuild's features", ours, theirs, 0,
                   other_name=pahole_version(pahole))

    def question_rows(self) -> dict[str, Row]:
        btf, program = self.scratch / "questions.btf", self.programs / "dwarf2ctf"
        # Without the tags of kfuncs, each of which pahole 1.24 complains of.
        subprocess.run([f"{program}-pahole", "--btf_gen_floats", f"--btf_encode_detached={btf}",
                        self.vmlinux], check=True)
        return {
            work: Row(work, Command([program, "show", btf, *ours]),
                      Command([*theirs, "-F", "btf", btf]), 3,
                      other_name=Path(theirs[0]).name, repeats=3)
            for work, ours, theirs in QUESTIONS
        }

    def row(self, name: str) -> Row:
        match name:
            case "btf":
                return Row("Reference vmlinux to BTF", self.our_btf, self.their_btf, 25, 64)
            case "both":
                both = self.convert(self.vmlinux, ["ctf", "btf"], self.threads)
                return Row("The same to CTF and BTF (pahole: BTF)", both, self.their_btf, 12)
            case "zlib" | "zstd":
                return self.compressed_row(name)
            case "newest":
                return self.newest_row()
            case "modules":
                return self.modules_row()
            case "module":
                return self.module_row()
            case "amdgpu":
                return Row("amdgpu.ko of Linux 6.1", *self.as_kbuild(*reference.amdgpu()), 20, 160)
            case "clang":
                commands = self.to_btf(reference.clang_vmlinux())
                return Row("Small clang-built kernel to BTF", *commands, 15)
        alone = self.convert(self.vmlinux, ["btf"], 1)
        return Row(f"{self.threads} threads against 1", self.our_btf, alone, 1.7,
                   other_name="1 thread")


def run_rows(rows: Sequence[Row], runs: int) -> None:
    """A command that several rows share runs once in each round."""
    for number in range(runs):
        done = set()
        for row in rows:
            print(f"run {number + 1} of {runs}: {row.work}", file=sys.stderr)
            fresh = [command for command in (row.other, row.ours) if command not in done]
            for command in fresh * row.repeats:
                command.run()
            done.update(fresh)


def print_rows(rows: Sequence[Row]) -> None:
    table = [["Work", "Tool", "Wall", "CPU", "Peak RSS", "Output", "Times as fast", "Target"]]
    for row in rows:
        ours, other = (
            [seconds(command.wall), seconds(command.cpu), size(command.peak), size(command.size)]
            for command in (row.ours, row.other)
        )
        ratio = row.other.wall / row.ours.wall
        target = f"{row.target or ''}" + (f", {row.most_memory} MiB" if row.most_memory else "")
        table.append([row.work, "dwarf2ctf", *ours, f"{ratio:.2f}", target])
        table.append(["", row.other_name, *other, "", ""])
    print_table(table)


def print_serial_share(one_thread: Command) -> None:
    summaries = [json.loads(sample.output) for sample in one_thread.samples]
    outside = statistics.median(1 - s["stages"]["scan"] / s["seconds"] for s in summaries)
    locked = statistics.median(s["locked_seconds"] / s["seconds"] for s in summaries)
    print(f"\nOf one thread's time, {outside:.1%} lies outside the scan and {locked:.1%} under the "
          "shared table's lock (target: under 8% together).")


def compare(names: Sequence[str], options: argparse.Namespace, scratch: Path) -> None:
    reference.fetch()
    if "clang" in names and not reference.clang_vmlinux().exists():
        print("bench: the clang row needs scripts/kernel-check to run first", file=sys.stderr)
        names = [name for name in names if name != "clang"]
    bench = Bench(options.programs, options.threads, scratch)
    rows = {name: bench.row(name) for name in names if name != "questions"}
    questions = bench.question_rows() if "questions" in names else {}
    subprocess.run(["cat", bench.vmlinux], stdout=subprocess.DEVNULL, check=True)  # warm the cache
    run_rows([*rows.values(), *questions.values()], options.runs)

    print(f"{bench.vmlinux.name}, {pahole_version([PAHOLE])}, {options.threads} threads, "
          f"median of {options.runs} runs")
    print_rows([*rows.values(), *questions.values()])
    if "threads" in rows:
        print_serial_share(rows.pop("threads").other)
    if options.chart:
        pairs = [(row.work, row.ours.wall, row.other.wall) for row in rows.values()]
        options.chart.write_text(chart.draw(pairs))


def main() -> None:
    parser = argparse.ArgumentParser(
        "scripts/bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", default=[*KERNEL_ROWS, *costs.ROWS])
    parser.add_argument("-n", "--runs", type=int, default=3, help="of each command; default 3")
    parser.add_argument("-j", "--threads", type=int, default=2, help="for each tool; default 2")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the wall times")
    parser.add_argument("--programs", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()
    if unknown := set(options.rows) - {*KERNEL_ROWS, *costs.ROWS, "abi", "scaling", *scaling.ROWS}:
        parser.error(f"no row is called {min(unknown)}")
    if min(options.runs, options.threads) < 1:
        parser.error("the numbers of runs and threads start at 1")

    packages.CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=packages.CACHE) as scratch:
        if names := [name for name in KERNEL_ROWS if name in options.rows]:
            compare(names, options, Path(scratch))
        if names := [name for name in costs.ROWS if name in options.rows]:
            reference.fetch()
            convert = [str(options.programs / "dwarf2ctf"), f"-j{options.threads}", "--json",
                       f"--btf-file={scratch}/ours.btf"]
            costs.report(names, convert, reference.vmlinux(), options.runs)
        if "abi" in options.rows:
            interfaces.report(options.programs / "dwarf2ctf", options.runs)
        names = [name for name in scaling.ROWS if name in options.rows]
        if names or "scaling" in options.rows:
            scaling.report(names or list(scaling.ROWS), options.programs / "dwarf2ctf",
                           options.threads, Path(scratch), options.runs)


if __name__ == "__main__":
    main()
