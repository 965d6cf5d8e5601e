"""How a guard's time grows with its run: in the library, Python, the proxy and the hook."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import data

ROOT = Path(__file__).resolve().parent.parent
# The first three deny every third call.
RULES = [
    "ok lookup < refund per id",
    "refund.id from ok lookup",
    "never refund(not usd <= last(ok lookup).@result.total) per id",
    "no repeat[2] by @result",
    "sum(refund.usd) <= 1000000 within 1h",
]
Row = tuple[str, str, str]


def calls(count: int) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """A lookup, its refund and a refund of an unknown order, over and over, as in growth.rs."""
    for number in range(count):
        tool, series = [("lookup", "A"), ("refund", "A"), ("refund", "B")][number % 3]
        order = f"{series}-{number // 3}"
        result = {"id": order, "total": 2, "call": number, "text": "some text " * 20}
        yield tool, {"id": order, "usd": 1 + number % 3}, result


def in_library(build: Path, rules: str, count: int) -> float:
    return float(subprocess.check_output([build / "examples" / "growth", rules, str(count)]))


def in_python(_: Path, rules: str, count: int) -> float:
    import trajc

    guard, start = trajc.Guard(rules), time.perf_counter()
    for tool, arguments, result in calls(count):
        if decision := guard.ask(tool, arguments):
            guard.record(decision, result, status="ok")
    return time.perf_counter() - start


def in_proxy(build: Path, rules: str, count: int) -> float:
    """`cat` is the server, so the client sends each answer too, and gets it back."""
    command = [str(build / "trajc"), "guard", "mcp", "-e", rules, "--", "cat"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as proxy:

        def exchange(message: dict[str, Any]) -> Any:
            assert proxy.stdin and proxy.stdout
            proxy.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            proxy.stdin.flush()
            return json.loads(proxy.stdout.readline())

        exchange({"method": "notifications/initialized"})
        start, denied = time.perf_counter(), 0
        for number, (tool, arguments, result) in enumerate(calls(count)):
            params = {"name": tool, "arguments": arguments}
            if "result" in exchange({"id": number, "method": "tools/call", "params": params}):
                denied += 1
            else:
                content = [{"type": "text", "text": json.dumps(result)}]
                exchange({"id": number, "result": {"content": content}})
        if denied != (count // 3 if rules in RULES[:3] else 0):
            sys.exit(f"the proxy denied {denied} of {count} calls under `{rules}`")
        return time.perf_counter() - start


HOSTS: dict[str, Callable[[Path, str, int], float]] = {
    "the library": in_library,
    "Python": in_python,
    "the proxy": in_proxy,
}


def growth(build: Path, host: str, rounds: int = 5) -> Iterator[Row]:
    for rules in RULES:
        turns = [[HOSTS[host](build, rules, n) for n in (1000, 10_000)] for _ in range(rounds)]
        short, long = map(min, zip(*turns, strict=True))
        measured = f"{long / short:.1f}× ({long * 1000:.0f} ms against {short * 1000:.0f})"
        yield f"10,000 calls in {host}, `{rules}`", measured, "12× 1,000 calls"


def hook(build: Path, state: Path) -> Iterator[Row]:
    """The journal is written directly, and the hook then goes on for 100 calls."""
    coding = (ROOT / "examples/coding/coding.traj").read_text()
    keyed = "ok Read < Edit per file_path"
    for name, rules in [("`coding.traj`", coding), (f"`{keyed}`", keyed)]:
        for count in (1000, 10_000):
            shutil.rmtree(state, ignore_errors=True)
            state.mkdir(parents=True)
            with (state / "session-bench.jsonl").open("w") as journal:
                journal.writelines(json.dumps(line) + "\n" for line in data.journal_lines(count))
                journal.flush()
                os.fsync(journal.fileno())
            command = [str(build / "trajc"), "guard", "hook", "-e", rules, "--state", str(state)]
            rebuilt, *later = hook_times(command, count)
            work = f"A hook with {name} after {count:,} calls with 20 KB results"
            yield f"{work}, with no cache", f"{rebuilt * 1000:.0f} ms", ""
            for verb, times in [("allows", later[0::3]), ("denies", later[2::3])]:
                cuts = statistics.quantiles(times, n=20)
                measured = f"{cuts[9] * 1000:.1f} ms, and 95% within {cuts[18] * 1000:.1f}"
                yield f"The same, from its cache: it {verb} a call", measured, "10 ms"


def hook_times(command: list[str], done: int) -> Iterator[float]:
    """The first event's, and then for each call those of its proposal, its outcome and a denial."""

    def timed(event: dict[str, Any], is_denied: bool) -> float:
        text, start = json.dumps(event | {"session_id": "bench"}).encode(), time.perf_counter()
        reply = subprocess.run(command, input=text, capture_output=True, check=True).stdout
        taken = time.perf_counter() - start
        if bool(reply) != is_denied or b"cannot run" in reply:
            sys.exit(f"the hook gave the wrong answer: {reply!r}")
        return taken

    arguments = {"file_path": ".env"}
    denied = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": arguments}
    yield timed(denied, True)
    for number in range(done, done + 100):
        tool, arguments = data.coding_call(number)
        call = {"tool_use_id": f"call_{number}", "tool_name": tool, "tool_input": arguments}
        yield timed(call | {"hook_event_name": "PreToolUse"}, False)
        yield timed(call | {"hook_event_name": "PostToolUse", "tool_response": data.RESULT}, False)
        yield timed(denied, True)
