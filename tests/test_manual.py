"""The manual and the bash completion keep up with what the programs take."""

import re
from pathlib import Path

import pytest

import harness
from harness import ROOT, run

COMMANDS = ["convert", "merge", "dump", "show", "diff", "verify", "symmeta", "fdpic", "labels"]
FRONT_ENDS = ["pahole", "ctfconvert", "ctfmerge", "ctfdump", "ctfdiff"]
OPTION = re.compile(r"(?<![\w-])(--[a-z][\w-]*|-[A-Za-z](?![\w-]))")
SPELLING = re.compile(r"^ {2,6}(-\S+(?: --\S+)?)", re.M)
COMPLETE = """
source "$1"; shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_dwarf2ctf
printf '%s\n' "${COMPREPLY[@]}"
"""


def words_for(tool):
    return [f"dwarf2ctf-{tool}"] if tool in FRONT_ENDS else ["dwarf2ctf", tool]


def help_of(tool):
    name, *arguments = words_for(tool)
    return run(harness.program(name), *arguments, "--help").stdout


def options_of(tool):
    return set(OPTION.findall(" ".join(SPELLING.findall(help_of(tool)))))


def options_in(page):
    text = re.sub(r"\\f[BIR]", "", page.read_text()).replace("\\-", "-")
    return set(OPTION.findall(text))


def page_of(tool):
    return ROOT / "docs/man" / ("dwarf2ctf.1" if tool == "convert" else f"dwarf2ctf-{tool}.1")


def complete(*words, cwd=None):
    script = ROOT / "packaging/completion" / "dwarf2ctf.bash"
    return set(run("bash", "-uc", COMPLETE, "bash", script, *words, cwd=cwd).stdout.split())


def test_the_pages_and_the_completion_are_not_stale():
    run(ROOT / "scripts/manual", "--check")


def test_no_command_or_front_end_is_missing_here(tmp_path):
    listed = help_of("convert").partition("\nCommands")[2].partition("\n\n")[0]
    assert re.findall(r"^  (\w+) ", listed, re.M) == COMMANDS
    assert complete("dwarf2ctf", "", cwd=tmp_path) == set(COMMANDS)
    programs = [t for t in harness.build_info("targets") if t["type"] == "executable"]
    installed = {target["name"] for target in programs if target["installed"]}
    assert installed == {words_for(tool)[0] for tool in COMMANDS + FRONT_ENDS}


@pytest.mark.parametrize("tool", COMMANDS + FRONT_ENDS)
def test_the_page_has_every_option(tool):
    assert not options_of(tool) - options_in(page_of(tool))


def test_the_page_of_the_packaging_helper_has_every_option():
    usage = run(ROOT / "packaging" / "dwarf2ctf-buildroot", "--help").stdout
    assert not set(OPTION.findall(usage)) - options_in(page_of("buildroot"))


def test_every_installed_program_has_an_installed_page():
    paths = [Path(path) for path in harness.build_info("installed").values()]
    pages = {path.stem for path in paths if path.parent.name == "man1"}
    assert not {path.name for path in paths if path.parent.name == "bin"} - pages
    assert not {page_of(tool).stem for tool in COMMANDS} - pages


def test_the_docs_have_every_option_of_a_conversion():
    assert "--parent" in options_of("convert")
    assert not options_of("convert") - options_in(ROOT / "docs/convert.md")


@pytest.mark.parametrize("tool", COMMANDS + FRONT_ENDS)
def test_h_is_offered_only_where_it_is_taken(tool):
    name, *arguments = words = words_for(tool)
    refused = "unknown option" in run(harness.program(name), *arguments, "-h", status=None).stderr
    assert refused == ("-h" not in complete(*words, "-"))
    assert refused == ("-h" not in options_in(page_of(tool)))


@pytest.mark.parametrize("tool", COMMANDS + FRONT_ENDS)
def test_completion_has_every_option_and_choice_and_no_other(tool):
    words = words_for(tool)
    assert complete(*words, "-") == options_of(tool)
    for option, choices in re.findall(r"(--[\w-]+) ([\w+-]+(?:\|[\w+-]+)+)", help_of(tool)):
        assert complete(*words, option, "") == set(choices.split("|")) - {"NAME"}


def test_the_pages_format_without_warnings():
    assert not run("groff", "-man", "-ww", "-z", *(ROOT / "docs/man").glob("*.[13]")).stderr


@pytest.mark.parametrize(
    "words, expected",
    [
        ("dwarf2ctf d", {"diff", "dump", "data.o"}),
        ("dwarf2ctf --no-c", {"--no-compress"}),
        ("./build/dwarf2ctf file --no-c", {"--no-compress"}),
        ("dwarf2ctf --vars = p", {"percpu"}),
        ("dwarf2ctf --vars =", {"all", "percpu", "none"}),
        ("dwarf2ctf --btf-without float,e", {"float,enum64"}),
        ("dwarf2ctf dump -f j", {"json"}),
        ("dwarf2ctf show --sizes = w", {"waste"}),
        ("dwarf2ctf fdpic r", {"resolve"}),
        # With no answer, bash completes file names.
        ("dwarf2ctf show --sizes w", set()),
        ("dwarf2ctf --parent d", set()),
        ("dwarf2ctf-ctfdump d", set()),
    ],
)
def test_completing(tmp_path, words, expected):
    (tmp_path / "data.o").touch()
    assert complete(*words.split(), cwd=tmp_path) == expected
