"""Checks native runs with another tool: peers.py NAME FILE prints a line of 0s and 1s for each run.

The rules are those that all of the tools can state.
"""

import json
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

RULES = "lookup < refund; never delete_customer; count(tool_0) <= 3"

Steps = list[dict[str, Any]]
Checker = Callable[[Steps], list[bool]]
Verdicts = Iterable[Iterable[bool]]


def plain_loop() -> Checker:
    def check(steps: Steps) -> list[bool]:
        tools = [step["tool"] for step in steps]
        ordered = "refund" not in tools or "lookup" in tools[: tools.index("refund")]
        return [ordered, "delete_customer" not in tools, tools.count("tool_0") <= 3]

    return check


def llm_agentspec() -> Checker:
    from agentspec import AgentSession, ContractSet, ToolCall, Verdict

    rules = ContractSet("rules").must_precede("lookup", "refund").must_not_call("delete_customer")
    rules = rules.must_call_at_most("tool_0", n=3)

    def check(steps: Steps) -> list[bool]:
        calls = [ToolCall(name=step["tool"], args=step["args"]) for step in steps]
        results = rules.check(AgentSession(tool_calls=calls)).results
        return [result.verdict is Verdict.PASS for result in results]

    return check


def agentltl() -> Checker:
    from agentltl import Before, Called, CalledNTimes, Constraint, Implies, Not, verify_trace

    rules = [
        Constraint("order", Implies(Called("refund"), Before("lookup", "refund"))),
        Constraint("never", Not(Called("delete_customer"))),
        Constraint("count", CalledNTimes("tool_0", 3, "<=")),
    ]

    def check(steps: Steps) -> list[bool]:
        calls = [{"tool_name": step["tool"], "arguments": step["args"]} for step in steps]
        results = verify_trace({"tool_calls": calls}, rules)["constraints"]
        return [result["passed"] for result in results]

    return check


def each_line(new_checker: Callable[[], Checker], path: str) -> Verdicts:
    check = new_checker()
    with open(path, "rb") as lines:
        for line in lines:
            yield check(json.loads(line)["trajectory"])


def duckdb(path: str) -> Verdicts:
    """Only the names are declared, so that it can pass over the arguments as trajc does."""
    import duckdb

    query = """
        SELECT
            NOT list_contains(tools, 'refund')
                OR coalesce(list_position(tools, 'lookup') < list_position(tools, 'refund'), false),
            NOT list_contains(tools, 'delete_customer'),
            len([tool FOR tool IN tools IF tool = 'tool_0']) <= 3
        FROM (
            SELECT [step.tool FOR step IN trajectory] AS tools
            FROM read_ndjson(?, columns = {trajectory: 'STRUCT(tool VARCHAR)[]'})
        )
    """
    rows: Verdicts = duckdb.connect(config={"threads": 1}).execute(query, [path]).fetchall()
    return rows


PEERS: dict[str, Callable[[str], Verdicts]] = {
    "DuckDB": duckdb,
    "plain-python": partial(each_line, plain_loop),
    "llm-agentspec": partial(each_line, llm_agentspec),
    "agentltl": partial(each_line, agentltl),
}


def main(name: str, path: str) -> None:
    verdicts = PEERS[name](path)
    print("\n".join("".join("01"[passed] for passed in verdict) for verdict in verdicts))


if __name__ == "__main__":
    main(*sys.argv[1:])
