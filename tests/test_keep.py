"""Writing only some types: --keep, --keep-file and --keep-exported."""

import pytest

import harness
from harness import CLANG, FORMATS, SHARED, compile_c, dwarf2ctf, facts, refusal, run

LIBRARY = """
#define HIDDEN __attribute__((visibility("hidden")))
struct inner { int x; };
struct __attribute__((btf_decl_tag("public"))) outer { struct inner *inner; };
struct old { char c; };
struct aliased { short s; };
struct hidden { long l; };
enum colour { RED, GREEN };
struct outer shown;
HIDDEN struct hidden unseen;
HIDDEN enum colour paint(void) { return RED; }
HIDDEN int target(struct aliased *a) { return a->s; }
int alias(struct aliased *a) __attribute__((alias("target")));
int call_v1(struct old *o) { return o->c; }
__asm__(".symver call_v1, call@V1");
"""
VERSIONS = "V1 { global: shown; alias; call; local: *; };"
EXPORT = r"""
#define EXPORT(name) __asm__(".section __ksymtab_strings,\"a\"; 1: .asciz \"" #name "\"; " \
    "2: .byte 0; .section __ksymtab,\"a\"; __ksymtab_" #name ": " \
    ".long " #name " - ., 1b - ., 2b - .; .text")
struct offered { int x; };
struct private { int x; };
int offer(struct offered *o) { return o->x; }
int withhold(struct private *p) { return p->x; }
__attribute__((section(".init.text"))) void _start(void) {}
EXPORT(offer);
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    directory = tmp_path_factory.mktemp("keep")
    (directory / "map").write_text(VERSIONS)
    return compile_c(directory / "library", LIBRARY, cc=CLANG,
                     flags=(*SHARED, f"-Wl,--version-script={directory / 'map'}"))


def names(path, format=None, only="struct,enum"):
    return {fact.split()[1] for fact in facts(path, format, only=only)}


@pytest.mark.parametrize("options, expected", [
    (["--keep", "struct outer"], {"outer", "inner"}),
    (["--keep", "GREEN", "--keep", "ol?"], {"colour", "old"}),
    (["--keep", "GREEN,struct old"], {"colour", "old"}),
    (["--keep", "variable unseen"], {"hidden"}),
    (["--keep", "alias"], {"aliased"}),
    (["--keep-exported"], {"outer", "inner", "aliased", "old"}),
    (["--keep-exported", "--keep", "paint"], {"outer", "inner", "aliased", "old", "colour"}),
])
@pytest.mark.parametrize("source", ["dwarf", "btf"])
def test_only_what_is_reached(options, expected, source, library, tmp_path):
    whole, out = tmp_path / "whole", tmp_path / "out"
    dwarf2ctf("-o", whole, library)
    dwarf2ctf("--from", source, *options, "-o", out, whole)
    for format in FORMATS:
        assert names(out, format) == expected
        assert facts(out, format, only=harness.LAYOUT_FACTS) <= facts(whole, format)


def test_symbols_sections_and_tags(library, tmp_path):
    out = tmp_path / "out"
    dwarf2ctf("--keep", "shown", "-o", out, library)
    for format in FORMATS:
        assert names(out, format, "func,var") == {"shown"}
    dump = run("bpftool", "btf", "dump", "file", out).stdout
    assert "DECL_TAG 'public'" in dump and "(VAR 'shown')" in dump and "unseen" not in dump


@pytest.mark.parametrize("text", [
    "paint\nstruct old\nabsent\n",
    "\ufeff paint \r\n\r\n# a remark\r\nstruct\t old\r\nabsent\r\npaint",
    "0x12ab34cd\tpaint\tvmlinux\tEXPORT_SYMBOL\t\n0x0\tcall\tm\tEXPORT_SYMBOL_GPL\tNS\n"
    "0x00000000\tabsent\tm\tEXPORT_SYMBOL\t\n",
])
def test_lists(text, library, tmp_path):
    (tmp_path / "list").write_bytes(text.encode())
    out = tmp_path / "out"
    summary = harness.summary("-v", "--keep-file", tmp_path / "list", "--btf-file", out, library)
    assert names(out) == {"colour", "old"}
    assert [loss["subjects"] for loss in summary["files"][0]["btf"]["losses"]
            if "keep" in loss["reason"]] == [["absent"]]


@pytest.mark.parametrize("is_stripped", [False, True])
@pytest.mark.parametrize("is_module", [False, True])
def test_exports_of_linux(is_module, is_stripped, tmp_path):
    path = compile_c(tmp_path / "linux", EXPORT + harness.MODULE_MARK * is_module,
                     flags=("-c",) if is_module else ("-static", "-nostdlib"))
    dwarf2ctf("--btf", path)
    if is_stripped:
        run("strip", "--strip-unneeded", "--keep-section=.BTF", path)
        assert "__ksymtab_offer" not in run("nm", path).stdout
    dwarf2ctf("--from=btf", "--keep-exported", "--btf-file", tmp_path / "out", path)
    assert names(tmp_path / "out", only="struct,func") == {"offered", "offer"}


def test_open_forward_does_not_become_the_definition_that_is_kept(tmp_path):
    path = compile_c(tmp_path / "x", "struct s { int a; } one;", "struct s { char b; } two;",
                     "struct s *unknown;", flags=SHARED)
    dwarf2ctf("--keep", "one", "--keep", "unknown", "--btf-file", tmp_path / "out", path)
    assert "FWD 's'" in run("bpftool", "btf", "dump", "file", tmp_path / "out").stdout


def test_refusals(library, tmp_path):
    harness.assert_refused(library, "did you mean 'outer'", "--keep", "outre")
    for content, cause in ((b"\n", "no names"), (b"absent", "nothing to keep"),
                           ("paint".encode("utf-16"), "UTF-8")):
        (tmp_path / "list").write_bytes(content)
        harness.assert_refused(library, cause, "--keep-file", tmp_path / "list")
    dwarf2ctf("--btf-file", tmp_path / "bare", library)
    assert "--keep-file" in refusal("--keep-exported", "--ctf-file", tmp_path / "out",
                                    tmp_path / "bare")
