"""Inline sites: gdb stops at each, and what the locations hold must be what the function got."""

import collections
import json
import random

import pytest
import typeinfo
from harness import (CLANG, GCC, MODULE_MARK, TESTDATA, compile_c, dwarf2ctf, facts, refusal, run,
                     section, summary)

SOURCES = TESTDATA / "sites"
SIGNED, CONSTANT, ADDRESS, REGISTER, MEMORY, OFFSET = (1 << bit for bit in range(6))
RBP, RSP = 6, 7
Site = collections.namedtuple("Site", "function section offset arguments")
Location = collections.namedtuple("Location", "size flags words")
Symbol = collections.namedtuple("Symbol", "name section address")


def read_sites(btf):
    types, sites = typeinfo.read_btf(btf, None).types, []

    def location(id):
        return Location(types[id].size, types[id].extra[0], types[id].extra[1:]) if id else None

    for record in (record for record in types.values() if record.kind == "sites"):
        offsets = [item.value for item in record.items[::2]]
        assert record.name.startswith("inline") and offsets == sorted(offsets)
        for first, second in zip(record.items[::2], record.items[1::2]):
            function = types[first.ref]
            pairs = zip(types[function.ref].items, types[second.ref].items, strict=True)
            arguments = {parameter.name: location(item.ref) for parameter, item in pairs}
            sites.append(Site(function.name, record.name[6:], first.value, arguments))
    return sites


def btf_of(path, *options):
    return dwarf2ctf("--inline-sites", "--btf-file", "-", *options, path, text=False).stdout


def functions_of(path):
    rows = (line.split() for line in run("objdump", "-t", path).stdout.splitlines())
    return [Symbol(row[-1], row[3], int(row[0], 16)) for row in rows if row[2:3] == ["F"]]


def trace(program, described):
    """Run the program with the sites of `described`: itself, or an object that it was linked from.

    Fail on a wrong argument, and return those that were right, as (site, parameter).
    """
    sites, directory = read_sites(btf_of(described)), program.parent
    linked = {symbol.name: symbol.address for symbol in functions_of(program)}
    elf = typeinfo.Elf(described.read_bytes())
    starts = {symbol.section: linked[symbol.name] - symbol.address + elf.find(symbol.section).addr
              for symbol in functions_of(described) if symbol.section.startswith(".text")}
    first_load = next(line for line in run("readelf", "-lW", program).stdout.splitlines()
                      if "LOAD" in line)
    plan = {
        "report": linked["report"],
        "base": int(first_load.split()[2], 16),
        "sites": [(starts[s.section] + s.offset, list(s.arguments.values())) for s in sites],
    }
    (directory / "plan.json").write_text(json.dumps(plan))
    messages = run("gdb", "-nx", "-batch", "--readnever", "-x", SOURCES / "trace.py", program,
                   cwd=directory).stderr
    assert "Error" not in messages, messages
    # A function's calls never overlap here, so a report belongs to the oldest stop that awaits one.
    awaited, right, wrong = collections.defaultdict(collections.deque), [], []
    for kind, *event in json.loads((directory / "events.json").read_text()):
        if kind == "site":
            site = sites[event[0]]
            for parameter, value in zip(site.arguments, event[1]):
                awaited[site.function, parameter].append((site, value))
            continue
        function, parameter, real = event
        site, value = awaited[function, parameter].popleft()
        if value is not None:
            (right if value == real else wrong).append((site, parameter))
    assert not wrong, "\n".join(f"{parameter} at {site}" for site, parameter in wrong)
    assert not any(awaited.values())
    return right


def build(directory, source, cc, flags):
    """The program, and the object of its main source."""
    flags = ("-O2", f"-I{SOURCES}", *flags)
    main = compile_c(directory / "main.o", source, cc=cc, flags=("-c", *flags))
    rest = compile_c(directory / "report.o", SOURCES / "report.c")
    return compile_c(directory / "program", main, rest, cc=cc, flags=flags), main


@pytest.mark.parametrize("cc, flags, relocatable", [
    (GCC, "-gdwarf-5", False),
    (GCC, "-gdwarf-4 -fno-pie -no-pie -fno-asynchronous-unwind-tables", False),
    (GCC, "-gdwarf-5 -ffunction-sections", True),
    (GCC, "-gsplit-dwarf", False),
    (GCC, "-flto", False),
    (CLANG, "-gdwarf-5", False),
    (CLANG, "-gdwarf-4 -fno-omit-frame-pointer", False),
    (CLANG, "-gdwarf-5 -ffunction-sections", True),
])
def test_locations_hold_the_real_arguments(cc, flags, relocatable, tmp_path):
    program, main = build(tmp_path, SOURCES / "calls.c", cc, flags.split())
    right = trace(program, main if relocatable else program)
    found = collections.defaultdict(set)
    for site, parameter in right:
        found[site.function].add(site.arguments[parameter])
    shapes = {function: {place.flags & ~SIGNED for place in found[function]} for function in found}
    assert shapes["registers"] == shapes["outer"] == shapes["stepping"] == {REGISTER}
    assert shapes["inner"] >= {REGISTER, CONSTANT}
    assert found["constants"] == {
        (4, CONSTANT | SIGNED, (2**32 - 3,)), (1, CONSTANT, (200,)), (1, CONSTANT, (1,)),
        (8, CONSTANT | SIGNED, (0x56789ABC, 0x1234)), (8, CONSTANT, (0, 0x40040000)),
    }
    assert found["two_registers"] == {(16, REGISTER, (5, 4))}
    # The frame base is never left for the reader to find.
    assert {RBP, RSP} & {place.words[0] for place in found["in_frame"]}
    if cc == GCC:
        assert shapes["offsets"] == {REGISTER | OFFSET}
        assert shapes["in_memory"] == {REGISTER, REGISTER | MEMORY}
        assert shapes.get("address") == (None if relocatable else {CONSTANT | ADDRESS})
    else:
        assert shapes["in_frame"] == {REGISTER | OFFSET}
        assert REGISTER | MEMORY | OFFSET in shapes["spilled"]


def random_program(seed):
    """Functions of random types, each inlined once into the one before or into a real one."""
    choose = random.Random(seed).choice
    types = ("signed char", "unsigned char", "short", "int", "unsigned", "long", "unsigned long")
    forms = ("{0}", "{0}", "{0} + 24", "{0} - 3000000000L", "-7", "200", "0x123456789L", "fresh()",
             "{0} * 3", "{0} & 255", "{0} ^ {1}", "(long)&local", "(long)&global[1]", "global[0]",
             "*cell", "cell[1]++", "(*cell = {0})")
    text, calls = ['#include "report.h"', "long global[2] = { 77 }, *cells = global;"], []
    for host in range(12):
        call = ""
        counts = [choose((1, 2, 3, 5, 8)) for _ in range(choose((2, 3, 4)))]
        for depth, count in enumerate(counts):
            names = [f"p{number}" for number in range(count)]
            is_host = depth == len(counts) - 1
            name = f"f{host}_{depth}"
            steps = ["touch(&local);"] + [f"REPORT({n});" for n in names if not is_host]
            steps = steps[choose((0, 0, 1)):]
            steps.insert(choose((0, 1, len(steps))), call.format(*(choose(names) for _ in "01")))
            parameters = ", ".join(f"{choose(types)} {n}" for n in names)
            text.append(f"{'APART' if is_host else 'INLINE'} void {name}({parameters})"
                        f"{{ long local, *cell = cells; {' '.join(steps)} }}")
            call = f"{name}({', '.join(choose(forms) for _ in names)});"
        calls.append(f"{name}({', '.join('fresh()' for _ in names)});")
    return "\n".join([*text, f"int main(void) {{ {' '.join(calls)} return 0; }}"])


@pytest.mark.parametrize("cc", [GCC, CLANG])
def test_random_programs(cc, tmp_path):
    program, _ = build(tmp_path, random_program(2), cc, ("-w", "-fwrapv"))
    assert len(trace(program, program)) > 25


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return build(tmp_path_factory.mktemp("calls"), SOURCES / "calls.c", GCC, ())[0]


def test_bytes_depend_on_neither_threads_nor_reader_nor_debug_file(calls, tmp_path):
    stripped, debug = tmp_path / "stripped", tmp_path / "debug"
    run("objcopy", "--only-keep-debug", calls, debug)
    run("objcopy", "--strip-debug", calls, stripped)
    assert (btf_of(calls, "-j1") == btf_of(calls, "-j3") == btf_of(calls, "--reader", "libdwarf"))
    assert read_sites(btf_of(stripped, "--debug-file", debug)) == read_sites(btf_of(calls))


def test_sites_are_counted_and_change_nothing_else(calls, tmp_path):
    plain, with_sites = tmp_path / "plain", tmp_path / "with-sites"
    assert "inline_sites" not in summary("-o", plain, calls)["total"]["btf"]
    counts = summary("--inline-sites", "-o", with_sites, calls)["total"]["btf"]
    sites = read_sites(section(with_sites, ".BTF"))
    entries = run("readelf", "--debug-dump=info", calls).stdout.count("DW_TAG_inlined_subroutine")
    # One entry is in the abstract instance of outer(), and has no code.
    assert entries - 1 <= counts["inline_sites"] == len(sites) <= entries
    assert counts["complete_inline_sites"] == sum(all(s.arguments.values()) for s in sites)
    assert facts(plain, "ctf") == facts(with_sites, "ctf")
    assert facts(plain, "btf") < facts(with_sites, "btf")
    dwarf2ctf("verify", with_sites)
    assert dwarf2ctf("show", with_sites).stdout == dwarf2ctf("show", plain).stdout
    dwarf2ctf("diff", "--ctf", "--btf", with_sites, with_sites, "struct *")
    header = tmp_path / "types.h"
    header.write_text(dwarf2ctf("dump", "-f", "c", with_sites).stdout)
    run(GCC, "-fsyntax-only", header)
    assert "needs BTF" in refusal("--inline-sites", "--ctf", plain, status=2)


@pytest.mark.parametrize("cc, flags, register", [
    (GCC, "-m32 -fno-pic -fomit-frame-pointer", 4),
    ("aarch64-linux-gnu-gcc", "-mbig-endian", 31),
    ("arm-linux-gnueabi-gcc", "-mthumb", 13),
])
def test_frame_base_on_other_machines(cc, flags, register, tmp_path):
    path = compile_c(tmp_path / "frame.o", SOURCES / "frame.c", cc=cc,
                     flags=("-c", "-O2", *flags.split()))
    (site,) = read_sites(btf_of(path))
    found = site.arguments["buffer"]
    assert (found.flags, found.words[0]) == (REGISTER | OFFSET | SIGNED, register)
    run("llvm-objcopy-22", "-R", ".eh_frame", "-R", ".debug_frame", "-R", ".rel*_frame", path)
    (site,) = read_sites(btf_of(path))
    assert site.arguments["buffer"].words[0] == 0xFFFFFFFF


def test_discarded_code_has_no_sites(tmp_path):
    """clang counts from the function's address, so a long one reaches from 0 into real code."""
    source = """
        volatile int port;
        static inline void put(int value) { port = value; }
        void unused(int value) { __asm__ volatile(".skip 0x1020"); put(value); }
        int main(int count, char **words) { __asm__ volatile(".skip 0x100"); put(7); return 0; }
    """
    flags = ("-O2", "-ffunction-sections", "-Wl,--gc-sections")
    program = compile_c(tmp_path / "program", source, cc=CLANG, flags=flags)
    assert [site.arguments["value"].words for site in read_sites(btf_of(program))] == [(7,)]
    messages = dwarf2ctf("--inline-sites", program).stdout
    assert "inline sites left out because their code is not in the file: 1" in messages


def test_code_that_units_share_has_its_sites_once(tmp_path):
    text = """
        extern volatile int port;
        struct handle { int number; ~handle(); };
        static inline void put(int value, handle by) { port = value + by.number; }
        __attribute__((noinline)) inline void shared(int value) { put(value, { 3 }); }
    """
    sources = (text + "volatile int port; handle::~handle() {} int main() { shared(port); }",
               text + "void other() { shared(port); }")
    for number, source in enumerate(sources):
        (tmp_path / f"{number}.cc").write_text(source)
    program = compile_c(tmp_path / "program", *sorted(tmp_path.glob("*.cc")), cc="g++",
                        flags=("-O2", "-fno-ipa-cp"))
    listing = dwarf2ctf("show", "--inlined", program, "put").stdout
    assert listing.startswith("void put(int value, struct handle by); /* 1 site */")


def test_a_site_never_speaks_for_a_kernel_function(tmp_path):
    inlining = """
        extern volatile long port;
        static inline void same(int value) { port = value; }
        static inline void other(long value) { port = value; }
        static inline void left_out(int value) { port = value; }
        static inline void listed(int value) { port = value; }
        static inline void only_inlined(int value) { port = value; }
        void host(int v) { same(v); other(v); left_out(v); listed(v); only_inlined(v); }
        __asm__(".pushsection .BTF_ids, \\"a\\"; __BTF_ID__func__listed__1: .long 0; .popsection");
    """
    namesake = "__attribute__((used)) static void left_out(int value) {}"
    defining = MODULE_MARK + namesake + "void same(int value) {} void other(char *text) {}"
    module = compile_c(tmp_path / "m.ko", inlining, defining, namesake, flags=("-O2", "-r"))
    btf = btf_of(module)
    assert [site.function for site in read_sites(btf)] == ["same", "only_inlined"]
    types = typeinfo.read_btf(btf, None).types.values()
    assert sorted(t.name for t in types if t.kind == "func") == [
        "host", "only_inlined", "other", "same"]
    assert "Linux would mistake their function: 3" in dwarf2ctf("--inline-sites", module).stdout
    assert len(read_sites(btf_of(module, "--symbol-rules", "exact"))) == 5


def test_show_reads_sites_from_btf_or_dwarf(calls, tmp_path):
    plain, bare = tmp_path / "plain", tmp_path / "bare"
    dwarf2ctf("-o", plain, calls)
    bare.write_bytes(btf_of(calls))
    (site,) = (site for site in read_sites(bare.read_bytes()) if site.function == "two_registers")
    host = next(symbol for symbol in functions_of(calls) if symbol.name == "pass_wide")
    within = typeinfo.Elf(calls.read_bytes()).find(".text").addr + site.offset - host.address
    expected = ("void two_registers(struct pair both); /* 1 site */\n"
                f"\t.text+{site.offset:#x}%s: both = reg5, reg4\n")
    for path in (calls, plain):
        listing = dwarf2ctf("show", "--inlined", path, "two_*").stdout
        assert listing == expected % f" <pass_wide+{within:#x}>"
    assert dwarf2ctf("show", "--inlined", bare, "two_registers").stdout == expected % ""
    assert json.loads(dwarf2ctf("show", "--inlined", "--json", calls, "two_*").stdout) == {
        "functions": [{
            "name": "two_registers",
            "declaration": "void two_registers(struct pair both)",
            "sites": [{"section": ".text", "offset": site.offset, "symbol": "pass_wide",
                       "symbol_offset": within,
                       "arguments": [{"name": "both", "location": "reg5, reg4"}]}],
        }]
    }
    assert "'main' is not inlined anywhere" in refusal("show", "--inlined", bare, "main")
    assert "its BTF has no inline sites" in refusal("show", "--inlined", "--btf", plain)
    assert "choose one of" in refusal("show", "--inlined", "--sizes", plain, status=2)


def test_functions_of_a_language_that_is_left_out_have_no_sites(tmp_path):
    """Under LTO, a unit in C holds the sites of functions in C++."""
    other = tmp_path / "other.cc"
    other.write_text('volatile int v; extern "C" void foreign(int n) { v = n; }')
    own = """void foreign(int);
             static volatile int w;
             static void native(int n) { w = n; }
             int main(int argc, char **argv) { foreign(argc); native(argc); }"""
    program = compile_c(tmp_path / "program", own, other, cc=CLANG,
                        flags=("-O2", "-flto", "-fuse-ld=lld"))
    sites = read_sites(btf_of(program))
    assert [site.function for site in sites] == ["foreign", "native"]
    assert read_sites(btf_of(program, "--lang", "c")) == sites[1:]
