"""Checks what an AI agent did on the way to its answer.

>>> spec = Spec("lookup < refund; steps <= 5")
>>> print(spec.check(Trajectory.from_calls("refund", "lookup")))
lookup < refund: step 1 (refund) has no earlier lookup
"""

from trajc import _native, adapters
from trajc._analysis import Comparison, Explanation, Finding, Lint
from trajc._assertions import Assertions, Called
from trajc._diff import CaseDiff, Diff, diff
from trajc._errors import LoadError, SpecError, TraceError, TrajcError, TrajcWarning
from trajc._evaluation import trajectory_eval
from trajc._guard import Decision, Guard, Objection
from trajc._report import AssertionSummary, Report, render_text
from trajc._runs import infer, read_runs
from trajc._spec import Spec, compare, explain, lint
from trajc._summary import GroupSummary, RuleSummary, Spread, Summary
from trajc._testing import TestReport, TestResult
from trajc._trajectory import Message, Span, Step, Trajectory
from trajc._verdict import RuleResult, Verdict

__version__: str = _native.VERSION

__all__ = [
    "AssertionSummary",
    "Assertions",
    "Called",
    "CaseDiff",
    "Comparison",
    "Decision",
    "Diff",
    "Explanation",
    "Finding",
    "GroupSummary",
    "Guard",
    "Lint",
    "LoadError",
    "Message",
    "Objection",
    "Report",
    "RuleResult",
    "RuleSummary",
    "Span",
    "Spec",
    "SpecError",
    "Spread",
    "Step",
    "Summary",
    "TestReport",
    "TestResult",
    "TraceError",
    "TrajcError",
    "TrajcWarning",
    "Trajectory",
    "Verdict",
    "adapters",
    "compare",
    "diff",
    "explain",
    "infer",
    "lint",
    "read_runs",
    "render_text",
    "trajectory_eval",
]
