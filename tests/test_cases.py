"""The hard cases of testdata/cases, each against its right answer."""

import pytest

import harness
from accounts import check_accounts
from harness import FORMATS

CASES = sorted(path.parent for path in (harness.TESTDATA / "cases").glob("*/expect"))


@pytest.mark.threads
@pytest.mark.collisions
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    path, expect = harness.build_case(case.name, tmp_path), (case / "expect").read_text()
    errors = [line[6:] for line in expect.splitlines() if line.startswith("error ")]
    if errors:
        for option in ("-j1", "-j3", "--reader=libdwarf"):
            harness.assert_refused(path, errors[0], option)
        return

    converted = harness.convert_every_way(path)
    for format in FORMATS:
        harness.check(converted, format, expect)
        harness.stats(converted, format)
    check_accounts(path, debug_file=next(tmp_path.glob("input.debug"), None))
