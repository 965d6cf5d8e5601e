import json

import pytest

import trajc
from trajc import Spec, SpecError

TOOLS = [{"name": "refund", "input_schema": {"type": "object", "properties": {"id": {}}}}]


def test_lint_is_the_commands(command):
    rules = "called a; never a"
    lint = trajc.lint(rules)
    assert not lint
    assert [(it.kind, it.rules) for it in lint.findings] == [
        ("contradiction", ("called a", "never a"))
    ]
    assert lint.to_dict() == json.loads(command("lint", "-e", rules, "--format=json").stdout)
    assert "1 fault" in str(lint)
    assert Spec("a < b").lint()


def test_lint_takes_tools_as_values_or_a_file(tmp_path):
    path = tmp_path / "tools.json"
    path.write_text(json.dumps(TOOLS))
    for tools in (TOOLS, path, str(path)):
        (finding,) = trajc.lint("never refnud", tools=tools).findings
        assert finding.kind == "unknown_tool"
    with pytest.raises(SpecError, match="tool list"):
        trajc.lint("never refund", tools=[7])
    with pytest.raises(FileNotFoundError):
        trajc.lint("never refund", tools=tmp_path / "none.json")


@pytest.mark.parametrize(
    "rule", ["a < b", "never pay(amount > 5)", "ok lookup < refund per id", "cost <= 0.5"]
)
def test_an_explanations_examples_hold(rule, command):
    (explanation,) = trajc.explain(rule)
    assert Spec(rule).check(explanation.passes)
    assert not Spec(rule).check(explanation.fails)
    assert str(explanation) == command("explain", "-e", rule).stdout.rstrip()


def test_an_automaton_is_drawn():
    first, second = Spec("a < b; never c").explain()
    assert (first.rule, second.rule) == ("a < b", "never c")
    assert "digraph" in first.dot
    assert "flowchart" in first.mermaid


def test_compare_gives_a_run_that_tells_the_specs_apart():
    old, new = Spec("never a"), Spec("never a; never b")
    comparison = trajc.compare(old, new)
    assert not comparison
    assert (comparison.relation, comparison.only_new) == ("stricter", None)
    assert old.check(comparison.only_old)
    assert not new.check(comparison.only_old)
    assert new.compare(old).relation == "looser"
    assert trajc.compare("never a", "count(a) == 0")
