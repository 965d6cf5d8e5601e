"""Makes a `trajectory_eval` whose report fails into a failed test."""

import traceback
from collections.abc import Callable

import pytest

from trajc._report import Report, render_text


@pytest.fixture
def trajc_plugin(request: pytest.FixtureRequest) -> Callable[[Report, Exception | None], None]:
    """Judges the report of a `trajectory_eval`, which asks for this fixture by itself."""

    def judge(report: Report, first_crash: Exception | None) -> None:
        text = render_text(report)
        if first_crash:
            lines = traceback.format_exception(first_crash)
            request.node.add_report_section("call", "first crash", "".join(lines))
        if not report.passed:
            pytest.fail(text, pytrace=False)
        request.node.add_report_section("call", "trajc", text)

    return judge
