"""`pytest --ptx-jit`, and the reports of the checks as failures of the tests that caused them."""

from collections.abc import Generator
from typing import Any

import pytest

import ptxjit

from . import _native


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--ptx-jit", action="store_true", help="run CUDA kernels on the CPU, with ptx-jit")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, object, object]:
    # A conftest.py may look for a GPU as it is imported, and so may a package that a warning filter names.
    if early_config.known_args_namespace.ptx_jit:
        ptxjit.activate()
    return (yield)


def pytest_report_header(config: pytest.Config) -> list[str]:
    return [f"ptx-jit {ptxjit.__version__}: CUDA kernels run on the CPU"] if config.option.ptx_jit else []


def pytest_sessionstart() -> None:
    _native.collect_reports()


def _add_findings(report: pytest.CollectReport | pytest.TestReport) -> None:
    if findings := _native.take_reports():
        # What else went wrong is probably their consequence.
        rest = [report.longreprtext] if report.failed else []
        report.longrepr = "\n\n".join([*(f"ptx-jit: error: {text}" for text in findings), *rest])
        report.outcome = "failed"
        vars(report).pop("wasxfail", None)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report() -> Generator[None, Any, None]:
    if not (outcome := (yield)).excinfo:
        _add_findings(outcome.get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, Any, None]:
    if not (outcome := (yield)).excinfo:
        _add_findings(outcome.get_result())
