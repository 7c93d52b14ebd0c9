"""What the scripts need of a machine that has nothing installed."""

import re

from harness import ROOT


def test_scripts_ask_for_exactly_the_purposes_that_are_listed():
    scripts = [*ROOT.glob("scripts/*"), ROOT / ".ci/run", ROOT / "packaging/build-deb"]
    text = "".join(path.read_text() for path in scripts if path.is_file())
    asked = " ".join(re.findall(r"^\t*install_packages (.*)", text, re.M)).split()
    listed = re.findall(r"^(\w+) ", (ROOT / "scripts/packages").read_text(), re.M)
    assert set(asked) == set(listed)
