"""Every kind of file that holds DWARF: machines, compression, archives, modules, debug files."""

import gzip
import lzma
import os
import shutil
import struct

import pytest

from harness import (
    CLANG, GCC, assert_refused, build_case, check, compile_c, dwarf2ctf, program, refusal, run,
    section,
)
from objects import (
    ALIAS, MAIN, UNIT, assert_runs, assert_typed, complaints, elf_of, make_object, make_program,
    patch, sections_of,
)

TARGETS = """
    x86_64-linux-gnu x86_64-linux-gnux32 i386-linux-gnu arm-linux-gnueabi thumbv7-linux-gnueabi
    armeb-linux-gnueabi aarch64-linux-gnu aarch64_be-linux-gnu riscv32-linux-gnu riscv64-linux-gnu
    powerpc64le-linux-gnu powerpc64-linux-gnu powerpc-linux-gnu s390x-linux-gnu mips-linux-gnu
    mipsel-linux-gnu mips64-linux-gnuabi64 mips64el-linux-gnuabi64 loongarch64-linux-gnu
    sparc64-linux-gnu bpfel bpfeb
""".split()


@pytest.mark.parametrize("target", TARGETS)
def test_relocatable_object(target, tmp_path):
    version = 4 + TARGETS.index(target) % 2
    common = "-fno-common" if target.startswith("bpf") else "-fcommon"
    flags = (f"--target={target}", "-O1", "-ffunction-sections", common, f"-gdwarf-{version}")
    path = make_object(tmp_path / "unit.o", *flags, cc=CLANG)
    if target.startswith("bpf"):
        run("llvm-objcopy-22", "-w", "-R", "*.BTF*", path)
    dwarf2ctf(path)
    assert_typed(path)


@pytest.mark.parametrize("flags", ["-m32 -O2 -fPIC", "-m64 -O2 -fcommon", "-gdwarf64 -g3"])
def test_gcc_object_keeps_its_sections(flags, tmp_path):
    path = make_object(tmp_path / "unit.o", *flags.split())
    before = sections_of(path)
    dwarf2ctf(path)
    assert_typed(path)
    assert sections_of(path) == before


def test_unknown_relocation_is_named(tmp_path):
    path = make_object(tmp_path / "unit.o")
    patch(path, elf_of(path).find(".rela.debug_info").offset + 8, "<I", 200)
    assert_refused(path, ".debug_info+0x8: unknown x86-64 relocation type 200")


@pytest.mark.parametrize("kind", ["zlib", "zlib-gnu", "zstd"])
@pytest.mark.parametrize("flags", ["-c", "-c -m32", "-shared -fPIC"])
def test_compressed_sections(kind, flags, tmp_path):
    plain = compile_c(tmp_path / "plain", UNIT, flags=flags.split())
    packed = tmp_path / "packed"
    run("objcopy", f"--compress-debug-sections={kind}", plain, packed)
    assert section(packed, ".debug_info") != section(plain, ".debug_info")
    results = [dwarf2ctf("--btf-file=-", path, text=False).stdout for path in (plain, packed)]
    assert results[0] == results[1]


@pytest.mark.parametrize("flags", ["", "-no-pie", "-m32 -shared -fPIC -nostdlib"])
def test_other_tools_accept_a_converted_program(flags, tmp_path):
    sources = [UNIT] if "-shared" in flags else [UNIT, MAIN]
    path = compile_c(tmp_path / "program", *sources, flags=flags.split())
    sections, known = sections_of(path), complaints(path)
    headers = run("readelf", "-lW", path).stdout
    dwarf2ctf(path)
    assert sections_of(path) == sections
    assert run("readelf", "-lW", path).stdout == headers
    assert complaints(path) <= known
    for tool in ("objcopy", "llvm-objcopy-22"):
        assert not run(tool, path, tmp_path / "copy").stderr
        assert section(tmp_path / "copy", ".BTF") == section(path, ".BTF")
    for tool in ("strip", "llvm-strip-22"):
        assert not run(tool, "-o", tmp_path / "copy", path).stderr
    if MAIN in sources:
        assert_runs(path)
        assert_runs(tmp_path / "copy")


def test_section_count_crosses_into_the_extended_form(tmp_path):
    base = make_object(tmp_path / "base.o")
    filler = range(0xFF00 - 1 - len(elf_of(base).sections))
    assembly = make_object(tmp_path / "unit.s", "-S")
    with assembly.open("a") as file:
        file.writelines(f".section .f{number}\n" for number in filler)
    run("as", assembly, "-o", base)
    count = len(elf_of(base).sections)
    assert count in (0xFEFE, 0xFEFF)
    dwarf2ctf(base)
    assert len(elf_of(base).sections) == count + 2
    assert struct.unpack_from("<H", base.read_bytes(), 60) == (0,)
    assert not run("llvm-readelf-22", "-h", base).stderr


def test_extended_section_numbers_survive(tmp_path):
    path = build_case("many-sections", tmp_path)
    before = run("llvm-readelf-22", "-sW", path).stdout
    dwarf2ctf(path)
    assert run("llvm-readelf-22", "-sW", path).stdout == before


def test_empty_allocated_btf_of_lld_is_filled(tmp_path):
    script, path = tmp_path / "script", tmp_path / "vmlinux"
    script.write_text("SECTIONS { .text : { *(.text) } .BTF : { start = .; KEEP(*(.BTF)) } }")
    run("ld.lld-22", "-T", script, "-e0", make_object(tmp_path / "unit.o"), "-o", path)
    assert section(path, ".BTF") == b""
    dwarf2ctf("--btf", path)
    once = path.read_bytes()
    dwarf2ctf("--btf", path)
    assert path.read_bytes() == once
    for tool in ("objcopy", "llvm-objcopy-22"):
        flags = ("--only-section=.BTF", "--set-section-flags", ".BTF=alloc,readonly")
        run(tool, *flags, "--strip-all", path, tmp_path / "btf.o")
        assert section(tmp_path / "btf.o", ".BTF") == section(path, ".BTF") != b""


def test_replaced_btf_loses_its_relocations(tmp_path):
    path = make_object(tmp_path / "unit.o", "--target=bpf", "-O1", cc=CLANG)
    assert section(path, ".rel.BTF")
    symbols = run("llvm-nm-22", path).stdout
    dwarf2ctf("--replace-btf", path)
    assert section(path, ".rel.BTF") is None
    assert run("llvm-nm-22", path).stdout == symbols
    assert_typed(path)


@pytest.mark.parametrize("archiver", ["ar", "llvm-ar-22 --format=bsd", "llvm-ar-22 --format=gnu"])
def test_archive_still_links(archiver, tmp_path):
    first = compile_c(tmp_path / "first.o", "int first(long x) { return x; }")
    plain = compile_c(tmp_path / "plain.o", "int plain;", flags=("-c", "-g0"))
    unit = make_object(tmp_path / "a-name-of-more-than-sixteen-letters.o")
    (tmp_path / "odd.txt").write_text("odd")
    archive, members = tmp_path / "lib.a", (first, tmp_path / "odd.txt", plain, unit)
    run(*archiver.split(), "rcs", archive, *members, env={"SYM64_THRESHOLD": 1})
    index = run("llvm-nm-22", "--print-armap", archive).stdout
    dwarf2ctf(archive)
    once = archive.read_bytes()
    dwarf2ctf(archive)
    assert archive.read_bytes() == once
    assert run("llvm-nm-22", "--print-armap", archive).stdout == index
    assert_runs(compile_c(tmp_path / "program", MAIN, archive, flags=()))
    untouched = plain.read_bytes()
    run("llvm-ar-22", "x", archive, cwd=tmp_path)
    assert_typed(unit)
    assert plain.read_bytes() == untouched
    assert (tmp_path / "odd.txt").read_text() == "odd"


def test_thin_and_truncated_archives_are_refused(tmp_path):
    unit = make_object(tmp_path / "unit.o")
    run("ar", "rcsT", tmp_path / "thin.a", unit)
    assert "thin archive" in refusal(tmp_path / "thin.a")
    run("ar", "rcs", tmp_path / "cut.a", unit)
    os.truncate(tmp_path / "cut.a", 1000)
    assert "truncated" in refusal(tmp_path / "cut.a")


def zstd(*flags):
    return lambda data: run("zstd", "-q", *flags, input=data, text=False).stdout


CODECS = {
    "": (bytes, bytes),
    ".gz": (gzip.compress, gzip.decompress),
    ".xz": (lzma.compress, lzma.decompress),
    ".zst": (zstd(), zstd("-d")),
}


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    """A module's bytes before and after conversion."""
    directory = tmp_path_factory.mktemp("module")
    path = make_object(directory / "unit.ko")
    (directory / "this").write_bytes(bytes(64))
    run("objcopy", "--add-section", f".gnu.linkonce.this_module={directory}/this", path)
    before = path.read_bytes()
    dwarf2ctf(path)
    assert_typed(path)
    return before, path.read_bytes()


def signed(image):
    signature = b"\x30\x82" + bytes(range(200))
    record = struct.pack(">8BI", 0, 0, 2, 0, 0, 0, 0, 0, len(signature))
    return image + signature + record + b"~Module signature appended~\n"


@pytest.mark.parametrize("suffix", CODECS)
def test_signed_module_needs_consent(suffix, module, tmp_path):
    compress, decompress = CODECS[suffix]
    path = tmp_path / f"unit.ko{suffix}"
    path.write_bytes(stored := compress(signed(module[0])))
    assert "--strip-signature" in refusal(path)
    dwarf2ctf("--btf-file", tmp_path / "bare", path)
    assert path.read_bytes() == stored
    dwarf2ctf("--strip-signature", path)
    assert decompress(path.read_bytes()) == module[1]


@pytest.mark.parametrize("suffix", [".gz", ".xz", ".zst"])
def test_compressed_module_is_written_back_for_the_kernel(suffix, module, tmp_path):
    compress, decompress = CODECS[suffix]
    path = tmp_path / f"unit.ko{suffix}"
    path.write_bytes(compress(module[0]))
    dwarf2ctf(path)
    assert decompress(path.read_bytes()) == module[1]
    if suffix == ".xz":
        listing = run("xz", "--robot", "-lvv", path).stdout
        assert "CRC32" in listing and "dict=1MiB" in listing
    os.truncate(path, path.stat().st_size - 3)
    assert "truncated or damaged" in refusal(path)


def split(path, debug_file, *, link=True):
    """Move the program's DWARF into a separate file."""
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", path, debug_file)
    run("objcopy", "--strip-debug", *[f"--add-gnu-debuglink={debug_file}"] * link, path)


@pytest.mark.parametrize("place, options", [
    ("root/bin/p.debug", ""),
    ("root/bin/.debug/p.debug", ""),
    ("root/usr/lib/debug/bin/p.debug", "--root root"),
    ("root/elsewhere/bin/p.debug", "--root root/ --debug-dir /elsewhere"),
    ("flat/p.debug", "--debug-dir flat"),
    ("any/name", "--debug-file any/name"),
])
def test_debug_file_by_link(place, options, tmp_path):
    (tmp_path / "root/bin").mkdir(parents=True)
    path = make_program(tmp_path / "root/bin/p", "-Wl,--build-id=none")
    split(path, tmp_path / place)
    dwarf2ctf(*options.split(), path, cwd=tmp_path)
    assert_typed(path)


@pytest.mark.parametrize("options", ["--debug-dir usr/lib/debug", "--root ."])
def test_debug_file_by_build_id(options, tmp_path):
    path = make_program(tmp_path / "p", "-Wl,--build-id=0xab0123456789")
    split(path, tmp_path / "usr/lib/debug/.build-id/ab/0123456789.debug", link=False)
    assert "--debug-file" in refusal(path)
    dwarf2ctf(*options.split(), path, cwd=tmp_path)
    assert_typed(path)


def test_debug_file_of_a_relocatable_object(tmp_path):
    path = make_object(tmp_path / "unit.ko", "-ffunction-sections")
    split(path, tmp_path / "unit.ko.debug")
    dwarf2ctf(path)
    assert_typed(path)


def test_program_without_a_section_table(tmp_path):
    path = make_program(tmp_path / "p", "-Wl,--build-id")
    shutil.copy(path, tmp_path / "whole")
    run("llvm-objcopy-22", "--strip-sections", path)
    dwarf2ctf("--debug-file", tmp_path / "whole", path)
    assert_runs(path)
    check(path, "btf", "struct packet size 16")


@pytest.mark.parametrize("build_id, link, cause", [
    ("sha1", True, "build id"), ("none", True, "checksum"), ("none", False, "lie elsewhere"),
])
def test_debug_file_of_another_build_is_refused(build_id, link, cause, tmp_path):
    path, debug_file = tmp_path / "p", tmp_path / "p.debug"
    split(make_program(path, f"-Wl,--build-id={build_id}"), debug_file, link=link)
    split(make_program(tmp_path / "other", "-O2", f"-Wl,--build-id={build_id}"), debug_file)
    assert_refused(path, cause, "--debug-file", debug_file)
    if link:
        assert_refused(path, cause)


@pytest.mark.parametrize("dwz_flags, options", [
    ("-r", ""),
    ("-r --dwarf-5", ""),
    ("-M /usr/lib/debug/.dwz/shared", "--root ."),
    ("-M /usr/lib/debug/.dwz/shared --dwarf-5", "--debug-dir usr/lib/debug"),
])
def test_file_shared_by_dwz(dwz_flags, options, tmp_path):
    shared = tmp_path / "usr/lib/debug/.dwz/shared"
    shared.parent.mkdir(parents=True)
    paths = [make_program(tmp_path / name) for name in ("p", "q")]
    run("dwz", "-m", shared, *dwz_flags.split(), *paths)
    dwarf2ctf(*options.split(), paths[0], cwd=tmp_path)
    assert_typed(paths[0])
    shutil.copy(paths[0], shared)
    assert "does not match" in refusal(*options.split(), paths[1], cwd=tmp_path)
    shared.unlink()
    assert "is missing" in refusal(*options.split(), paths[1], cwd=tmp_path)


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_object_without_its_debug_sections_still_links(cc, tmp_path):
    path = make_object(tmp_path / "unit.o", "-g3", "-fdebug-types-section", cc=cc)
    known, size = complaints(path), path.stat().st_size
    run(program("dwarf2ctf-ctfconvert"), "-l", "x", path, env={"DWARF2CTF_FLAVOR": "freebsd"})
    assert "debug" not in run("readelf", "-SW", path).stdout.split("\n", 1)[1]
    assert path.stat().st_size < size and complaints(path) <= known
    check(path, "ctf", ALIAS)
    for linker in ("-fuse-ld=bfd", "-fuse-ld=lld"):
        assert_runs(compile_c(tmp_path / "program", MAIN, path, cc=CLANG, flags=(linker,)))
