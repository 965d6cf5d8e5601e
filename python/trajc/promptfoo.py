"""An assertion for promptfoo. Name a file that has `from trajc.promptfoo import get_assert`."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from trajc._errors import SpecError, TraceError
from trajc._sources import reading
from trajc._spec import Spec
from trajc._trajectory import Trajectory, encode
from trajc._verdict import RuleResult
from trajc._verdict import verdict as as_verdict

__all__ = ["get_assert"]

_ROLE = "promptfoo.span.role"


def get_assert(output: object, context: Mapping[str, Any]) -> dict[str, Any]:
    """Checks the test's trace against the `rules` or the `spec` file in the assertion's `config`.

    What cannot be checked raises: under `not-python`, a returned failure would become a pass.
    """
    spec = _spec(context.get("config") or {})
    run = Trajectory.read({"spans": _spans(context.get("trace") or {})})
    _add_facts(run, output, context)
    verdict = as_verdict(spec._record(run))
    gating = [result for result in verdict.results if not result.warn]
    # promptfoo shows no Python warning, and a rule that passes blind must not go unremarked.
    warnings = spec._compiled.summarize([encode(run)], reading(), 1.0, False, None)["warnings"]
    remarks = [text.splitlines()[0].removeprefix("warning: ") for text in warnings]
    return {
        "pass": verdict.passed,
        "score": sum(map(bool, gating)) / len(gating) if gating else 1.0,
        "reason": "\n".join([str(verdict), *(f"warning: {remark}" for remark in remarks)]),
        "componentResults": [_component(result) for result in verdict.results],
    }


def _spec(config: Mapping[str, Any]) -> Spec:
    match config.get("rules"), config.get("spec"):
        case str(rules), None:
            return Spec(rules, read_files=True)
        case list(rules), None if all(isinstance(rule, str) for rule in rules):
            return Spec("\n".join(rules), read_files=True)
        case None, str(path):
            return Spec.from_file(path)
    raise SpecError(
        "the assertion's `config` needs either `rules` (text, or a list of texts) or `spec` "
        "(a file); in a YAML list, quote a rule that has `: ` in it"
    )


def _spans(trace: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    spans = _without_graders(trace.get("spans") or [])
    if not spans:
        raise TraceError(
            "promptfoo gave no trace, so there is nothing to check; set `tracing.enabled`, "
            "and name the assertion as a `file://`"
        )
    if all(map(_is_promptfoos_own, spans)):
        raise TraceError(
            "the trace has no span from the agent, so there is nothing to check; "
            "export its spans to promptfoo, under the `traceparent` that the provider is given"
        )
    return spans


def _without_graders(spans: list[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """The tools that another assertion's judge calls are in the same trace."""
    children = defaultdict(list)
    for index, span in enumerate(spans):
        children[span.get("parentSpanId")].append(index)
    pending = [index for index, span in enumerate(spans) if _attribute(span, _ROLE) == "grader"]
    dropped = set()
    while pending:
        dropped.add(index := pending.pop())
        pending += children.pop(spans[index].get("spanId", ""), [])
    return [span for index, span in enumerate(spans) if index not in dropped]


def _is_promptfoos_own(span: Mapping[str, Any]) -> bool:
    """It wraps each test and each call of a provider, whether or not the agent is traced."""
    return _attribute(span, _ROLE) == "test_case" or bool(_attribute(span, "promptfoo.target.type"))


def _attribute(span: Mapping[str, Any], key: str) -> object:
    return (span.get("attributes") or {}).get(key)


def _add_facts(run: Trajectory, output: object, context: Mapping[str, Any]) -> None:
    response = context.get("providerResponse") or {}
    cost, tokens = response.get("cost"), (response.get("tokenUsage") or {}).get("total")
    run.input, run.output = context.get("prompt", run.input), output
    run.cost_usd = run.cost_usd if cost is None else cost
    run.tokens = tokens or run.tokens
    run.metadata |= context.get("vars") or {}


def _component(result: RuleResult) -> dict[str, Any]:
    advice = f"; {result.advice}" if result.advice and not result.passed else ""
    prefix = "warning: " if result.warn and not result.passed else ""
    return {
        "pass": result.passed or result.warn,
        "score": float(result.passed),
        "reason": f"{prefix}{result}{advice}",
        "assertion": {"type": "python", "value": result.rule},
    }
