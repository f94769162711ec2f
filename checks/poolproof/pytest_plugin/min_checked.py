"""Enforces `min-checked`. It counts test reports, which also arrive from xdist workers."""

from collections.abc import Generator
from pathlib import Path

import pytest

from poolproof.pytest_plugin.stash_keys import IDENTITY_KEY, IS_CHECKED_KEY

REPORT_ATTRIBUTE = "poolproof_is_checked"
DRY_RUN_OPTIONS = (
    "collectonly",
    "setuponly",
    "setupplan",
    "showfixtures",
    "show_fixtures_per_test",
    "cacheshow",
)


class MinCheckedPlugin:
    def __init__(self, min_checked: int) -> None:
        self._min_checked = min_checked
        self._checked_count = 0
        self._has_claim_items = False
        self._has_other_items = False
        self._error = ""

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if IDENTITY_KEY in item.stash:
            setattr(report, REPORT_ATTRIBUTE, report.when == "call" and item.stash.get(IS_CHECKED_KEY, False))
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, REPORT_ATTRIBUTE):
            self._has_claim_items = True
            self._checked_count += getattr(report, REPORT_ATTRIBUTE)
        else:
            self._has_other_items = True

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        config = session.config
        is_dry_run = any(config.getoption(name, False) for name in DRY_RUN_OPTIONS)
        if is_dry_run or hasattr(config, "workerinput") or session.exitstatus != pytest.ExitCode.OK:
            return
        minimum = self._min_checked
        if _is_selection(config):
            # The configured minimum applies to the whole project, not to a selection from it.
            minimum = min(1, minimum) if self._has_claim_items and not self._has_other_items else 0
        if self._checked_count < minimum:
            self._error = (
                f"poolproof checked {self._checked_count} claims and steps, but min-checked is {minimum}."
            )
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._error:
            terminalreporter.write_line(self._error, red=True)


def _is_selection(config: pytest.Config) -> bool:
    """Whether the command line selects a part of the project. A filter in `addopts` applies to every run."""
    filters = (config.getoption("keyword"), config.getoption("markexpr"))
    if any(expression and expression not in config.getini("addopts") for expression in filters):
        return True
    if config.getoption("lf", False) or config.getoption("stepwise", False):
        return True
    if config.args_source is pytest.Config.ArgsSource.TESTPATHS:
        return False
    return not any(config.rootpath.resolve().is_relative_to(Path(path).resolve()) for path in config.args)
