"""The reference input: Debian's cloud kernel with its debug information, in a cache."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dwarf2ctf"
UNPACKED = CACHE / "reference"
PACKAGE = r"^linux-image-6\.12\.[0-9].*-cloud-amd64-dbg$"


def numbers_in(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", name)]


def newest_package() -> str:
    if not shutil.which("apt-cache"):
        sys.exit(f"bench: unpack Debian's linux-image-6.12.*-cloud-amd64-dbg into {UNPACKED}")
    listing = subprocess.check_output(["apt-cache", "search", "--names-only", PACKAGE], text=True)
    names = [line.split()[0] for line in listing.splitlines()]
    if not names:
        sys.exit("bench: apt knows no linux-image-6.12.*-cloud-amd64-dbg; run apt-get update")
    return max(names, key=numbers_in)


def fetch() -> None:
    """Download and unpack the package, unless that was done before."""
    if UNPACKED.exists():
        return
    name = newest_package()
    CACHE.mkdir(parents=True, exist_ok=True)
    if not any(CACHE.glob(f"{name}_*.deb")):
        subprocess.run(["apt-get", "download", name], cwd=CACHE, check=True)
    partial = UNPACKED.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    subprocess.run(["dpkg-deb", "-x", max(CACHE.glob(f"{name}_*.deb")), partial], check=True)
    partial.rename(UNPACKED)


def vmlinux() -> Path:
    return max(UNPACKED.glob("usr/lib/debug/boot/vmlinux-*"))


def modules() -> list[Path]:
    return sorted(UNPACKED.glob("usr/lib/debug/lib/modules/**/*.ko"))


def clang_vmlinux() -> Path:
    """Where scripts/kernel-check leaves the small kernel."""
    return CACHE / "kernel-check" / "clang" / "vmlinux"
