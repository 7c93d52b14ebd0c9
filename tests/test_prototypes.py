"""A function whose code takes other arguments than its DWARF lists gets no prototype."""

import shutil

import pytest
from harness import CLANG, FORMATS, GCC, SHARED, check, compile_c, dwarf2ctf, facts, run

TYPED = "int typed(int *a) { return *a * 3; }"
UNTYPED = """
    static inline int scaled(int a) { return a * 5; }
    int bare(unsigned *a) { return *a * 3; }
    long other(long a) { return scaled(a) + a; }
"""


def functions(path, *options):
    """The names that have a prototype, in either format."""
    converted = path.with_name("converted")
    dwarf2ctf(*options, "-o", converted, path)
    dwarf2ctf("verify", converted)
    return {fact.split()[1] for f in FORMATS for fact in facts(converted, f, only="func")}


@pytest.mark.parametrize("rules", ["exact", "kernel"])
@pytest.mark.parametrize("cc, flag", [(GCC, "-g1"), (CLANG, "-gline-tables-only")])
def test_line_tables_folded_into_typed_code(tmp_path, cc, flag, rules):
    flags = ("-c", "-O2", "-fPIC", "-ffunction-sections")
    typed = compile_c(tmp_path / "typed.o", TYPED, cc=cc, flags=flags)
    bare = compile_c(tmp_path / "bare.o", UNTYPED, cc=cc, flags=(*flags, flag))
    run("ld.gold", "-shared", "--icf=all", typed, bare, "-o", tmp_path / "both")
    assert functions(tmp_path / "both", "--symbol-rules", rules) == {"typed"}


def test_line_tables_after_dwz(tmp_path):
    source = "".join(UNTYPED.replace("scaled", f"scaled{i}").replace("bare", f"bare{i}")
                     .replace("other", f"other{i}") for i in range(8))
    path = compile_c(tmp_path / "one", source, flags=(*SHARED, "-O2", "-g1"))
    shutil.copy(path, tmp_path / "two")
    run("dwz", "-m", "common", "one", "two", cwd=tmp_path)
    assert (tmp_path / "common").exists()
    assert functions(path) == set()


def test_a_kernel_keeps_its_assembly_functions(tmp_path):
    (tmp_path / "code.s").write_text(".globl bare\n.type bare, @function\nbare: ret\n.size bare, 1")
    path = compile_c(tmp_path / "code.o", tmp_path / "code.s", flags=("-c", "-Wa,--gdwarf-5"))
    assert functions(path, "--symbol-rules=kernel") == {"bare"}
    assert functions(path, "--symbol-rules=exact") == set()


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_an_old_style_float_arrives_as_a_double(tmp_path, cc):
    path = compile_c(tmp_path / "old.o", """
        int promoted(x) float x; { return x; }
        int unchanged(n, x) int n; double x; { return n * x; }
        int modern(float x) { return x; }""", cc=cc, flags=("-c", "-w", "-std=gnu11"))
    assert functions(path) == {"unchanged", "modern"}


def test_rust_passes_only_scalars_as_c_does(tmp_path):
    (tmp_path / "calls.rs").write_text("""
        #![no_std]
        #[repr(C)] pub struct Big { a: [u64; 4] }
        #[no_mangle] pub extern "C" fn for_c(big: Big, n: u64) -> u64 { big.a[1] ^ n }
        pub fn by_value(big: Big, n: u64) -> u64 { big.a[1] ^ n }
        pub fn by_reference(big: &Big, n: u64) -> u64 { big.a[1] ^ n }""")
    run("rustc", "-g", "--crate-type=lib", "--emit=obj", "calls.rs", cwd=tmp_path)
    found = " ".join(functions(tmp_path / "calls.o"))
    assert "for_c" in found and "by_reference" in found and "by_value" not in found
    check(tmp_path / "converted", "ctf", "func for_c type fn(struct calls::Big, u64) -> u64")


def test_a_variant_that_is_only_called_has_its_own_hidden_parameters(tmp_path):
    """gcc's destructors all stem from one that takes `int __in_chrg`; no real variant does."""
    sources = {
        "owner.cc": 'struct E { ~E(); int y; }; E::~E() { asm(""); }',
        "user.cc": "struct E { ~E(); int y; }; int use() { E e; return e.y = 1; }",
    }
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    library = compile_c(tmp_path / "lib.so", *(tmp_path / name for name in sources), cc="g++",
                        flags=("-O2", *SHARED))
    dwarf2ctf(library)
    check(library, "ctf", """
        func _ZN1ED1Ev type fn(const ptr struct E) -> void
        func _ZN1ED2Ev type fn(const ptr struct E) -> void
    """)


def test_a_destructor_without_a_linkage_name_counts(tmp_path):
    """Its class is returned through a hidden pointer, which no prototype can say."""
    source = tmp_path / "private.cc"
    source.write_text("""
        namespace {
        struct Handle { ~Handle() { asm(""); } int fd; };
        __attribute__((noipa)) Handle open_it(int fd) { return {fd}; }
        }
        struct { int a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t; } later;
        int run() { return open_it(later.a).fd; }
    """)
    library = compile_c(tmp_path / "lib.so", source, cc="g++", flags=("-O2", *SHARED))
    assert functions(library) == {"_Z3runv"}
