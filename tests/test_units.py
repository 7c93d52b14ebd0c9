"""Runs the cmocka programs that meson built, so that one command counts all the tests."""

import pytest

import harness


def unit_tests():
    for test in harness.build_info("tests"):
        marks = []
        if any(suite.endswith(":threads") for suite in test["suite"]):
            marks.append(pytest.mark.threads)
        if "/unit/dedup/" in test["cmd"][0]:
            marks.append(pytest.mark.collisions)
        yield pytest.param(test, id=test["name"], marks=marks)


@pytest.mark.parametrize("test", unit_tests())
def test_unit(test):
    print(harness.run(*test["cmd"], env=test["env"], cwd=test["workdir"] or harness.BUILD).stdout)
