"""Run with `pytest -rP examples/pytest`, which prints the reports of passing tests too."""

import random

import pytest

from trajc import Assertions, Trajectory, trajectory_eval


@pytest.fixture
def chance() -> random.Random:
    return random.Random(7)


def run_agent(chance: random.Random, order: str) -> Trajectory:
    """Stands in for a real agent, and now and then forgets to look the order up."""
    tools = ["issue_refund"] if chance.random() < 0.06 else ["lookup_order", "issue_refund"]
    calls = [(tool, {"id": order}) for tool in tools]
    return Trajectory.from_calls(*calls, output=f"Refunded {order}.", cost_usd=0.004)


@pytest.mark.parametrize("order", ["A-1", "B-7"])
@trajectory_eval(factory=run_agent, runs=20, threshold=0.85)
def test_refund(traj: Assertions, order: str) -> None:
    traj.assert_called("lookup_order").before("issue_refund")
    traj.assert_no_loops()
    traj.assert_cost(max_usd=0.01)
    traj.assert_output_contains(order)
    traj.assert_spec("count(issue_refund) <= 1 per id in 100% of runs")
