"""BTF as other tools and newer kernels have it: joined, wide, with a layout, with sites."""

import json
import struct

import pytest
from harness import (CLANG, GCC, MODULE_MARK, compile_c, dwarf2ctf, facts, load, program, refusal,
                     run, section, stats)
from odd_btf import ENUM, FUNC_PROTO, INT, PTR, STRUCT, TYPEDEF, Builder

FUNC, LOC_PARAM, LOC_PROTO, LOCSEC = 12, 20, 21, 22
# By kind, from <linux/btf.h> of 7.4: the bytes after a record's head, and those of each item.
LAYOUT = [(0, 0), (4, 0), (0, 0), (12, 0), (0, 12), (0, 12), (0, 8), *[(0, 0)] * 6, (0, 8), (4, 0),
          (0, 12), (0, 0), (4, 0), (0, 0), (0, 12), (4, 4), (0, 4), (0, 12)]
GRID = "struct grid { long cells[2][3]; };"
NESTED, FLAT = "[2] [3] long int", "[6] long int"


def pahole(*arguments, **options):
    return run(program("dwarf2ctf-pahole"), *arguments, **options)


def dump(*arguments):
    return dwarf2ctf("dump", *arguments).stdout


def packed(layout):
    return b"".join(struct.pack("<BBH", *entry, 0) for entry in layout)


def test_every_part_that_a_linker_joined_is_read(tmp_path):
    common = "struct common { int id; };"
    path = compile_c(tmp_path / "program",
                     f"{common} struct first {{ struct common c; }} first; int main(void) {{}}",
                     f"{common} struct second {{ long stamp; struct common c; }} second;",
                     flags=("-g0", "-gbtf"))
    assert "STRUCT 'first'" in dump(path) and "STRUCT 'second'" in dump(path)
    shown = dwarf2ctf("show", path, "struct second", "struct common").stdout
    assert shown.count("struct common {") == 1 and "size: 16," in shown
    assert "offset" not in dwarf2ctf("show", path, "second").stdout  # it was the object's
    assert "a linker joined" in refusal("verify", path)
    child = compile_c(tmp_path / "child.o", "int child;")
    assert "a linker joined" in refusal("--btf", "--parent", path, child)


@pytest.mark.parametrize("target", ["x86_64-linux", "powerpc64-linux"])
def test_our_own_parts_are_read_once_joined(tmp_path, target):
    objects = [compile_c(tmp_path / f"{name}.o", f"struct {name} {{ {member} m; }} {name};",
                         cc=CLANG, flags=("-c", f"--target={target}"))
               for name, member in (("a", "char"), ("bb", "long"), ("ccc", "struct ccc *"))]
    dwarf2ctf("--btf", *objects)
    run("ld.lld-22", "-r", *objects, "-o", tmp_path / "joined.o")
    assert not dwarf2ctf("diff", "--dwarf", "--btf", tmp_path / "joined.o").stdout


def test_a_joined_part_that_is_split_is_refused(tmp_path):
    parent = compile_c(tmp_path / "parent.o", "int parent;")
    child = compile_c(tmp_path / "child.o", "long child;")
    dwarf2ctf("--btf", parent)
    dwarf2ctf("--btf", "--parent", parent, child)
    run("ld", "-r", parent, child, "-o", tmp_path / "joined.o")
    assert "part 2 of the BTF, which a linker joined" in refusal("dump", tmp_path / "joined.o")


def test_names_past_the_kernels_limit_get_one_warning(tmp_path):
    btf = Builder()
    btf.name("x" * (2**24 - len(btf.strings) - len("\0fits\0")))
    parent = btf.write(tmp_path / "parent")
    warning = "warning: the kernel would refuse this BTF, which is past its limit of 16 MiB"
    for name, warnings in (("fits", 0), ("burst", 1)):
        path = compile_c(tmp_path / "child.o", f"int {name};", flags=("-c", "-fcommon"))
        result = dwarf2ctf("--btf-file", tmp_path / "out", "--parent", parent, path)
        assert result.stderr.count(warning) == len(result.stderr.splitlines()) == warnings


def test_a_parents_types_count_towards_the_limit(tmp_path):
    btf = Builder()
    btf.records += [struct.pack("<III", 0, PTR << 24, 1)] * (0xFFFFF - 2)
    parent = btf.write(tmp_path / "parent")
    for source, warns in (("int one;", False), ("int one; long two;", True)):
        path = compile_c(tmp_path / "child.o", source, flags=("-c", "-fcommon"))
        result = dwarf2ctf("--btf-file", tmp_path / "out", "--parent", parent, path)
        assert ("its limit of 1,048,575 types" in result.stderr) == warns


def test_a_damaged_distilled_base_is_named(tmp_path):
    parent = compile_c(tmp_path / "parent.o", "int parent;")
    child = compile_c(tmp_path / "child.o", "int child;")
    dwarf2ctf("--btf", parent)
    dwarf2ctf("--btf", "--parent", parent, "--distill-base", child)
    (tmp_path / "cut").write_bytes(section(child, ".BTF.base")[:-2])
    run("objcopy", "--update-section", f".BTF.base={tmp_path / 'cut'}", child)
    for command in ("dump", "show", "verify"):
        assert ".BTF.base: the BTF is truncated" in refusal(command, child)


@pytest.mark.parametrize("kind, size, item, last", [
    (ENUM, 4, lambda number: (number,), "'m69999' val=69999"),
    (STRUCT, 280000, lambda number: (1, 32 * number), "'m69999' type_id=1 bits_offset=2239968"),
])
def test_a_count_has_24_bits(tmp_path, kind, size, item, last):
    btf = Builder()
    words = [word for n in range(70000) for word in (btf.name(f"m{n}"), *item(n))]
    btf.add("after", TYPEDEF, 0, btf.add("wide", kind, 70000, size, *words))
    path = btf.write(tmp_path / "wide")
    assert dump(path).endswith(f"{last}\n[3] TYPEDEF 'after' type_id=2\n")
    assert "before Linux 7.2, the kernel would refuse [2]" in dwarf2ctf("verify", path).stderr


@pytest.mark.parametrize("target", ["x86_64-linux", "powerpc64-linux"])
def test_the_layout_section_changes_nothing_else(tmp_path, target):
    path = compile_c(tmp_path / "a.o", f"{GRID} enum e {{ E }} f(struct grid *g) {{ return E; }}",
                     cc=CLANG, flags=("-c", f"--target={target}"))
    plain, laid = tmp_path / "plain", tmp_path / "laid"
    dwarf2ctf("--btf-file", plain, path)
    dwarf2ctf("--btf-file", laid, "--btf-layout", path)
    assert packed(LAYOUT[:20]) in laid.read_bytes()
    assert laid.stat().st_size == plain.stat().st_size + 8 + 80
    assert facts(laid) == facts(plain) | {"header layout 20"}
    assert dump(laid) == dump(plain)
    assert "before Linux 7.1" in dwarf2ctf("verify", laid).stderr


def test_unknown_kinds_are_stepped_over_by_the_layout(tmp_path):
    layout = packed([*LAYOUT, (8, 4)])
    base = Builder()
    base.struct("holder", 4, ("odd", base.add("new", 23, 3, 0, *range(5)), 0))
    assert "unknown kind 23" in refusal("dump", base.write(tmp_path / "bare"))
    path = base.write(tmp_path / "base", layout)
    assert "[2] UNKNOWN 'new'\n[3] STRUCT 'holder'" in dump(path)
    assert "__unknown_kind_23" in dwarf2ctf("show", path, "holder").stdout
    assert "kind 23, unless it is newer" in dwarf2ctf("verify", path).stderr
    child = Builder(base)
    child.add("later", 23, 0, 0, 1, 2)
    child.add("after", TYPEDEF, 0, 1)
    assert "[5] TYPEDEF 'after'" in dump("--parent", path, child.write(tmp_path / "child"))
    ours = compile_c(tmp_path / "ours.o", "int ours;")
    dwarf2ctf("--btf", "--parent", path, ours)
    assert "[4] VAR 'ours' type_id=1" in dump("--parent", path, ours)


def cells(path, parent=None, name="grid"):
    (fact,) = (f for f in facts(path, "btf", parent) if f.startswith(f"member {name}.cells"))
    return fact.split(" type ")[1]


@pytest.mark.parametrize("features, expected", [
    ("default", FLAT), ("all", FLAT), ("layout", NESTED), ("inline", NESTED),
])
def test_a_kernels_arrays_follow_the_features(tmp_path, features, expected):
    path = compile_c(tmp_path / "vmlinux", f"{GRID} struct grid grid;")
    pahole("-J", f"--btf_features={features}", path)
    assert cells(path) == expected
    assert ("layout 20" in load(path).header) == (features == "layout")


@pytest.mark.parametrize("option, expected", [
    ("--flatten-arrays", FLAT), ("--no-flatten-arrays", NESTED),
])
@pytest.mark.parametrize("features", ["default", "layout"])
def test_arrays_follow_the_base_or_the_stored_btf(tmp_path, option, expected, features):
    base = compile_c(tmp_path / "base.o", f"{MODULE_MARK} {GRID} struct grid grid;")
    dwarf2ctf("--btf", option, base)
    dwarf2ctf("--btf-file", tmp_path / "again", base)
    pahole(f"--btf_features={features}", "--btf_encode_detached", tmp_path / "detached", base)
    assert cells(tmp_path / "again") == cells(tmp_path / "detached") == expected
    for source in (f"{GRID} struct grid *shared;", ""):
        child = compile_c(tmp_path / "child.o", f"{source} struct own {{ long cells[2][3]; }} own;")
        pahole("-J", f"--btf_features={features}", "--btf_base", base, child)
        assert stats(child, "btf", base)["struct"] == 1 and not load(child, "btf", base).header
        assert cells(child, base, "own") == expected


def test_features_that_we_lack_are_named_when_verbose(tmp_path):
    path = compile_c(tmp_path / "vmlinux", "int variable;")
    features = "--btf_features=var,true_signature,force_cu_merging,later"
    assert not pahole("-J", features, path).stderr
    assert "not supported: true_signature, later\n" in pahole("-JV", features, path).stderr
    assert pahole("--devel_version").stdout == pahole("--version").stdout


def test_verify_says_which_kernels_refuse_a_name(tmp_path):
    for name, start in (("Option<u32>", "BTF: before Linux 7.4, the"), ("tab\t", "BTF: the")):
        btf = Builder()
        btf.struct(name, 0)
        assert f"{start} kernel would refuse [2]" in refusal("verify", btf.write(tmp_path / "a"))


READERS = (("dump",), ("dump", "-f", "json"), ("dump", "-f", "c"), ("show",), ("verify",))


def assert_wrong_parent(parent, child, cause, *options):
    for command in READERS:
        line = refusal(*command, *options, "--parent", parent, child)
        assert "wrong parent" in line and cause in line
    assert "wrong parent" in refusal("diff", *options, "--parent", parent, child, child, status=2)


@pytest.mark.parametrize("options, other, cause", [
    ("--btf", "struct part { int id; } part; short another;", "names do not line up"),
    ("--btf", "struct part { int id[1]; } part;", ""),
    ("--btf --distill-base", "struct part { long id; } part;", "no match"),
    ("--ctf", "struct part { long id; } part;", "is too large for its place"),
    ("--ctf", "int part;", "or damaged"),
])
def test_every_command_names_a_wrong_parent(tmp_path, options, other, cause):
    part, format = "struct part { int id; }", options.split()[0]
    right = compile_c(tmp_path / "right.o", f"{part} part;")
    wrong = compile_c(tmp_path / "wrong.o", other)
    child = compile_c(tmp_path / "child.o", f"{part}; struct own {{ struct part part; int n; }} o;")
    dwarf2ctf(format, right, wrong)
    dwarf2ctf(*options.split(), "--parent", right, child)
    dwarf2ctf("dump", "--parent", right, child)
    assert_wrong_parent(wrong, child, cause, format)


def test_a_parent_with_the_same_strings_may_still_be_wrong(tmp_path):
    bases = Builder(), Builder()
    for base, size in zip(bases, (4, 8)):
        base.add("word", INT, 0, size, 8 * size)
    child = Builder(bases[0])
    child.struct("own", 16, ("first", 2, 0), ("second", 1, 32))
    assert_wrong_parent(bases[1].write(tmp_path / "base"), child.write(tmp_path / "child"),
                        "struct own: member first is too large")


# A location's size, flags and words, and how bpftool spells it.
LOCATIONS = [
    (4, 0x08, (1,), "reg1"),
    (16, 0x08, (4, 5), "reg4, reg5"),
    (8, 0x18, (7,), "*(reg7)"),
    (8, 0x38, (2, 0x10), "*(reg2 + 0x10)"),
    (8, 0x29, (0xFFFFFFFF, 0xFFFFFFF0), "fbreg - 0x10"),
    (8, 0x06, (0x9ABCDEF0, 0x12345678), "address 0x123456789abcdef0"),
    (1, 0x03, (0xFF,), "const -0x1"),
]


@pytest.fixture
def chain(tmp_path):
    """vmlinux, a module, and the module's sites."""
    kernel = Builder()
    module = Builder(kernel)
    number = module.add("number", TYPEDEF, 0, 1)
    sites = Builder(module)
    parameters = [word for n in range(8) for word in (sites.name(f"p{n}"), number)]
    function = sites.add("f", FUNC, 0, sites.add("", FUNC_PROTO, 9, 1, *parameters, 0, 0))
    ids = [sites.add("", LOC_PARAM, len(words), size, flags, *words)
           for size, flags, words, _ in LOCATIONS]
    sites.add("inline.text", LOCSEC, 1, 0, function, sites.add("", LOC_PROTO, 9, 0, *ids, 0, 0), 64)
    return ("--parent", kernel.write(tmp_path / "vmlinux"),
            "--parent", module.write(tmp_path / "module"), sites.write(tmp_path / "module.inline"))


def test_sites_are_dumped_through_two_parents(chain):
    texts = [text for *_, text in LOCATIONS] + ["<unavailable>"]
    call = "f(" + "".join(f"p{n} [{text}], " for n, text in enumerate(texts)) + "...)"
    lines = dump(*chain).splitlines()
    assert "[8] LOC_PARAM '(anon)' size=8 flags=0x38 vlen=2 values='*(reg2 + 0x10)'" in lines
    assert lines[-12:-10] == ["[12] LOC_PROTO '(anon)' vlen=9", "\ttype_id=5 value='reg1'"]
    assert lines[-2:] == ["[13] LOCSEC 'inline.text' vlen=1",
                          f"\tfunc='{call}' func_type_id=4 loc_proto_type_id=12 offset=64"]
    *_, location, arguments, sites = json.loads(dump("-f", "json", *chain))["types"]
    assert location == {"id": 11, "kind": "LOC_PARAM", "name": "(anon)", "size": 1, "flags": 3,
                        "vlen": 1, "values": "const -0x1"}
    assert arguments["params"][7] == {"type_id": 0, "value": "<unavailable>"}
    assert sites["locs"] == [{"func_type_id": 4, "name": "f", "func": call,
                              "loc_proto_type_id": 12, "offset": 64}]


def test_the_other_commands_follow_two_parents(chain):
    assert "int f(number p0," in dwarf2ctf("show", *chain, "f").stdout
    assert "before Linux 7.4" in dwarf2ctf("verify", *chain).stderr
    assert "is itself a child" in refusal("dump", *chain[2:])


@pytest.mark.parametrize("record, cause", [
    (("", LOC_PARAM, 1, 17, 8, 1), "the size is not 1 to 16"),
    (("", LOC_PARAM, 1, 8, 2, 1), "flags 0x2 do not go with vlen 1 and size 8"),
    (("", LOC_PARAM, 1, 8, 0x28, 1), "flags 0x28 do not go"),
    (("", LOC_PROTO, 1, 0, 1), "malformed"),
    (("inline.text", LOCSEC, 1, 0, 1, 1, 0), "malformed"),
])
def test_verify_faults_unsound_sites(tmp_path, record, cause):
    btf = Builder()
    btf.add(*record)
    dump(btf.write(tmp_path / "odd"))
    assert cause in dwarf2ctf("verify", tmp_path / "odd", status=1).stderr


INLINED = """
struct counter { long total; };
static inline void add(struct counter *counter, int amount) { sink(counter); sink(amount); }
void tick(struct counter *counter) { add(counter, AMOUNT); }"""


def with_sites(path, amount=5, cc=GCC):
    return compile_c(path, f"void sink(); {INLINED}", cc=cc,
                     flags=("-c", "-O2", "-w", f"-DAMOUNT={amount}"))


@pytest.mark.parametrize("cc", [GCC, CLANG])
@pytest.mark.parametrize("options", ["", "--symbol-rules kernel", "--parent {}",
                                     "--parent {} --distill-base"])
def test_verify_compares_sites_with_the_dwarf(tmp_path, cc, options):
    parent = with_sites(tmp_path / "parent.o", cc=cc)
    dwarf2ctf("--btf", "--inline-sites", "--btf-layout", parent)
    assert packed(LAYOUT) in section(parent, ".BTF") and stats(parent)["sites"] == 1
    path, later = with_sites(tmp_path / "a.o", cc=cc), with_sites(tmp_path / "later.o", 6, cc)
    dwarf2ctf("--btf", "--inline-sites", *options.format(parent).split(), path)
    assert "amount [const 0x5])'" in dump("--parent", parent, path)
    result = dwarf2ctf("verify", "--parent", parent, path)
    assert "in agreement" in result.stdout and "differ" not in result.stderr
    if "distill" in options:
        return
    (tmp_path / "stale").write_bytes(section(path, ".BTF"))
    run("objcopy", "--add-section", f".BTF={tmp_path / 'stale'}", later)
    result = dwarf2ctf("verify", "--parent", parent, later, status=int("kernel" not in options))
    assert "1 only in the DWARF and 1 only in the container, first add at" in result.stderr


def test_the_feature_inline_writes_sites(tmp_path):
    path = with_sites(tmp_path / "vmlinux")
    pahole("-J", "--btf_features=default", path)
    assert "LOCSEC" not in dump(path)
    pahole("-J", "--btf_features=default", "--btf_features=layout,inline", path)
    assert "LOCSEC 'inline.text' vlen=1\n\tfunc='add(counter [reg" in dump(path)
    assert load(path).header == ["layout 23"]
