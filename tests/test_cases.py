"""The hard cases of testdata/cases, each against its right answer."""

import pytest

import harness
from harness import FORMATS, dwarf2ctf

CASES = sorted(path.parent for path in (harness.TESTDATA / "cases").glob("*/expect"))


@pytest.mark.threads
@pytest.mark.collisions
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    path, expect = harness.build_case(case.name, tmp_path), (case / "expect").read_text()
    variants = (["-j1"], ["-j3"], ["--reader=libdwarf"])
    errors = [line[6:] for line in expect.splitlines() if line.startswith("error ")]
    if errors:
        for options in variants:
            harness.assert_refused(path, errors[0], *options)
        return

    copies = [tmp_path / f"copy{number}" for number in range(len(variants))]
    for options, copy in zip(variants, copies):
        dwarf2ctf(*options, "-o", copy, path)
    for format in FORMATS:
        harness.check(copies[0], format, expect)
        harness.stats(copies[0], format)
    for options, copy in zip(variants, copies):
        assert copy.read_bytes() == copies[0].read_bytes(), options
