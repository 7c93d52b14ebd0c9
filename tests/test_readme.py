"""The README's examples run as written, and the manual's links lead somewhere."""

import os
import re

from harness import ROOT, program, run


def test_examples_run(tmp_path):
    use = (ROOT / "README.md").read_text().split("## Use")[1]
    script = re.search(r"```sh\n(.*?)```", use, re.DOTALL)[1]
    path = f"{program().parent}:{os.environ['PATH']}"
    output = run("sh", "-ec", script, cwd=tmp_path, env={"PATH": path}).stdout
    assert "struct point {" in output and "7 bytes" in output
    question, answer = re.search(r"^\$ (.*)\n(.*\n)", use, re.M).groups()
    picture = re.search(r"`(.*--svg.*)`", use)[1]
    for command, text in (question, answer), (picture, (ROOT / "docs/layout.svg").read_text()):
        assert run("sh", "-c", command, cwd=tmp_path, env={"PATH": path}).stdout == text


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    pages, linked = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")], set()
    for page in pages:
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = (page.parent / name).resolve() if name else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, anchor)
            linked.add(target)
    assert not set(pages[1:]) - linked, "a page that nothing links to"
