"""Usage: PYTHONPATH=tests python3 tests/fuzz/seeds.py DIR

Builds the fuzzers' first inputs from the tests' own sources, in DIR/TARGET.
"""

import gzip
import lzma
import sys
import tempfile
from pathlib import Path

import annotated_dwarf
from harness import CLANG, FORMATS, GCC, TESTDATA, compile_c, dwarf2ctf, run, section
from objects import UNIT, make_object

LARGEST = 24 * 1024
SEPARATOR = b"==child=="
TARGETS = "i386 thumbv7 aarch64_be riscv64 powerpc64 mips64el loongarch64 bpf".split()
GCC_FLAGS = ("-gdwarf-2", "-gdwarf-4 -O2", "-O2 -fdebug-types-section", "-gdwarf64", "-gz=zlib-gnu")
LINK = ("-O1", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro")
SEVERAL_UNITS = (
    (GCC, "-gz", ""),
    (GCC, "", "objcopy --compress-debug-sections=zstd"),
    (GCC, "", "dwz"),
    (GCC, "-flto", ""),
    (GCC, "-fdebug-types-section", ""),
)
SHARED = """
struct node {
    struct node *next, *previous;
    union { long number; const char *text; } value;
    enum colour { RED, BLACK } colour;
    unsigned char flags : 3, bytes[7];
    double (*weigh)(struct node *, short);
#ifdef __cplusplus
    template <class T> struct box { T held; T get() const; };
    box<int> boxed;
    int depth() const { return next ? 1 + next->depth() : boxed.get(); }
#endif
} NAME_root;
static inline long number(struct node *node) { return node->value.number; }
long NAME(struct node *node) {
#ifdef __cplusplus
    node += node->depth();
#endif
    return number(node) + number(node->next);
}
"""


def annotated_objects(work):
    for placement in annotated_dwarf.PLACEMENTS:
        unit = annotated_dwarf.Unit(placement, annotated_dwarf.sayable(placement))
        run("as", "-o", work / placement, input=annotated_dwarf.assembly(unit))
        yield work / placement


def files_of_several_units(work):
    """Yield files that are streamed, or whose units refer to each other."""
    for suffix in ("c", "cc"):
        sources = [work / f"{name}.{suffix}" for name in "ab"]
        for source in sources:
            source.write_text(SHARED.replace("NAME", source.stem))
        for number, (cc, flags, tool) in enumerate(SEVERAL_UNITS):
            path = work / f"several{number}{suffix}"
            run(cc, "-g", *LINK, *flags.split(), *sources, "-o", path)
            if tool:
                run(*tool.split(), path)
            yield path


def build_objects(work):
    """Yield ELF files with DWARF."""
    yield from annotated_objects(work)
    for script in sorted(TESTDATA.glob("cases/*/build.sh")):
        run("sh", script, work / script.parent.name)
        yield work / script.parent.name / "input"
    for target in TARGETS:
        yield make_object(work / target, f"--target={target}-linux", "-O1", cc=CLANG)
    for number, flags in enumerate(GCC_FLAGS):
        yield make_object(work / f"gcc{number}", *flags.split())
    yield make_object(work / "zstd", "-gz=zstd", cc=CLANG)
    yield make_object(work / "single", "-gsplit-dwarf=single", cc=CLANG)
    # Linked, so that references and strings are bytes of the DWARF rather than relocations.
    yield from files_of_several_units(work)
    sources = [path for path in sorted(TESTDATA.rglob("*.c*")) if path.suffix != ".config"]
    for number, source in enumerate(sources):
        for cc in (GCC, CLANG):
            path = work / f"{source.stem}-{number}-{cc}"
            if run(cc, "-g", *LINK, source, "-o", path, status=None).returncode == 0:
                yield path


def wrappings(work):
    """Yield the bytes of files that hold ELF images, or name other files."""
    unit = make_object(work / "a-member-with-a-long-name.o", "-g1")
    image = unit.read_bytes()
    yield from (gzip.compress(image), lzma.compress(image))
    yield run("zstd", "-c", unit, text=False).stdout
    yield image + bytes(12) + b"~Module signature appended~\n"
    for form in ("gnu", "bsd"):
        run("llvm-ar-22", f"--format={form}", "rcs", work / f"{form}.a", unit)
        yield (work / f"{form}.a").read_bytes()
    for number, flags in enumerate(((), ("--dwarf-5",))):
        twins = [compile_c(work / f"{number}{n}", UNIT, flags=("-shared", "-fPIC")) for n in "ab"]
        run("dwz", "-m", work / "shared", "-r", *flags, *twins)
        run("objcopy", f"--add-gnu-debuglink={twins[1]}", twins[0])
        yield twins[0].read_bytes()


def bare(format, path, *options):
    result = dwarf2ctf("-q", f"--{format}-file=-", *options, path, text=False, status=None)
    return result.stdout


def containers(format, path, parent, work):
    """Yield a bare container, a child, a converted object, and an object with its parent."""
    plain = ("--no-compress", f"--ctf-version={2 + path.stat().st_size // 8 % 2}")
    (work / "parent").write_bytes(parent_bytes := bare(format, parent, *plain))
    yield bare(format, path, *plain)
    yield parent_bytes + SEPARATOR + bare(format, path, plain[0], "--parent", work / "parent")
    if path.name.startswith("gcc"):
        run("objcopy", "--strip-debug", path, work / "out")
        dwarf2ctf(f"--{format}", *plain, "--debug-file", path, work / "out")
        yield (work / "out").read_bytes()
        yield parent_bytes + SEPARATOR + path.read_bytes()
        yield bare(format, path)


def gnu_dictionaries(paths, parent, work):
    """Yield what we write, also as archives; and what gcc and ld write, in objects and bare."""
    for path in paths:
        yield from containers("gnu-ctf", path, parent, work)
    for path in paths[::10]:
        yield dwarf2ctf("merge", "-q", "--gnu-ctf-archive=-", "--no-compress", "--parent", parent,
                        path, text=False, status=None).stdout
    units = sorted((TESTDATA / "gnu_ctf").glob("*.c"))
    for sources, flags in ((units[:1], ("-c",)), (units[:1], LINK), (units, LINK)):
        run(GCC, "-gctf", *flags, *sources, "-o", work / "out")
        yield from ((work / "out").read_bytes(), section(work / "out", ".ctf"))


def save(directory, seeds):
    directory.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        if 0 < len(seed) <= LARGEST:
            (directory / f"seed-{number}").write_bytes(seed)


def main(corpus):
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        paths = [path for path in build_objects(work) if path.stat().st_size <= LARGEST]
        images = [path.read_bytes() for path in paths]
        parent = make_object(work / "parent.o")
        dwarf2ctf("-o", work / "converted", parent)
        save(corpus / "dwarf", images)
        save(corpus / "elf", [*images[:40], *wrappings(work), (work / "converted").read_bytes()])
        for format in FORMATS:
            seeds = (seed for path in paths for seed in containers(format, path, parent, work))
            save(corpus / format, seeds)
        save(corpus / "gnu-ctf", gnu_dictionaries(paths, parent, work))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
