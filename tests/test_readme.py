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


def test_links_lead_to_files():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = {
        (page.parent / target).resolve()
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([\w./-]+)[#)]", page.read_text())
    }
    assert not [link for link in links if not link.exists()]
    assert not set(pages[1:]) - links, "a page that nothing links to"
