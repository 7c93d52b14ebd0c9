"""What worked against a released version keeps working. See testdata/released/README.md."""

import json
import re
import shlex
import shutil

import pytest
import test_fdpic
import test_labels
from abi_files import ARM
from harness import ROOT, TESTDATA, compile_c, program, run
from test_installed import Installation

RELEASED = TESTDATA / "released"
TIME = re.compile(r" *\d+\.\d+(e-\d+)?|\d+e-\d+")

fdpic_files = test_fdpic.built


def sections_of(name):
    """The lines of a list, by the heading above them."""
    text = re.sub(r"^#.*", "", (RELEASED / name).read_text(), flags=re.M)
    parts = re.split(r"^\$ (.*)", text.replace("\n\t", " "), flags=re.M)
    assert len(parts) > 1
    return {heading: list(filter(None, lines.splitlines()))
            for heading, lines in zip(parts[1::2], parts[2::2])}


FLAGS, FIELDS, LIBRARIES = map(sections_of, ("flags", "json-fields", "libraries"))


def outcome(words, directory):
    """Run one of our programs among new copies of the stored files."""
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(RELEASED / "stored", directory)
    result = run(program(words[0]), *words[1:], cwd=directory, status=None)
    return {"status": result.returncode, "stdout": TIME.sub("", result.stdout),
            "stderr": TIME.sub("", result.stderr),
            **{path.name: path.read_bytes() for path in directory.iterdir()}}


def spellings(names):
    """-o,--o[utput] is -o, --o, --ou and so on. The full name is the last."""
    for name in names.split(","):
        shortest, _, rest = name.rstrip("]").partition("[")
        yield from (shortest + rest[:length] for length in range(len(rest) + 1))


@pytest.mark.parametrize("command", FLAGS)
def test_each_flag_and_abbreviation_keeps_its_meaning(command, tmp_path):
    def attempt(names, value):
        if value.startswith("="):
            flags = [name + (value if name.startswith("--") else value[1:]) for name in names]
        else:
            flags = [word for name in names for word in (name, *value.split())]
        return outcome(command.replace("FLAG", " ".join(flags)).split(), tmp_path / "files")

    for line in FLAGS[command]:
        names, values = re.fullmatch(r"([^ =]+)(.*)", line).groups()
        names = list(spellings(names))
        for value in (values[0] + word for word in values[1:].split("|")) if values else [""]:
            # All spellings in one run, beside the full name as often.
            full = attempt(names[-1:] * len(names), value)
            assert "Try '" not in full["stderr"] and full["status"] in (0, 1), line
            if len(names) > 1:
                assert attempt(names, value) == full, line
            names = names[-1:]


def fields_of(value, path=""):
    """The path of each field: .files[].ctf.bytes, or .types[INT].size for a type's record."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from fields_of(inner, f"{path}.{key}")
    for inner in value if isinstance(value, list) else []:
        yield from fields_of(inner, f"{path}[{inner['kind'] if path == '.types' else ''}]")


@pytest.fixture(scope="module")
def files(fdpic_files, tmp_path_factory):
    """A directory with the inputs of json-fields, and the values of its {names}."""
    at = tmp_path_factory.mktemp("fields")
    for directory in (RELEASED / "stored", fdpic_files):
        shutil.copytree(directory, at, dirs_exist_ok=True)
    (at / "mixed").mkdir()
    for name, flags in (("kinds.so", ()), ("no-dwarf.so", ("-g0",))):
        compile_c(at / "mixed" / name, TESTDATA / "btf/kinds.c", "_Complex float lost;",
                  flags=("-shared", *flags))
    run(program(), "-o", at / "kinds.so", at / "mixed/kinds.so")
    run("ar", "rc", "meta.a", "meta-v2.o", cwd=at)
    run("objcopy", "--add-symbol", "added=1", "meta-v2.o", "stale.o", cwd=at)
    compile_c(at / "not-fdpic.o", "int plain;", cc=ARM)
    test_labels.independent_library(at)
    host = test_labels.independent_host(at, "executable")
    crashed = test_fdpic.snapshot(at / "dynamic", "apart")
    with test_labels.running(host, "none") as sound, test_labels.running(host, "key") as damaged:
        yield at, {**vars(crashed), "memory": shlex.join(crashed.memory), "sound": sound.pid,
                   "damaged": damaged.pid}


def printed_fields(command, files):
    directory, values = files
    words = shlex.split(command.format(**values))
    return set(fields_of(json.loads(run(program(), *words, cwd=directory, status=None).stdout)))


@pytest.mark.parametrize("command", FIELDS)
def test_no_json_field_is_gone(command, files):
    rows = (line.split() for line in FIELDS[command])
    assert not {path + key for path, *keys in rows for key in keys} - printed_fields(command, files)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))


@pytest.mark.parametrize("name", [name for name in LIBRARIES if ".so" in name])
def test_no_exported_symbol_is_gone(name, installed):
    library = installed.path(name)
    table = run("nm", "-D", "--defined-only", library).stdout.replace("@@", "@")
    assert not set(LIBRARIES[name]) - set(table.split())
    assert f"soname: [{name}]" in run("readelf", "-d", library).stdout


def test_no_enumerator_changes_its_value(tmp_path):
    checks = "".join(f'_Static_assert({line}, "{line}");\n' for line in LIBRARIES["enumerators"])
    compile_c(tmp_path / "values.o", f"#include <dwarf2ctf/dwarf2ctf.h>\n{checks}",
              flags=("-c", f"-I{ROOT}/include"))


def test_no_option_of_the_library_is_gone(installed, tmp_path):
    client = installed.build(TESTDATA / "library/client.c", tmp_path / "client")
    # The client sets options in order, and stops at the first that is refused.
    said = run(client, "list", "unused", *LIBRARIES["options"], "last").stdout
    assert said == "error 0: last: no such option\n"
