"""What users stored with a released version opens whole. See testdata/released/README.md."""

import json
import re
import shutil

import pytest
import typeinfo
from abi_files import dumped, stored, symbols_of
from harness import (
    CLANG, FORMATS, LAYOUT_FACTS, TESTDATA, check, compare, compile_c, dwarf2ctf, facts, load,
    section,
)

RELEASED = TESTDATA / "released"
STORED = RELEASED / "stored"
# A file, a format in it, and its parent.
CONTAINERS = [
    *((name, format, None) for name in ("parent.o", "interrupted.o") for format in FORMATS),
    ("parent-v3.o", "ctf", None),
    ("parent.ctf", "ctf", None),
    ("parent.btf", "btf", None),
    ("child.o", "ctf", "parent.o"),
    ("child.o", "ctf", "parent.ctf"),
    ("child.o", "btf", "parent.o"),
    ("child.o", "btf", "parent.btf"),
    ("child-v3.o", "ctf", "parent-v3.o"),
    ("distilled.o", "btf", None),
]
each_container = pytest.mark.parametrize("name, format, parent", CONTAINERS)


@pytest.fixture(autouse=True)
def among_copies(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path, dirs_exist_ok=True))


def source_of(name):
    return RELEASED / ("child.c" if name.startswith(("child", "distilled")) else "parent.c")


def expected(name):
    text = source_of(name).with_suffix(".expect").read_text()
    # Bare CTF has no symbol table to name its functions and variables.
    return re.sub(r"^(func|var) .*", "", text, flags=re.M) if name.endswith(".ctf") else text


def output(command, name, format, parent, *arguments):
    options = ["--parent", parent] if parent else []
    return dwarf2ctf(*command.split(), f"--{format}", *options, name, *arguments).stdout


@each_container
def test_it_holds_what_its_source_says(name, format, parent):
    check(name, format, expected(name), parent)
    assert " ok: " in output("verify --dwarf" if name.endswith(".o") else "verify", name, format,
                             parent)


@each_container
def test_every_record_is_listed(name, format, parent):
    container = load(name, format, parent)
    listed = json.loads(output("dump -f json", name, format, parent))["types"]
    assert [(record["id"], record["name"]) for record in listed] == [
        (id, container.types[id].name or "(anon)") for id in container.own]


@pytest.mark.parametrize("name, format, parent", [row for row in CONTAINERS
                                                  if row[0] != "distilled.o"])
def test_its_types_are_read_whole(name, format, parent, tmp_path):
    """A header is written from what was read, and the compiler says what that header means."""
    header = output("dump -f c", name, format, parent)
    flags = ("-c", "-fno-eliminate-unused-debug-types")
    compiled = compile_c(tmp_path / "header.o", header, cc=CLANG, flags=flags)
    dwarf2ctf(compiled)
    compare(facts(compiled, format, only=LAYOUT_FACTS),
            facts(name, format, parent, only=LAYOUT_FACTS), ctf=format == "ctf")
    for symbol in re.findall(r"^(?:func|var) (\w+)", expected(name), re.M):
        assert re.search(rf"\b{symbol}[(;]", output("show", name, format, parent, symbol))


@pytest.mark.parametrize("name, format", [row[:2] for row in CONTAINERS
                                          if row[0].startswith("parent")])
def test_a_stored_parent_takes_a_new_child(name, format, tmp_path):
    child = compile_c(tmp_path / "new.o", RELEASED / "child.c", cc=CLANG)
    dwarf2ctf(f"--{format}", "--parent", name, child)
    check(child, format, RELEASED / "child.expect", name)
    assert facts(child, format, name, only="struct", own=True) == {"struct sensor size 72"}


@pytest.mark.parametrize("name, version", [("meta-v1.o", 1), ("meta-v2.o", 2)])
def test_symbol_meta_information(name, version):
    entries = [("first_device", "SMT_RETAIN", 1), ("journal", "SMT_LOCATION", 0x20000000),
               ("attach", "SMT_PRINTF_FMT", "%d%s")]
    assert dumped(name) == entries
    dwarf2ctf("symmeta", "check", name)
    dwarf2ctf("symmeta", "remove", name, "journal")
    index = {symbol: found[0].index for symbol, found in symbols_of(name).items()}
    assert stored(name) == (version, [(index["first_device"], 1, 1), (index["attach"], 4, "%d%s")])


@pytest.mark.parametrize("name", ["parent.o", "interrupted.o"])
def test_a_marked_tail_is_written_over(name, tmp_path):
    before, dwarf = (tmp_path / name).read_bytes(), section(name, ".debug_info")
    start = typeinfo.Elf(before).find(".SUNW_ctf").offset
    dwarf2ctf("--no-compress", name)
    after = typeinfo.Elf((tmp_path / name).read_bytes())
    assert after.find(".SUNW_ctf").offset == start
    assert after.data.count(b"\x9f\xeb\x01\x00") == 1, "an old BTF section is left behind"
    assert section(name, ".debug_info") == dwarf
    for format in FORMATS:
        check(name, format, expected(name))
