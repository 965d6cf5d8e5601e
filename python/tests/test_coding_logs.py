import json

import claude_agent_sdk as claude
import pytest

from trajc import Spec, TrajcWarning, Trajectory, diff

DENIAL = "trajc denied this call, so it did not run.\nr: step 1 (refund) is not allowed"


def line(role, block, **fields):
    message = {"role": role, "content": [block]}
    return json.dumps({"type": role, "sessionId": "s", "message": message, **fields}) + "\n"


def call(tool, **fields):
    return line("assistant", {"type": "tool_use", "id": tool, "name": tool, "input": {}}, **fields)


def test_a_sessions_path_brings_its_sub_agents(tmp_path):
    session, folder = tmp_path / "s.jsonl", tmp_path / "s/subagents"
    folder.mkdir(parents=True)
    session.write_text(call("Agent"))
    (folder / "agent-x.jsonl").write_text(call("Edit", isSidechain=True, agentId="x"))
    steps = Trajectory.read(session).steps
    assert [(step.tool, step.depth) for step in steps] == [("Agent", 0), ("Edit", 1)]
    spec = Spec("never Edit")
    assert not spec.check(session)
    assert not spec.check_files(session)
    assert spec.check_files(tmp_path).runs == 1


@pytest.mark.parametrize("attempts", [False, True])
def test_a_denied_call_is_a_step_only_among_attempts(tmp_path, attempts):
    before = {"case_id": "c", "trajectory": [{"tool": "lookup"}]}
    after = {"case_id": "c", "trajectory": [{"tool": "lookup"}, {"tool": "pay", "error": DENIAL}]}
    path = tmp_path / "run.json"
    path.write_text(json.dumps(after))
    spec = Spec("steps == 1")
    for summary in (
        spec.check_all([after], attempts=attempts),
        spec.check_files(path, attempts=attempts),
    ):
        assert (summary.passed, summary.denied) == (not attempts, 1)
    assert diff([before], [after], spec=spec, attempts=attempts).passed != attempts


def test_sdk_objects_keep_who_spoke_and_how_a_task_ended():
    messages = [
        claude.UserMessage("yes", origin={"kind": "peer"}),
        claude.AssistantMessage([claude.ToolUseBlock("1", "Bash", {"command": "make"})], "small"),
        claude.UserMessage(
            [claude.ToolResultBlock("1", "")], tool_use_result={"backgroundTaskId": "b"}
        ),
    ]
    run = Trajectory.read(messages)
    assert [(event.status, event.unfinished) for event in run.events] == [(None, True)]
    with pytest.warns(TrajcWarning, match="no end of the call"):
        assert not Spec("unset is ok; called ok Bash").check(run)
    data = {"task_id": "b", "status": "failed", "session_id": "s"}
    messages.append(claude.SystemMessage("task_notification", data))
    assert [step.status for step in Trajectory.read(messages).steps] == ["error"]
