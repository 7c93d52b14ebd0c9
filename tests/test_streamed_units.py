"""A large compressed .debug_info, which is scanned as it is inflated, reads as the plain one."""

import struct

import pytest
from harness import (
    CLANG, GCC, SHARED, assert_refused, check, compile_c, dwarf2ctf, refusal, run, section,
)

pytestmark = pytest.mark.threads
CHDR_SIZE = 24


def record(name, members):
    fields = "".join(f"int m{i};" for i in range(members))
    return f"static struct {name} {{ {fields} }} {name} __attribute__((used));"


def function(name, kind):
    return f"""struct state {{ {kind} value; }};
               static inline {kind} get(struct state *s) {{ return s->value; }}
               {kind} {name}(struct state *s) {{ return get(s) + 1; }}"""


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    """Links 4 MB of units: many small ones, one of several pieces, and a last one with `flags`."""
    directory = tmp_path_factory.mktemp("units")

    def unit(name, text, *flags):
        return compile_c(directory / f"{name}.o", text, flags=("-c", "-O2", "-fPIC", *flags))

    filler = [unit("filler", record("filler", 2000))] * 30
    objects = [unit("first", function("first", "char")), *filler,
               unit("wide", "".join(record(f"wide{i}", 1000) for i in range(160))),
               unit("middle", function("middle", "short")), *filler]

    def make(path, *flags):
        last = unit("last", function("last", "long"), *flags)
        compile_c(path, flags=(*objects, last, *SHARED, *flags))
        assert len(section(path, ".debug_info")) > 2 << 20
        return path

    return make


@pytest.fixture(scope="module")
def plain(link, tmp_path_factory):
    return link(tmp_path_factory.mktemp("plain") / "plain.so")


def compress(path, directory, kind="zlib"):
    run("objcopy", f"--compress-debug-sections={kind}", path, directory / "compressed.so")
    return directory / "compressed.so"


def with_units(path, directory, units):
    (directory / "units").write_bytes(units)
    run("objcopy", f"--update-section=.debug_info={directory}/units", path, directory / "edited.so")
    return directory / "edited.so"


def split_units(path):
    rest, units = memoryview(section(path, ".debug_info")), []
    while rest:
        size = 4 + struct.unpack_from("<I", rest)[0]
        units.append(bytes(rest[:size]))
        rest = rest[size:]
    return units


def containers(path, directory, *options):
    btf, ctf = directory / "out.btf", directory / "out.ctf"
    dwarf2ctf("--btf-file", btf, "--ctf-file", ctf, *options, path)
    return btf.read_bytes(), ctf.read_bytes()


@pytest.mark.parametrize("kind", ["zlib", "zlib-gnu", "zstd"])
def test_any_number_of_threads_gives_the_same_bytes(plain, kind, tmp_path):
    expected = containers(plain, tmp_path, "--inline-sites")
    compressed = compress(plain, tmp_path, kind)
    for threads in ("-j1", "-j2", "-j16"):
        assert containers(compressed, tmp_path, "--inline-sites", threads) == expected


def test_libdwarf_is_given_the_whole_section(plain, tmp_path):
    compressed = compress(plain, tmp_path)
    assert containers(compressed, tmp_path, "--reader=libdwarf") == containers(plain, tmp_path)
    check(tmp_path / "out.btf", "btf", "func last type fn(ptr struct state) -> long int")


@pytest.mark.parametrize("flags", [
    "-flto", "-fdebug-types-section", "-fdebug-types-section -gdwarf-4", "-gsplit-dwarf",
])
def test_the_last_unit_may_need_others(link, flags, tmp_path):
    path = link(tmp_path / "plain.so", *flags.split())
    assert containers(compress(path, tmp_path), tmp_path) == containers(path, tmp_path)


def test_padding_is_skipped(plain, tmp_path):
    units = split_units(plain)
    padded = b"".join(bytes(i) + unit for i, unit in enumerate(units[:-1]))
    path = with_units(plain, tmp_path, padded + bytes(1 << 20) + units[-1] + bytes(1 << 20))
    assert containers(compress(path, tmp_path), tmp_path) == containers(plain, tmp_path)


def bad_entry(unit):
    return unit[:12] + b"\x7f" + unit[13:]


@pytest.mark.parametrize("damage, cause", [
    (lambda units: [*units[:40], bad_entry(units[40]), *units[41:]], "no abbreviation 127"),
    (lambda units: [bad_entry(units[0]), *units[1:-1], units[-1][:-1]], "runs past the end"),
    (lambda units: [bytes(len(unit)) for unit in units], "no DWARF"),
], ids=["entry", "entry and last header", "only padding"])
def test_bad_units_give_the_same_error(plain, damage, cause, tmp_path):
    path = with_units(plain, tmp_path, b"".join(damage(split_units(plain))))
    expected = refusal(path).removeprefix(f"dwarf2ctf: {path}")
    assert cause in expected
    assert_refused(compress(path, tmp_path), expected, "-j3")


def resized(stored, change):
    size = struct.unpack_from("<Q", stored, 8)[0]
    return stored[:8] + struct.pack("<Q", size + change) + stored[16:]


@pytest.mark.parametrize("kind, damage", [
    ("zlib", lambda stored: stored[:-1] + bytes([stored[-1] ^ 1])),
    *((kind, damage) for kind in ("zlib", "zstd") for damage in (
        lambda stored: stored[:len(stored) // 2].ljust(len(stored), b"\0"),
        lambda stored: stored[:CHDR_SIZE].ljust(len(stored), b"\xff"),
        lambda stored: resized(stored, -1),
        lambda stored: resized(stored, 1),
    )),
])
def test_a_damaged_stream_is_refused(plain, kind, damage, tmp_path):
    path = compress(plain, tmp_path, kind)
    stored = section(path, ".debug_info")
    path.write_bytes(path.read_bytes().replace(stored, damage(stored)))
    for threads in ("-j1", "-j3"):
        assert_refused(path, f".debug_info: damaged: its {kind} stream", threads)


@pytest.fixture(scope="module", params=[(GCC, 5, ".debug_loclists"), (GCC, 4, ".debug_loc"),
                                        (CLANG, 5, ".debug_loclists")])
def with_lists(request, tmp_path_factory):
    """Gives a file with megabytes of both units and location lists, and the lists' section."""
    compiler, version, lists = request.param
    directory = tmp_path_factory.mktemp("lists")
    text = "long out(long); static inline long twice(long n) { return out(out(n) + n); }"
    for i in range(40):
        text += f"""__attribute__((used)) static long f{i}(long a, long b, long c, long d)
                    {{ for (; a < b; a += out(c)) c = twice(d++ + {i}); return out(a); }}"""
    flags = ("-c", "-O2", "-fPIC", f"-gdwarf-{version}")
    unit = compile_c(directory / "unit.o", text, cc=compiler, flags=flags)
    copies = (3 << 20) // min(len(section(unit, name)) for name in (".debug_info", lists))
    return compile_c(directory / "lists.so", flags=(*[unit] * copies, *SHARED)), lists


def test_location_lists_are_read_as_they_are_inflated(with_lists, tmp_path):
    path, _ = with_lists
    expected = containers(path, tmp_path, "--inline-sites")
    compressed = compress(path, tmp_path)
    for threads in ("-j1", "-j16"):
        assert containers(compressed, tmp_path, "--inline-sites", threads) == expected


def test_location_lists_may_lie_in_any_order(with_lists, tmp_path):
    path, _ = with_lists
    path = with_units(path, tmp_path, b"".join(reversed(split_units(path))))
    expected = containers(path, tmp_path, "--inline-sites")
    assert containers(compress(path, tmp_path), tmp_path, "--inline-sites", "-j2") == expected


def test_damaged_location_lists_are_refused(with_lists, tmp_path):
    path, lists = compress(with_lists[0], tmp_path), with_lists[1]
    stored = section(path, lists)
    path.write_bytes(path.read_bytes().replace(stored, stored[:-1] + bytes([stored[-1] ^ 1])))
    assert_refused(path, f"{lists}: damaged: its zlib stream", "-j2")
