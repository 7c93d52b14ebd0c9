"""What `meson install` gives: the programs, the library as its users build against it, and the
packages that it is split into.
"""

import json
import os
import re
import shlex
import shutil

import pytest

import harness
import typeinfo
from harness import compile_c, run

SOURCE = """
typedef const short count_t;
enum level { LOW = -1, HIGH = 7 };
struct packet { char kind; unsigned flags : 3; count_t sizes[4]; struct packet *next; };
struct packet first;
enum level threshold;
long send_packet(struct packet *packet, ...) { return packet->kind; }
"""
DEBIAN = harness.ROOT / "packaging/debian"
SPEC = harness.ROOT / "packaging/rpm/dwarf2ctf.spec"
NOT_IN_THE_LIBRARY = {"help", "json", "quiet", "verbose", "version"}


class Installation:
    def __init__(self, root):
        self.prefix = harness.install(root)

    def path(self, name):
        return next(self.prefix.rglob(name))

    def build(self, source, output, static=False):
        """Compile a client with the flags that pkg-config gives."""
        places = [str(self.path("libdwarf2ctf.pc").parent), os.environ.get("PKG_CONFIG_PATH", "")]
        env = {"PKG_CONFIG_PATH": os.pathsep.join(places)}
        prefix = f"--define-variable=prefix={self.prefix}"
        query = ["pkg-config", prefix, "--cflags", "--libs", "libdwarf2ctf"]
        flags = shlex.split(run(*query, *["--static"] * static, env=env).stdout)
        if static:
            flags[flags.index("-ldwarf2ctf")] = "-l:libdwarf2ctf.a"
        else:
            flags.append(f"-Wl,-rpath,{self.path('libdwarf2ctf.so').parent}")
        if harness.sanitizers():
            flags.append(f"-fsanitize={harness.sanitizers()}")
        # A sanitizer's run-time library must be that of the build's compiler.
        compiler = harness.build_info("targets")[0]["target_sources"][0]["compiler"]
        strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
        run(*compiler, *strict, source, *flags, "-o", output)
        return output


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))


@pytest.fixture(scope="module")
def client(installed, tmp_path_factory):
    source = harness.TESTDATA / "library" / "client.c"
    program = installed.build(source, tmp_path_factory.mktemp("client") / "client")
    return lambda *arguments: run(program, *arguments).stdout.splitlines()


@pytest.fixture
def sample(tmp_path):
    return compile_c(tmp_path / "sample.o", SOURCE)


def test_the_installed_program_converts(installed, sample):
    run(installed.path("bin/dwarf2ctf"), sample)
    for format in harness.FORMATS:
        harness.check(sample, format, "struct packet size 24")


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_the_example(installed, sample, tmp_path, static):
    example = installed.build(harness.ROOT / "docs/examples/describe.c", tmp_path / "x", static)
    assert ("libdwarf2ctf.so.0" in run("readelf", "-d", example).stdout) != static
    output = run(example, sample, tmp_path / "out.btf", "packet", "send_packet", "first").stdout
    assert output.splitlines() == [
        "struct packet: 24 bytes",
        "     0  char kind",
        "     1  unsigned int flags",
        "     2  const count_t sizes[4]",
        "    16  struct packet *next",
        "long int send_packet(struct packet *packet, ...)",
        "struct packet first",
    ]


def test_exactly_the_headers_functions_are_exported_with_a_version(installed):
    declared = re.findall(r"\b(dwarf2ctf_\w+)\(", installed.path("dwarf2ctf.h").read_text())
    table = run("nm", "-D", "--defined-only", installed.path("libdwarf2ctf.so")).stdout
    exported = [line.split()[2] for line in table.splitlines() if line.split()[1] != "A"]
    assert all("@@DWARF2CTF_" in symbol for symbol in exported)
    assert sorted(symbol.split("@")[0] for symbol in exported) == sorted(declared)


def test_the_header_is_cplusplus_too(installed):
    run("g++", "-x", "c++", "-fsyntax-only", "-pedantic", "-Werror", installed.path("dwarf2ctf.h"))


@pytest.mark.parametrize("source", ["dwarf", "ctf", "btf"])
def test_walking_types(client, sample, source):
    harness.dwarf2ctf(sample)
    lines = [typeinfo.usual(line) for line in client("list", sample, source)]
    for expected in [
        "struct packet: size 24",
        "packet.kind: type 'char'",
        "packet.flags: offset 8 width 3 type 'unsigned int'",
        "packet.next: offset 128 type 'struct packet *'",
        "typedef count_t: size 2 target 'const short' underlying 'short'",
        "integer short: size 2 signed 1",
        "level.LOW: value -1",
        "variable first: size 24 target 'struct packet' symbol 'struct packet'",
    ]:
        assert expected in lines
    assert any(line.startswith("array : size 8 length 4 ") for line in lines)
    assert any(re.match(r"function send_packet: .* symbol 'long ?\(struct p", x) for x in lines)


def test_declaration_tags_name_their_member(client, tmp_path):
    source = 'struct s { int a, b __attribute__((btf_decl_tag("hot"))); } v;'
    tagged = compile_c(tmp_path / "tagged.o", source, cc=harness.CLANG)
    assert "decl-tag hot: item 2 target 'struct s'" in client("list", tagged)


@pytest.mark.parametrize("format", harness.FORMATS)
def test_a_child_with_its_parent(client, sample, tmp_path, format):
    child = compile_c(tmp_path / "child.o", "struct packet; struct queue { struct packet *p; } q;")
    client("convert", sample)
    client("convert", child, f"parent={sample}")
    lines = client("list", child, format, f"parent={sample}")
    assert "queue.p: type 'struct packet *'" in lines
    assert not any("packet:" in line for line in lines)
    assert client("list", child, format)[0].startswith(f"error 0: {child}: ")


@pytest.mark.parametrize(
    "options",
    [
        "",
        "gnu-ctf gnu-ctf-arrays=reversed",
        "ctf ctf-version=3 no-compress label=mine",
        "btf vars=none btf-without=float,enum64 flatten-arrays jobs=3",
        "reader=libdwarf lang=c symbol-rules=kernel ctf-version=auto",
    ],
)
def test_options_mean_what_the_commands_do(client, tmp_path, options):
    ours = compile_c(tmp_path / "a.o", SOURCE + "float grid[2][3]; enum { WIDE = 1L << 40 } wide;")
    theirs = shutil.copy(ours, tmp_path / "b.o")
    sizes, *losses = client("convert", ours, *options.split())
    harness.dwarf2ctf(*(f"--{option}" for option in options.split()), theirs)
    assert ours.read_bytes() == theirs.read_bytes()
    sections = [harness.section(ours, name) or b"" for name in (".SUNW_ctf", ".BTF", ".ctf")]
    assert sizes.split() == [str(len(section)) for section in sections]
    assert any("WIDE" in loss for loss in losses) == bool(sections[0])


def test_gnu_ctf_is_read(client, sample):
    client("convert", sample, "gnu-ctf")
    lines = client("list", sample, "gnu-ctf")
    assert {line for line in client("list", sample, "dwarf") if "packet." in line} < set(lines)
    assert "struct packet: size 24" in lines


def test_every_option_of_the_command_is_known(client):
    names = set(re.findall(r"--([a-z][a-z-]+)", harness.dwarf2ctf("convert", "--help").stdout))
    for name in names - NOT_IN_THE_LIBRARY:
        assert "no such option" not in client("list", "/dev/null", name)[0]


def test_errors(client, sample, tmp_path):
    text = tmp_path / "text"
    text.write_text("This is no object, though it is long enough to hold the header of one.\n")
    bare = compile_c(tmp_path / "bare.o", "int x;", flags=("-c", "-g0"))
    for arguments, start in [
        (("convert", tmp_path / "missing"), f"error 0: {tmp_path}/missing: "),
        (("convert", text), f"error 1: {text}: "),
        (("convert", bare), f"error 2: {bare}: "),
        (("list", sample, "ctf"), f"error 3: {sample}: "),
        (("list", sample, "ctf", "btf"), f"error 0: {sample}: set only one"),
        (("convert", sample, "colour"), "error 0: colour: no such option"),
        (("convert", sample, "ctf=yes"), "error 0: ctf: takes no value"),
        (("convert", sample, "parent"), "error 0: parent: takes a path"),
        (("convert", sample, "vars=some"), "error 0: vars: takes all|percpu|none, not 'some'"),
        (("convert", sample, "jobs=0"), "error 0: jobs: takes a number from 1"),
        (("convert", sample, "distill-base"), "error 0: --distill-base needs --parent"),
    ]:
        assert client(*arguments)[0].startswith(start)


def debian_field(name, package=None):
    """The packages in a field of a binary package, or of the source."""
    stanzas = (DEBIAN / "control").read_text().split("\n\n")
    start = f"Package: {package}\n" if package else "Source: "
    stanza = next(stanza for stanza in stanzas if stanza.startswith(start))
    value = re.search(rf"^{name}:(.*(\n .*)*)", stanza, re.M)[1]
    return {item.split()[0] for item in value.split(",")}


@pytest.fixture(scope="module")
def debian_source(installed, tmp_path_factory):
    """A source tree in which this build's installation has been split into packages."""
    source = tmp_path_factory.mktemp("source")
    shutil.copytree(DEBIAN, source / "debian")
    shutil.copytree(installed.prefix, source / "debian/tmp/usr", symlinks=True)
    (source / "debian/changelog").write_text(
        "dwarf2ctf (99) unstable; urgency=medium\n\n  * Test.\n\n"
        " -- Test <test@example.org>  Thu, 01 Jan 2026 00:00:00 +0000\n")
    run("dh_install", cwd=source)
    return source


def test_each_installed_file_is_in_one_debian_package(debian_source):
    def files_of(*names):
        trees = [debian_source / "debian" / name for name in names]
        return sorted(path.relative_to(tree) for tree in trees for path in tree.rglob("*")
                      if not path.is_dir())

    assert files_of(*run("dh_listpackages", cwd=debian_source).stdout.split()) == files_of("tmp")


@pytest.mark.parametrize("package", ["libdwarf2ctf0", "libcustomlabels"])
def test_the_symbols_file_is_up_to_date(debian_source, package):
    result = run("dpkg-gensymbols", "-c4", f"-p{package}", f"-Pdebian/{package}",
                 cwd=debian_source, status=None)
    assert result.returncode == 0, result.stderr + result.stdout
    written = debian_source / "debian" / package / "DEBIAN/symbols"
    assert written.read_text() == (DEBIAN / f"{package}.symbols").read_text()


def test_the_packages_depend_on_what_pkg_config_needs(installed):
    text = installed.path("libdwarf2ctf.pc").read_text()
    modules = re.search(r"^Requires.private: (.*)", text, re.M)[1].split(", ")
    files = run("dpkg-query", "--search", *(f"*/pkgconfig/{name}.pc" for name in modules)).stdout
    needed = {line.split(":")[0] for line in files.splitlines()}
    assert "libelf-dev" in needed
    assert not needed - debian_field("Depends", "libdwarf2ctf-dev")
    assert not needed - debian_field("Build-Depends")
    required = run("rpmspec", "--query", "--buildrequires", SPEC).stdout.split()
    assert not {f"pkgconfig({name})" for name in modules} - set(required)


def test_the_spec_file_has_this_version():
    version = run("rpmspec", "--query", "--srpm", "--queryformat=%{version}", SPEC).stdout
    assert version == harness.build_info("projectinfo")["version"]


def test_the_labels_library_can_be_left_out(tmp_path):
    run("meson", "setup", "-Dinstall_customlabels=false", "-Dtests=disabled", tmp_path,
        harness.ROOT)
    without = json.loads((tmp_path / "meson-info/intro-installed.json").read_text())
    left_out = ({os.path.basename(path) for path in harness.build_info("installed").values()}
                - {os.path.basename(path) for path in without.values()})
    assert left_out == {"libcustomlabels.so", "libcustomlabels.a", "customlabels.h",
                        "customlabels.pc"}
