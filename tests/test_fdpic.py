"""ARM FDPIC: show, check and resolve, on programs that run under qemu-arm."""

import functools
import json
import re
import resource
import shutil
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest
from abi_files import ARM, address_of, broken_rules, change_section
from harness import TESTDATA, check, compile_c, dwarf2ctf, refusal, run, times_opened
from objects import elf_of, patch

SOURCES = TESTDATA / "fdpic"
FDPIC = ("-mfdpic", "-Wa,--fdpic", "-O1", "-c")
PIE = ("-pie", "--no-dynamic-linker")
ADD, SUBTRACT = "int add(int a, int b)", "int subtract(int minuend, int subtrahend)"
NAMESAKES = ["long int namesake(long int count)", "void namesake(char *text, unsigned int length)"]
SCALE = "long int scale(short int factor, const long int *value)"
NEVER_CALLED = "void never_called(const char *reason)"
ADDRESSES = ("subtract add origin_y namesake other_namesake got "
             "scale helper total r_debug library_got")
EF_ARM_PIC = 0x20


def assemble(output, source, *flags):
    return compile_c(output, source, cc=ARM, flags=(*FDPIC, *flags))


def link(output, *arguments):
    target = "elf32-littlearm-fdpic"
    run("arm-linux-gnueabi-ld", "-b", target, "--oformat", target, *arguments, "-o", output)
    return output


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The directory of `alone` (PIE), `fixed` (not PIE), and `dynamic` with its library."""
    at = tmp_path_factory.mktemp("fdpic")
    library = assemble(at / "library.o", SOURCES / "library.c", "-fPIC")
    link(at / "libscale.so", "-shared", "-soname", "libscale.so", library)
    common = ("-T", SOURCES / "rofixup.ld", assemble(at / "loader.o", SOURCES / "loader.c"),
              assemble(at / "other.o", SOURCES / "other.c", "-mthumb", "-march=armv7-a"))
    alone = assemble(at / "alone.o", SOURCES / "program.c")
    link(at / "alone", *PIE, *common, alone)
    link(at / "fixed", "--defsym=__stacksize=0x20000", *common, alone)
    user = assemble(at / "dynamic.o", SOURCES / "program.c", "-DWITH_LIBRARY")
    link(at / "dynamic", *PIE, *common, user, at / "libscale.so")
    return at


def crash(directory, *command):
    """Run a program to an illegal instruction, which leaves a core. Gives what it printed."""
    limit = (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2
    allow_core = functools.partial(resource.setrlimit, resource.RLIMIT_CORE, limit)
    return run("qemu-arm", "-s", "65536", *command, cwd=directory, text=False, status=-4,
               preexec_fn=allow_core).stdout


@functools.cache
def snapshot(path, layout):
    """Run a program to its crash. Gives what it printed, with its memory in files, and its core."""
    at = path.with_name(f"{path.name}-{layout}")
    at.mkdir()
    library = [path.with_name("libscale.so")] if path.name == "dynamic" else []
    output = crash(at, path, layout, "crash", *library)
    blocks = []
    while output:
        address, size = struct.unpack_from("<II", output)
        blocks.append((address, at / f"{address:x}"))
        blocks[-1][1].write_bytes(output[8:8 + size])
        output = output[8 + size:]
    words = [word for (word,) in struct.iter_unpack("<I", blocks[0][1].read_bytes())]
    segments = list(struct.iter_unpack("<III", blocks[1][1].read_bytes()[4:]))
    return SimpleNamespace(
        **dict(zip(ADDRESSES.split(), words)), segments=segments, core=next(at.glob("qemu_*.core")),
        map_address=blocks[1][0], map_file=blocks[1][1], heap=blocks[2],
        memory=[f"--memory={address:#x}={file}" for address, file in blocks[1:]])


def resolve(*arguments, **options):
    return json.loads(dwarf2ctf("fdpic", "resolve", "--json", *arguments, **options).stdout)


def prototypes(*arguments):
    return [found["function"]["prototype"] for found in resolve(*arguments)["addresses"]]


def show(*arguments):
    return json.loads(dwarf2ctf("fdpic", "show", "--json", *arguments).stdout)


def warnings_of(path):
    report = json.loads(dwarf2ctf("fdpic", "check", "--json", path).stdout)
    return {warning["rule"] for warning in report["warnings"]}


def relocations_of(path):
    text = run("readelf", "-rW", path).stdout
    return [(int(offset, 16), kind, symbol.split()[-1] if symbol.strip() else "")
            for offset, kind, symbol in re.findall(r"^(\w{8}) +\w+ (R_ARM_\w+)(.*)$", text, re.M)]


@pytest.mark.parametrize("layout", ["together", "apart"])
@pytest.mark.parametrize("name", ["alone", "fixed", "dynamic"])
def test_pointers_of_a_running_program(built, name, layout):
    path = built / name
    process = snapshot(path, layout)
    shifts = {address - linked for address, linked, _ in process.segments}
    assert len(shifts) == (2 if layout == "apart" else 1)
    pointers = (process.subtract, process.add, process.namesake, process.other_namesake)
    for memory in (["--core", process.core], process.memory):
        *functions, variable = resolve(path, *memory, *pointers, process.origin_y)["addresses"]
        assert [f["function"]["prototype"] for f in functions] == [SUBTRACT, ADD, *NAMESAKES]
        assert {f["function"]["got"] for f in functions} == {process.got}
        text, linked, _ = process.segments[0]
        assert functions[1]["function"]["entry"] == address_of(path, "add") - linked + text
        assert (variable["symbol"], variable["offset"]) == ("origin", 4)
        assert variable["type"] == "struct point origin" and "function" not in variable


def test_each_way_to_give_the_load_map(built):
    path = built / "alone"
    process = snapshot(path, "apart")
    segments = ",".join(hex(segment[0]) for segment in process.segments)
    for way in (["--segments", segments], ["--load-map-file", process.map_file],
                ["--load-map", process.map_address, *process.memory]):
        assert prototypes(path, *way, process.subtract) == [SUBTRACT]
    text = dwarf2ctf("fdpic", "resolve", path, *process.memory, process.add).stdout
    assert f"  prototype: {ADD}\n" in text and f"  GOT: 0x{process.got:08x}\n" in text
    without_memory = ("fdpic", "resolve", path, "--segments", segments)
    assert "give the memory" in refusal(*without_memory, "-f", process.add)
    assert "in no module" in refusal(*without_memory, "16")
    assert "for each of the file's 2" in refusal("fdpic", "resolve", path, "--segments", "0x1000")
    assert "same build" in refusal("fdpic", "resolve", built / "fixed", "--core", process.core)
    assert "same build" in refusal("fdpic", "resolve", built / "fixed", "--load-map-file",
                                   process.map_file)


def test_load_map_that_linux_has_merged(built, tmp_path):
    path, merged = built / "alone", tmp_path / "map"
    (_, start, text_size), (_, data, data_size) = snapshot(path, "together").segments
    merged.write_bytes(struct.pack("<2H3I", 0, 1, 0x8000 + start, start, data + data_size - start))
    places = [0x8000 + address_of(path, name) for name in ("add", "origin")]
    for way in ["--load-map-file", merged], [f"--memory=0x7000000={merged}"]:
        report = resolve(path, *way, *places)
        assert [found["symbol"] for found in report["addresses"]] == ["add", "origin"]
        assert [segment["size"] for segment in report["modules"][0]["segments"]] == [
            text_size, data_size]
        assert "in no module" in refusal("fdpic", "resolve", path, *way, 0x8000 + data - 4)
    for size in text_size, data + data_size - start - 4:
        patch(merged, 12, "<I", size)
        assert "same build" in refusal("fdpic", "resolve", path, "--load-map-file", merged)


def test_interpreter_before_there_is_a_chain(tmp_path):
    start = assemble(tmp_path / "start.o", """void *_dl_debug_addr;
        __attribute__((naked)) void _start(void) { __asm__("udf #0"); }""", "-fPIC")
    loader = link(tmp_path / "ld.so", "-shared", start)
    path = link(tmp_path / "program", "-pie", f"--dynamic-linker={loader}", start)
    crash(tmp_path, path)
    core = next(tmp_path.glob("qemu_*.core"))
    contents = core.read_bytes()
    # The first note is NT_PRSTATUS, which has the registers after 72 bytes.
    registers = struct.unpack_from("<16I", contents, contents.index(b"CORE\0") + 8 + 72)
    for way in [], ["--interpreter-load-map", registers[8]]:
        (found,) = resolve(path, "--core", core, *way, registers[15])["addresses"]
        assert (found["module"], found["symbol"]) == (str(loader), "_start")
    assert not warnings_of(loader)
    assert "not in the memory" in refusal("fdpic", "resolve", path, "--core", core,
                                          "--interpreter-load-map", 16)


def test_other_modules(built):
    path = built / "dynamic"
    process = snapshot(path, "apart")
    data, linked, _ = process.segments[1]
    slots = {symbol: offset - linked + data for offset, kind, symbol in relocations_of(path)
             if kind == "R_ARM_FUNCDESC_VALUE"}
    for way in ([], ["--r9", process.library_got], ["--r-debug", process.r_debug]):
        report = resolve(path, *process.memory, *way, process.total, process.scale, process.helper,
                         slots["scale"], slots["never_called"])
        total, *functions = report["addresses"]
        assert [module["got"] for module in report["modules"]] == [process.got, process.library_got]
        _, _, brk, _, base = struct.unpack_from("<5I", process.heap[1].read_bytes(),
                                                process.r_debug - process.heap[0])
        assert report["r_debug"] == {"address": process.r_debug, "r_brk": brk, "r_ldbase": base}
        assert total["module"] == f"{built}/libscale.so"
        assert total["type"] == "long int library_total"
        assert [(f["function"]["prototype"], f["function"]["unbound"]) for f in functions] == [
            (SCALE, False), ("unsigned char helper(unsigned char byte)", False), (SCALE, False),
            (NEVER_CALLED, True)]
        assert {f["function"]["got"] for f in functions} == {process.library_got}


def test_library_file_is_elsewhere(built, tmp_path):
    process = snapshot(built / "dynamic", "apart")
    path = shutil.copy(built / "dynamic", tmp_path)
    arguments = (path, "--core", process.core, "--sysroot", tmp_path / "root", process.scale)
    result = dwarf2ctf("fdpic", "resolve", *arguments)
    assert "no file fits the module" in result.stderr and "function: no symbol in" in result.stdout
    assert prototypes(*arguments, "--library", built / "libscale.so") == [SCALE]
    (tmp_path / "root/lib").mkdir(parents=True)
    shutil.copy(built / "libscale.so", tmp_path / "root/lib")
    assert prototypes(*arguments) == [SCALE]


@pytest.mark.parametrize("word, circular, message", [
    (10, True, "runs in a circle"), (10, False, "link_map at 0x10 is not in the memory"),
    (6, False, "load map at 0x10 is not in the memory"),
])
def test_damaged_chain(built, tmp_path, word, circular, message):
    path = built / "dynamic"
    process = snapshot(path, "apart")
    address, heap = process.heap[0], shutil.copy(process.heap[1], tmp_path)
    patch(heap, 4 * word, "<I", address if circular else 16)
    memory = (f"--memory={address}={heap}", *process.memory)
    arguments = ("fdpic", "resolve", path, *memory, process.add)
    assert message in refusal(*arguments, "--r9", process.got)
    result = dwarf2ctf(*arguments)
    assert message in result.stderr and ADD in result.stdout


def test_show_agrees_with_readelf(built):
    path = built / "dynamic"
    report = show(path)
    assert (report["osabi"], report["ef_arm_pic"], report["stack_size"]) == (65, False, 32768)
    assert [segment["permissions"] for segment in report["segments"]] == ["r-x", "rw-"]
    assert report["got"] == report["rofixups"][-1] == address_of(path, "_GLOBAL_OFFSET_TABLE_")
    assert report["got_reserved"] == [address_of(path, "_DYNAMIC"), 0, 0]
    listed = [(r["offset"], r["type"], r["symbol"]) for r in report["relocations"]]
    assert listed == [r for r in relocations_of(path) if "FUNCDESC" in r[1]]
    found = {(d["kind"], d["prototype"]) for d in report["descriptors"]}
    assert found >= {("local", SUBTRACT), ("official", ADD), ("lazy", SCALE),
                     ("lazy", NEVER_CALLED)}
    assert f"lazy      imported    {SCALE}\n" in dwarf2ctf("fdpic", "show", path).stdout


def test_each_file_is_opened_once(built, tmp_path):
    paths = shutil.copy(built / "dynamic", tmp_path), built / "libscale.so"
    assert times_opened(paths, "fdpic", "check", paths[0]) == [1, 0]
    assert times_opened(paths, "fdpic", "show", "--library", paths[1], paths[0]) == [1, 1]


def test_import_without_its_library_has_the_declared_prototype(built, tmp_path):
    descriptors = show(shutil.copy(built / "dynamic", tmp_path))["descriptors"]
    assert {d["prototype"] for d in descriptors if d["lazy"]} == {
        "long int scale(short int, const long int *)", "void never_called(const char *)",
        "void *library_helper(void)"}


def test_show_finds_the_descriptors_among_rofixups(built):
    report = show(built / "fixed")
    assert report["stack_size"] == 0x20000
    assert {d["prototype"] for d in report["descriptors"]} == {ADD, SUBTRACT, *NAMESAKES}


def test_thread_local_storage(tmp_path):
    source = """__thread int global; static __thread int local;
                extern __thread int fixed __attribute__((tls_model("initial-exec")));
                int get(void) { return global + local++ + fixed; }"""
    path = assemble(tmp_path / "tls.o", source, "-fPIC")
    assert {r["type"] for r in show(path)["relocations"]} >= {
        "R_ARM_TLS_GD32_FDPIC", "R_ARM_TLS_LDM32_FDPIC", "R_ARM_TLS_IE32_FDPIC"}
    library = link(tmp_path / "tls.so", "-shared", "-z", "now", path)
    assert {r["type"] for r in show(library)["relocations"]} >= {
        "R_ARM_TLS_DTPMOD32", "R_ARM_TLS_DTPOFF32", "R_ARM_TLS_TPOFF32"}
    assert not broken_rules("fdpic", path) and not broken_rules("fdpic", library)


@pytest.mark.parametrize("format", ["btf", "ctf"])
def test_conversion_keeps_the_marks_and_gives_the_types(built, tmp_path, format):
    for name in "alone.o", "libscale.so", "alone":
        path = tmp_path / name
        dwarf2ctf(f"--{format}", "-o", path, built / name)
        before, after = (built / name).read_bytes(), path.read_bytes()
        assert (after[:32], after[36:40]) == (before[:32], before[36:40])
        assert not broken_rules("fdpic", path)
    check(path, format, "func add type fn(int, int) -> int")
    run("qemu-arm", path, "apart", "exit", text=False)
    change_section(path, ".debug_info", size=0)
    process = snapshot(built / "alone", "apart")
    found = prototypes(path, *process.memory, process.add, process.namesake, process.other_namesake)
    # BTF goes by name, so it cannot tell which of two functions is which.
    assert found == {"btf": [ADD, None, None], "ctf": [
        "int add(int, int)", "long namesake(long)", "void namesake(char *, unsigned int)"]}[format]


def set_pic_flag(path):
    patch(path, 36, "<I", struct.unpack_from("<I", Path(path).read_bytes(), 36)[0] | EF_ARM_PIC)


@pytest.mark.parametrize("name", ["alone", "fixed", "dynamic", "libscale.so", "alone.o", "other.o"])
def test_what_the_toolchain_makes_is_sound(built, tmp_path, name):
    path = shutil.copy(built / name, tmp_path)
    assert not warnings_of(path)
    set_pic_flag(path)
    assert warnings_of(path) == (set() if "." in name else {"pic-flag"})


def test_module_without_dt_pltgot(tmp_path):
    path = assemble(tmp_path / "a.o", "int value; int _start(void) { return value; }", "-fPIC")
    for flags, warns in (["-shared"], True), (["-pie"], True), (PIE, False):
        linked = link(tmp_path / "linked", *flags, path)
        assert "PLTGOT" not in run("readelf", "-d", linked).stdout
        report = dwarf2ctf("fdpic", "check", linked).stdout
        assert ("warning: got: there is no DT_PLTGOT" in report) == warns


@pytest.mark.parametrize("flags", [(), ("-mthumb", "-march=armv7-m")])
def test_plt_entries(tmp_path, flags):
    source = "int a(void), b(void); int f(void) { return a() + b(); }"
    path = assemble(tmp_path / "a.o", source, "-fPIC", *flags)
    for binding, word, change, message in [
        ("now", 4, 4, "no descriptor"), ("lazy", 4, 64, "no descriptor"),
        ("lazy", 4, 8, "lead back"), ("lazy", 5, 8, "relocation"),
    ]:
        library = link(tmp_path / "a.so", "-shared", "-z", binding, path)
        assert not warnings_of(library)
        elf = elf_of(library)
        place = word_of(".plt", word)(elf)
        patch(library, place, "<I", struct.unpack_from("<I", elf.data, place)[0] + change)
        assert message in dwarf2ctf("fdpic", "check", library, status=1).stdout


def test_without_section_headers(built, tmp_path):
    path = tmp_path / "bare"
    shutil.copy(built / "dynamic", path)
    patch(path, 32, "<I", 0)
    patch(path, 48, "<HH", 0, 0)
    assert not broken_rules("fdpic", path)
    assert "scale" in {d["function"] for d in show(path)["descriptors"] if d["lazy"]}


def word_of(section, index):
    """A place to patch: a word of a section, counted from the end if negative."""
    def place(elf):
        found = elf.find(section)
        return found.offset + (4 * index) % found.size
    return place


def dynamic_value(tag):
    def place(elf):
        dynamic = elf.find(".dynamic")
        tags = [entry[0] for entry in struct.iter_unpack("<II", elf.body(dynamic))]
        return dynamic.offset + 8 * tags.index(tag) + 4
    return place


def stack_size(elf):
    return elf.data.index(struct.pack("<I", 0x6474E551), 52) + 20


@pytest.mark.parametrize("name, place, value, rules", [
    ("alone", lambda elf: 4, 0x010101, {"abi"}),
    ("alone", lambda elf: 24, 0x7000000, {"entry"}),
    ("alone", word_of(".rel.dyn", 0), 0x100, {"text-relocation"}),
    ("alone", word_of(".rel.dyn", 0), 0x7000000, {"relocation"}),
    ("alone", word_of(".rel.dyn", 1), 162, {"relocation"}),
    ("alone", word_of(".rofixup", -1), 0x100, {"last-rofixup"}),
    ("alone", stack_size, 0, {"stack"}),
    ("fixed", stack_size, 4096, {"stack"}),
    ("fixed", word_of(".rofixup", 0), 0x10100, {"text-relocation"}),
    ("dynamic", word_of(".rel.plt", 0), 0x100, {"text-relocation", "descriptor", "plt"}),
    ("dynamic", word_of(".rel.plt", 1), 22, {"plt"}),
    ("dynamic", word_of(".got", 3), 0x7000000, {"descriptor", "plt"}),
    ("dynamic", word_of(".got", 4), 99, {"descriptor"}),
    ("dynamic", dynamic_value(3), 0x100, {"got"}),
    ("dynamic", dynamic_value(20), 7, {"plt"}),
])
def test_broken_rule(built, tmp_path, name, place, value, rules):
    path = shutil.copy(built / name, tmp_path)
    patch(path, place(elf_of(path)), "<I", value)
    assert broken_rules("fdpic", path) == rules


def test_rofixup_listed_twice(built, tmp_path):
    path = shutil.copy(built / "fixed", tmp_path)
    patch(path, word_of(".rofixup", 0)(elf_of(path)), "<I", show(path)["rofixups"][1])
    assert "moved twice" in dwarf2ctf("fdpic", "check", path, status=1).stdout


@pytest.mark.parametrize("code, rule", [
    (".section .rodata; .word variable", "text-relocation"),
    ('.section .rofixup, "a"; .word 0', "rofixup"),
    (".data; .word variable(FUNCDESC)", "descriptor"),
])
def test_broken_object(tmp_path, code, rule):
    path = assemble(tmp_path / "a.o", f"int variable = 1; __asm__({json.dumps(code + '; .text')});")
    assert broken_rules("fdpic", path) == {rule}


@pytest.mark.parametrize("code", [
    "ldr r0, 2f; mov r1, r2; 1: add r0, pc, r0; bx lr; 2: .word variable - (1b + 8)",
    "ldr r0, 2f; 1: ldr r0, [pc, r0]; bx lr; 2: .word variable - (1b + 8)",
    "ldr r0, 2f; add r0, r0, r9; bx lr; 2: .word constant(GOTOFF)",
    ".thumb; ldr r3, 2f; 1: add r3, pc; bx lr; .align 2; 2: .word variable - (1b + 4)",
])
def test_reference_across_segments(tmp_path, code):
    text = f".data; variable: .word 1; .section .rodata; constant: .word 2; .text; {code}"
    path = assemble(tmp_path / "a.o", f'__asm__("{text}");')
    for made in (link(tmp_path / "a.so", "-shared", path),
                 link(tmp_path / "b.so", "-shared", "--emit-relocs", path), path):
        assert "inter-segment" in warnings_of(made)
        set_pic_flag(made)
        assert broken_rules("fdpic", made) == {"inter-segment"}


def test_other_files(tmp_path):
    plain = compile_c(tmp_path / "plain.o", "int x;", cc=ARM)
    assert "-mfdpic" in refusal("fdpic", "show", plain)
    assert "does not take --core" in refusal("fdpic", "check", "--core", plain, plain, status=2)
