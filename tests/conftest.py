"""Fixtures for every end-to-end test."""

import os

import pytest

pytest.register_assert_rewrite("harness")

OUTCOMES = ("passed", "failed", "error")
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "allocator_may_return_null=1",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
    "TSAN_OPTIONS": "halt_on_error=1:atexit_sleep_ms=0",
}


@pytest.fixture(scope="session", autouse=True)
def sanitizer_logs(tmp_path_factory):
    """Send reports to files, so that none is lost when a script runs the program."""
    directory = tmp_path_factory.mktemp("sanitizer")
    for name, options in SANITIZER_OPTIONS.items():
        os.environ[name] = f"{options}:exitcode=99:log_path={directory}/report"
    os.environ["LC_ALL"] = "C"
    os.environ["PATH"] += ":/usr/sbin"  # bpftool
    for name in ("DWARF2CTF_FLAGS", "DWARF2CTF_FLAVOR", "MAKEFLAGS", "NO_COLOR"):
        os.environ.pop(name, None)
    return directory


@pytest.fixture(autouse=True)
def no_sanitizer_report(sanitizer_logs):
    yield
    reports = []
    for log in sanitizer_logs.iterdir():
        reports.append(log.read_text(errors="backslashreplace"))
        log.unlink()
    if any("Sanitizer" in report or "runtime error" in report for report in reports):
        pytest.fail("\n".join(reports), pytrace=False)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats:
        passed, failed, errors = (len(reporter.stats.get(o, [])) for o in OUTCOMES)
        reporter.write_line(f"{passed} passed, {failed + errors} failed")
