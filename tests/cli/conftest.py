"""Runs each test in an empty folder and, with --tap, reports it to Automake."""

import pytest

results = {}


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="end with a TAP report")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def auto_tries_the_gpu_for_any_job(monkeypatch):
    monkeypatch.setenv("SW_GPU_START_SECONDS", "0")


def pytest_runtest_logreport(report):
    name = report.nodeid.partition("::")[2].replace("#", "")
    if report.failed:
        results[name] = ("not ok", "")
    elif report.skipped:
        results[name] = ("ok", f" # SKIP {report.longrepr[2]}")
    else:
        results.setdefault(name, ("ok", ""))


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("--tap") and results:
        terminalreporter.write_line("")
        for number, (name, (verdict, note)) in enumerate(results.items(), 1):
            terminalreporter.write_line(f"{verdict} {number} - {name}{note}")
        terminalreporter.write_line(f"1..{len(results)}")
