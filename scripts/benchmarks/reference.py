"""The kernels that are measured. The reference is Debian 12's cloud kernel 6.12."""

from __future__ import annotations

import subprocess
from pathlib import Path

import packages

UNPACKED = packages.CACHE / "reference"
VMLINUX = "usr/lib/debug/boot/vmlinux-*"
AMDGPU = "usr/lib/debug/lib/modules/*/kernel/drivers/gpu/drm/amd/amdgpu/amdgpu.ko"


def fetch() -> None:
    """Download and unpack the reference, unless that was done before."""
    if not UNPACKED.exists():
        newest = packages.versions(r"^linux-image-6\.12\.[0-9].*-cloud-amd64-dbg$")[-1]
        packages.unpack(UNPACKED, [newest], [])


def vmlinux() -> Path:
    return max(UNPACKED.glob(VMLINUX))


def modules() -> list[Path]:
    return sorted(UNPACKED.glob("usr/lib/debug/lib/modules/**/*.ko"))


def clang_vmlinux() -> Path:
    """Where scripts/kernel-check leaves the small kernel."""
    return packages.CACHE / "kernel-check" / "clang" / "vmlinux"


def amdgpu() -> tuple[Path, Path]:
    """The largest module of Debian 12's full kernel, and its base."""
    newest = packages.versions(r"^linux-image-6\.1\.0-[0-9]+-amd64-dbg$")[-1]
    folder = packages.unpacked(newest, AMDGPU, VMLINUX)
    return max(folder.glob(AMDGPU)), max(folder.glob(VMLINUX))


def newest_vmlinux() -> Path:
    """The cloud kernel of Debian's unstable or experimental."""
    suites = packages.NEWEST
    subprocess.run([*suites, "apt-get", "-qq", "update"], check=True)
    newest = packages.versions(r"^linux-image-[0-9].*-cloud-amd64-dbg$", suites=suites)[-1]
    file = "usr/lib/debug/lib/modules/*/vmlinux"
    return max(packages.unpacked(newest, file, suites=suites).glob(file))
