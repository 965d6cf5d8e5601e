"""The benchmark's input files. Everything is seeded, so every machine gets the same bytes."""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

TOOLS = ["lookup", "refund", "delete_customer", *(f"tool_{n}" for n in range(11))]
WEIGHTS = [8, 4, 0.1, *[8] * 11]
NATIVE_RUNS = 125_000
RESULT = "some text\n" * 2000


def native_lines() -> Iterator[str]:
    rng = random.Random(1)
    for number in range(NATIVE_RUNS):
        tools = rng.choices(TOOLS, WEIGHTS, k=20)
        steps = [{"tool": tool, "args": {"id": rng.randrange(100)}} for tool in tools]
        yield json.dumps({"case_id": f"case_{number}", "trajectory": steps}) + "\n"


def order_rules(count: int) -> str:
    pairs = [(a, b) for a in TOOLS for b in TOOLS if a != b]
    return "\n".join(f"{a} < {b}" for a, b in pairs[:1] + random.Random(2).sample(pairs, count - 1))


def coding_call(number: int) -> tuple[str, dict[str, str]]:
    """A call of a coding session: a read, an edit and two commands, over and over."""
    file = {"file_path": f"src/module_{number // 4}.rs"}
    return [
        ("Read", file),
        ("Edit", file | {"old_string": "a" * 100, "new_string": "b" * 100}),
        ("Bash", {"command": f"cargo fmt && cargo test module_{number} 2>&1"}),
        ("Bash", {"command": f'git add -A && git commit -m "Step {number}"'}),
    ][number % 4]


def transcript_lines(session: int, calls: int) -> Iterator[str]:
    """What Claude Code saves of those calls, with results of 2 KB."""
    for number in range(calls):
        tool, arguments = coding_call(number)
        call = {"type": "tool_use", "id": f"call_{number}", "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": RESULT[:2000]}
        for role, block in [("assistant", call), ("user", result)]:
            line = {"type": role, "sessionId": f"s{session}", "uuid": f"{role}_{number}"}
            message = {"id": f"message_{number}", "role": role, "content": [block]}
            yield json.dumps(line | {"cwd": "/project", "message": message}) + "\n"


def journal_lines(calls: int) -> Iterator[dict[str, Any]]:
    """What a hook records of those calls."""
    for number in range(calls):
        tool, arguments = coding_call(number)
        line = {"trajc_journal": 1, "session": "bench", "time": "2025-01-01T00:00:00.000Z"}
        line["id"] = f"call_{number}"
        yield line | {"event": "call", "tool": tool, "args": arguments}
        yield line | {"event": "outcome", "status": "ok", "result": RESULT}


def airline_lines(traces: Path) -> tuple[list[str], bool]:
    """tau-bench's 200 airline runs and True, or if they are not there, stand-ins and False."""
    source = traces / "tau-bench" / "gpt-4o-airline.json"
    if source.exists():
        return [json.dumps(run) + "\n" for run in json.loads(source.read_bytes())], True
    rng = random.Random(3)
    return [json.dumps(stand_in(rng, number)) + "\n" for number in range(200)], False


def stand_in(rng: random.Random, number: int) -> dict[str, Any]:
    """A conversation of about the size and shape of a real one."""
    tools = ["get_user_details", "get_reservation_details", "cancel_reservation", "think"]
    messages: list[dict[str, Any]] = [{"role": "system", "content": "A line of policy.\n" * 350}]
    for step in range(rng.randrange(12)):
        arguments = json.dumps({"reservation_id": f"R{rng.randrange(3)}"})
        call = {"id": f"c{step}", "function": {"name": rng.choice(tools), "arguments": arguments}}
        result = {f"field_{n}": f"value {rng.random()}" for n in range(25)}
        messages += [
            {"role": "user", "content": "Yes, please go on. " * 6},
            {"role": "assistant", "content": "I will look. " * 40, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": f"c{step}", "content": json.dumps(result)},
        ]
    return {"task_id": number % 50, "trial": number // 50, "reward": number % 2, "traj": messages}


def repeated(lines: list[str], size: int, as_array: bool) -> Iterator[bytes]:
    """At least `size` bytes of `lines` over and over."""
    block = (
        "".join(line.rstrip() + ",\n" for line in lines) if as_array else "".join(lines)
    ).encode()
    yield b"[" if as_array else b""
    for _ in range(-(-size // len(block))):
        yield block
    yield f"{lines[0]}]".encode() if as_array else b""


def is_faulty(run: int) -> bool:
    """Whether this run of `interleaved` or `one_document` breaks `lookup < refund`."""
    return run % 7 == 3


def tool_of(run: int, step: int) -> str:
    order = ["refund", "lookup"] if is_faulty(run) else ["lookup", "refund"]
    return order[step] if step < len(order) else "search"


def span_line(run: int, step: int) -> str:
    """A collector's line with one span, of about 1 KB."""
    tool, start = tool_of(run, step), 1_700_000_000_000_000_000 + step * 1_000_000
    attributes = (
        '{"key":"gen_ai.operation.name","value":{"stringValue":"execute_tool"}},'
        f'{{"key":"gen_ai.tool.name","value":{{"stringValue":"{tool}"}}}},'
        f'{{"key":"gen_ai.tool.call.result","value":{{"stringValue":"{"word " * 110}"}}}}'
    )
    span = (
        f'"traceId":"{run + 1:032x}","spanId":"{step + 1:016x}","name":"execute_tool {tool}",'
        f'"startTimeUnixNano":"{start}","endTimeUnixNano":"{start + 500_000}",'
        f'"attributes":[{attributes}]'
    )
    return f'{{"resourceSpans":[{{"scopeSpans":[{{"spans":[{{{span}}}]}}]}}]}}\n'


def step_line(run: int, step: int) -> str:
    return f'{{"run_id":"r{run}","tool":"{tool_of(run, step)}","result":"{"word " * 190}"}}\n'


def interleaved(line: Callable[[int, int], str], runs: int) -> Iterator[bytes]:
    """The first step of every run, then the second of every run, and so on up to the tenth."""
    for step in range(10):
        for first in range(0, runs, 1000):
            yield "".join(line(run, step) for run in range(first, min(first + 1000, runs))).encode()


def one_document(runs: int) -> Iterator[bytes]:
    """tau2-bench's results, with about 10 KB for a run."""
    yield b'{"tasks": [], "simulations": ['
    for run in range(runs):
        calls = [{"id": f"c{n}", "name": tool_of(run, n), "arguments": {}} for n in range(2)]
        said = [{"role": "assistant", "content": "word " * 980, "tool_calls": [c]} for c in calls]
        yield (", " * (run > 0) + json.dumps({"task_id": f"r{run}", "messages": said})).encode()
    yield b"]}"


def short_cases(cases: int, seed: int) -> Iterator[bytes]:
    """One side of a diff: a grade and five steps for each case, drawn anew for each seed."""
    rng = random.Random(seed)
    for case in range(cases):
        tools, grade = rng.choices(TOOLS, WEIGHTS, k=5), rng.choice(["pass", "fail"])
        run = {"case_id": f"case_{case}", "grade": grade, "trajectory": tools}
        yield f"{json.dumps(run)}\n".encode()


def long_lists(steps: int) -> Iterator[bytes]:
    """One run, in which each step has a million new pairs of an `x` and a `y`."""
    lists = [list(range(step * 1000, step * 1000 + 1000)) for step in range(steps)]
    calls = [{"tool": "a", "args": {"x": items, "y": items}} for items in lists]
    yield json.dumps({"trajectory": calls}).encode()
