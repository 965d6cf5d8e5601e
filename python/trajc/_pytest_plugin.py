"""Makes a `trajectory_eval` whose report fails into a failed test, and keeps its runs."""

import argparse
import tempfile
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import pytest

from trajc import _evaluation
from trajc._errors import warn
from trajc._evidence import Evidence
from trajc._report import Report, render_text, render_with_timelines

_FOLDER = pytest.StashKey[Callable[[], Path]]()
_INTERRUPTED = pytest.StashKey[Evidence]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("trajc")
    group.addoption(
        "--trajc-save",
        metavar="DIR",
        help="keep the runs of each trajectory_eval in a new file in this folder",
    )
    group.addoption(
        "--trajc-runs",
        metavar="N",
        type=_count,
        help="run each trajectory_eval's agent this many times, whatever its runs= says",
    )


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def pytest_configure(config: pytest.Config) -> None:
    given = config.getoption("trajc_save")
    if given is None:
        # Not under pytest's own temporary folder, which a few more sessions would clear.
        made: Callable[[], Path] = cache(lambda: Path(tempfile.mkdtemp(prefix="trajc-runs-")))
        config.stash[_FOLDER] = made
        return
    folder = config.invocation_params.dir / given
    try:
        # Before any run is paid for.
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise pytest.UsageError(f"--trajc-save cannot write in {given}: {error.strerror}") from None
    config.stash[_FOLDER] = lambda: folder


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, None]:
    """Reaches the evaluations that get no fixture too: in a `TestCase`, or called by a test."""
    outer = _evaluation.runner
    runs = item.config.getoption("trajc_runs")
    _evaluation.runner = _evaluation.Runner(runs, partial(_keep_runs, item))
    yield
    _evaluation.runner = outer


@contextmanager
def _keep_runs(item: pytest.Item) -> Iterator[Evidence]:
    evidence = Evidence(item.nodeid, item.config.stash[_FOLDER])
    try:
        yield evidence
    except KeyboardInterrupt:
        item.config.stash[_INTERRUPTED] = evidence
        raise
    finally:
        if evidence:
            item.user_properties.append(("trajc_trajectories", evidence.to_json()))
        if evidence.path:
            item.user_properties.append(("trajc_file", str(evidence.path)))
            item.add_report_section("call", "trajc runs", _whereabouts(evidence))
    if evidence.error:
        warn([f"not every run of {item.nodeid} could be saved: {evidence.error}"])


def _whereabouts(evidence: Evidence) -> str:
    runs = "1 run is" if len(evidence) == 1 else f"{len(evidence)} runs are"
    return f"{runs} in {evidence.path}"


def pytest_terminal_summary(
    terminalreporter: "pytest.TerminalReporter", config: pytest.Config
) -> None:
    evidence = config.stash.get(_INTERRUPTED, None)
    if evidence and evidence.path:
        terminalreporter.write_line(f"trajc: of the interrupted test, {_whereabouts(evidence)}")


@pytest.fixture
def trajc_plugin(request: pytest.FixtureRequest) -> Callable[[Report, Exception | None], None]:
    """Judges the report of a `trajectory_eval`, which asks for this fixture by itself."""

    def judge(report: Report, first_crash: Exception | None) -> None:
        if first_crash:
            lines = traceback.format_exception(first_crash)
            request.node.add_report_section("call", "first crash", "".join(lines))
        if not report.passed:
            pytest.fail(render_with_timelines(report), pytrace=False)
        request.node.add_report_section("call", "trajc", render_text(report))

    return judge
