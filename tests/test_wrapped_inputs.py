"""Types as people have them: on standard input, compressed, and in a Linux boot image."""

import os
import pty
import random
import stat
import struct

import pytest
from harness import CLANG, assert_refused, check, compile_c, dwarf2ctf, refusal, run, section
from objects import assert_runs, assert_typed, make_program

KERNEL = "struct page { long flags; struct page *next; } first_page;"
MODULE = KERNEL + "struct cache { struct page page; int count; } cache;"
# As Linux's scripts/Makefile.lib and scripts/xz_wrap.sh run them.
COMPRESSORS = {
    "gzip": "gzip -n -9",
    "xz": "xz --check=crc32 --x86 --lzma2=dict=1MiB",
    "zstd": "zstd",
    "lz4": "lz4 -l",
    "lz4-frame": "lz4",
}
NOISE = random.Random(1).randbytes(5000)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    directory = tmp_path_factory.mktemp("built")
    dwarf2ctf(compile_c(directory / "vmlinux", KERNEL))
    dwarf2ctf("--btf", compile_c(directory / "program.o", "int counter;"))
    compile_c(directory / "module.o", MODULE)
    dwarf2ctf("--btf", "--parent", "vmlinux", "module.o", "-o", "module.ko", cwd=directory)
    check(directory / "module.ko", "btf", "member cache.page at 0 type struct page",
          parent=directory / "vmlinux")
    return directory


def compress(codec, data):
    return run(*COMPRESSORS[codec].split(), "-c", input=data, text=False).stdout


def payload(codec, kernel):
    """The build appends the size, unless the stream already ends with it."""
    return compress(codec, kernel) + struct.pack("<I", len(kernel)) * (codec != "gzip")


def bzimage(packed):
    """By Documentation/arch/x86/boot.rst: three sectors of setup, then code around the payload."""
    setup = bytearray(4 * 512)
    setup[0x1f1] = 3
    struct.pack_into("<H2x4sH", setup, 0x1fe, 0xaa55, b"HdrS", 0x20f)
    struct.pack_into("<II", setup, 0x248, len(NOISE), len(packed))
    return bytes(setup) + NOISE + packed + NOISE


def zboot(packed):
    header = struct.pack("<4s4sII48x", b"MZ", b"zimg", 64 + len(NOISE), len(packed))
    return header + NOISE + packed + NOISE


def image(*parts):
    """An arm64 Image, whose code also has BTF's magic number and version."""
    return struct.pack("<56x4s4x", b"ARMd") + (b"\x9f\xeb\1\0" + NOISE).join([b"", *parts, b""])


def memory_of(built):
    """The kernel's BTF lies between those of two BPF programs."""
    small = section(built / "program.o", ".BTF")
    return image(small, section(built / "vmlinux", ".BTF"), small)


def through_pipe(data, *arguments, **options):
    return dwarf2ctf(*arguments, input=data, text=False, **options).stdout


def btf_dump(path):
    return run("bpftool", "btf", "dump", "file", path).stdout


@pytest.mark.parametrize("codec", COMPRESSORS)
@pytest.mark.parametrize("kind", ["bzImage", "zboot", "Image", "bare"])
def test_wrapped_btf_is_read_and_is_a_parent(kind, codec, built, tmp_path):
    path, kernel = tmp_path / "wrapped", built / "vmlinux"
    path.write_bytes({
        "bzImage": lambda: bzimage(payload(codec, kernel.read_bytes() + NOISE)),
        "zboot": lambda: zboot(payload(codec, memory_of(built))),
        "Image": lambda: compress(codec, memory_of(built)),
        "bare": lambda: compress(codec, section(kernel, ".BTF")),
    }[kind]())
    assert dwarf2ctf("dump", path).stdout == btf_dump(kernel)
    dwarf2ctf("--btf", "--parent", path, built / "module.o", "-o", tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == (built / "module.ko").read_bytes()


def test_image_of_either_byte_order(built, tmp_path):
    big = compile_c(tmp_path / "big.o", KERNEL, cc=CLANG, flags=("-c", "--target=aarch64_be"))
    dwarf2ctf(big)
    assert through_pipe(image(section(big, ".BTF")), "dump", "-").decode() == btf_dump(big)
    assert through_pipe(memory_of(built), "dump", "-").decode() == btf_dump(built / "vmlinux")


def test_lz4_of_several_blocks(built):
    memory = image(bytes((8 << 20) - 5100), section(built / "vmlinux", ".BTF"))
    shown = through_pipe(zboot(payload("lz4", memory)), "dump", "-")
    assert shown.decode() == btf_dump(built / "vmlinux")


def test_compressed_ctf(built):
    ctf = section(built / "vmlinux", ".SUNW_ctf")
    assert b"struct page (16 bytes)" in through_pipe(compress("zstd", ctf), "dump", "-")


@pytest.mark.parametrize("codec", COMPRESSORS)
def test_stream_that_is_cut_short(codec, built, tmp_path):
    path = tmp_path / "wrapped"
    for data in (compress(codec, section(built / "vmlinux", ".BTF"))[:-20],
                 zboot(compress(codec, memory_of(built))[:-20])):
        path.write_bytes(data)
        assert "truncated or damaged" in refusal("dump", path)


def test_boot_images_that_give_nothing(built, tmp_path):
    path = tmp_path / "vmlinuz"
    for data, cause in [
        (bzimage(payload("gzip", (built / "module.o").read_bytes())), "CONFIG_DEBUG_INFO_BTF"),
        (image(), "CONFIG_DEBUG_INFO_BTF"),
        (bzimage(b"BZh9" + NOISE), "not compressed with gzip, xz, zstd or LZ4"),
        (bzimage(NOISE)[:8000], "runs past the end"),
        (compress("gzip", NOISE), "not an ELF file, nor"),
    ]:
        path.write_bytes(data)
        assert cause in refusal("dump", path)


def test_lz4_module_is_not_rewritten(built, tmp_path):
    path = tmp_path / "module.ko.lz4"
    path.write_bytes(compress("lz4-frame", (built / "module.o").read_bytes()))
    assert_refused(path, "LZ4 is read, but not written")


@pytest.mark.threads
@pytest.mark.parametrize("command", [
    "dump {}", "dump --dwarf {}", "show {} page", "dump --parent {} module.ko",
    "diff --dwarf --btf {}", "diff --parent {} module.ko module.ko",
    "verify -q --parent {} module.ko module.ko", "-q --btf-file - {}",
    "-q --btf-file - --parent {} module.o", "-q -o - {}",
])
def test_standard_input_is_like_the_file(command, built):
    wanted = dwarf2ctf(*command.format("vmlinux").split(), cwd=built, text=False).stdout
    words = command.format("-").split()
    assert through_pipe((built / "vmlinux").read_bytes(), *words, cwd=built) == wanted
    with open(built / "vmlinux", "rb") as file:
        assert dwarf2ctf(*words, cwd=built, stdin=file, text=False).stdout == wanted


def test_standard_input_is_read_from_where_it_stands(built, tmp_path):
    (tmp_path / "joined").write_bytes(NOISE + (built / "vmlinux").read_bytes())
    with open(tmp_path / "joined", "rb", buffering=0) as file:
        file.seek(len(NOISE))
        assert dwarf2ctf("dump", "-", stdin=file).stdout == btf_dump(built / "vmlinux")


def test_converting_standard_input(tmp_path):
    path, out = make_program(tmp_path / "program"), tmp_path / "out"
    through_pipe(path.read_bytes(), "-", "-o", out, umask=0o027)
    assert stat.S_IMODE(out.stat().st_mode) == 0o750
    assert_typed(out)
    assert_runs(out)
    before = path.read_bytes()
    with open(path, "rb") as file:
        assert "name an output with -o" in refusal("-", stdin=file)
        assert "is an input" in refusal("--btf-file", path, "-", stdin=file)
    assert path.read_bytes() == before


def test_a_terminal_is_not_waited_for():
    leader, follower = pty.openpty()
    assert "standard input is a terminal" in refusal("dump", "-", stdin=follower)
    os.close(leader)
    os.close(follower)
