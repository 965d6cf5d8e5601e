"""Prints the tables in docs/performance.md. benches/run builds what it needs and calls it."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import data
import editors
import guards
import peers

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
SCRATCH = TARGET / "bench"
PRINTED = SCRATCH / "printed"
TRAJC = TARGET / "release" / "trajc"
BASELINE = TARGET / "release" / "examples" / "baseline"
ROUNDS = 15

THREE_RULES = "get_user_details < book_reservation; steps <= 12; count(cancel_reservation) <= 1"
FOUR_RULES = "lookup < refund; never delete_customer; steps <= 5; no loop[3]"

Command = Sequence[str | Path]


def check(rules: str, *traces: str | Path, jobs: int = 1) -> Command:
    return [TRAJC, "check", "--jobs", str(jobs), "-e", rules, *traces]


def run(command: Command) -> bytes:
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"{command[0]} failed: {done.stderr.decode()}")
    return done.stdout


def seconds(*commands: Command, rounds: int = ROUNDS) -> list[float]:
    """Each command's best time. They take turns, so that a busy spell slows all alike."""
    best = [float("inf")] * len(commands)
    for _ in range(rounds):
        for index, command in enumerate(commands):
            start = time.perf_counter()
            run(command)
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def write(name: str, blocks: Iterable[bytes]) -> Path:
    path = SCRATCH / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(blocks)
    return path


def peak_megabytes(
    command: Command, piped: Iterable[bytes] = (), statuses: Sequence[int] = (0, 1)
) -> float:
    """What the command prints is left in `PRINTED`."""
    # A child of this process would start out with this one's peak, so GNU time stands between.
    record = SCRATCH / "peak"
    timed: Command = ["time", "--quiet", "--format=%M", "--output", record, *command]
    with (
        PRINTED.open("wb") as printed,
        subprocess.Popen(timed, stdin=subprocess.PIPE, stdout=printed) as process,
    ):
        assert process.stdin is not None
        process.stdin.writelines(piped)
    if process.returncode not in statuses:
        sys.exit(f"{command[0]} failed")
    return int(record.read_text()) * 1024 / 1e6


def row(work: str, measured: str, target: str) -> None:
    print(f"| {work} | {measured} | {target} |", flush=True)


def ratio(work: str, ours: Command, reference: Command, target: str) -> None:
    mine, theirs = seconds(ours, reference)
    row(work, f"{mine / theirs:.2f}× ({mine * 1000:.0f} ms against {theirs * 1000:.0f})", target)


def speed(airline: list[str], is_real: bool, native: Path) -> None:
    block, all_rules = (
        "".join(airline).encode(),
        (ROOT / "tests/conformance/airline.traj").read_text(),
    )
    chats = write("airline.jsonl", [block] * 50)
    for copy in range(50):
        write(f"airline/{copy:02}.jsonl", [block])
    name = "tau-bench runs" if is_real else "stand-ins for tau-bench runs"
    size = f"{chats.stat().st_size / 1e6:.0f} MB"
    ratio(
        f"10,000 {name} ({size}), three rules on names and counts",
        check(THREE_RULES, chats),
        [BASELINE, chats],
        "1× the baseline",
    )
    ratio(
        "The same, all of `airline.traj`",
        check(all_rules, chats),
        [BASELINE, chats],
        "2.5× the baseline",
    )
    if is_real:
        values = (ROOT / "tests/conformance/airline-values.traj").read_text()
        ratio("The same, `airline-values.traj`", check(values, chats), [BASELINE, chats], "")
    ratio(
        f"125,000 native runs of 20 steps, `{FOUR_RULES}`",
        check(FOUR_RULES, native),
        [BASELINE, native],
        "2× the baseline",
    )
    ratio(
        "The same, 100 order rules",
        check(data.order_rules(100), native),
        check(data.order_rules(1), native),
        "2× one rule",
    )
    for work, rules, trace in [
        ("the native runs", FOUR_RULES, native),
        ("the tau-bench runs in one file", THREE_RULES, chats),
        ("the tau-bench runs in 50 files", THREE_RULES, SCRATCH / "airline"),
    ]:
        ratio(
            f"Two threads, {work}",
            check(rules, trace, jobs=2),
            check(rules, trace),
            "0.6× one thread",
        )


def other_formats() -> None:
    lines = (data.span_line(run, step) for run in range(20_000) for step in range(10))
    spans = write("spans.jsonl", map(str.encode, lines))
    work = f"200,000 OTLP spans ({spans.stat().st_size / 1e6:.0f} MB), one order rule"
    ratio(work, check("lookup < refund", spans), [BASELINE, spans], "2× the baseline")
    files = [
        write(
            f"transcripts/{session:03}.jsonl", map(str.encode, data.transcript_lines(session, 200))
        )
        for session in range(300)
    ]
    joined = write("transcripts.jsonl", map(Path.read_bytes, files))
    coding = (ROOT / "examples/coding/coding.traj").read_text()
    work = f"300 Claude Code transcripts ({joined.stat().st_size / 1e6:.0f} MB), `coding.traj`"
    ratio(work, check(coding, SCRATCH / "transcripts"), [BASELINE, joined], "")


def memory(airline: list[str]) -> None:
    for size, name in [(360_000_000, "360 MB"), (3_600_000_000, "3.6 GB")]:
        peaks = []
        for as_array in (False, True):
            path = write("large.json", data.repeated(airline, size, as_array))
            peaks.append(peak_megabytes(check(THREE_RULES, path, jobs=2)))
            path.unlink()
            peaks.append(
                peak_megabytes(
                    check(THREE_RULES, "-", jobs=2), data.repeated(airline, size, as_array)
                )
            )
        row(
            f"Peak memory for {name}: the most of lines or one array, file or pipe",
            f"{max(peaks):.0f} MB",
            "64 MB",
        )
    ids = (b'{"case_id": "case_%d", "trajectory": ["lookup"]}\n' % n for n in range(3_000_000))
    row(
        "Peak memory for 3,000,000 distinct cases",
        f"{peak_megabytes(check(FOUR_RULES, '-', jobs=2), ids):.0f} MB",
        "64 MB",
    )


def exact_peak(runs: int, trace: str | Path, jobs: int, piped: Iterable[bytes] = ()) -> float:
    """The peak memory, once the counts of runs and of failures are known to be right."""
    peak = peak_megabytes([*check("lookup < refund", trace, jobs=jobs), "--format=json"], piped)
    report = json.loads(PRINTED.read_bytes())
    faulty = sum(map(data.is_faulty, range(runs)))
    if (report["runs"], report["rules"][0]["failed"]) != (runs, faulty):
        sys.exit(f"the counts for {trace} are wrong")
    return peak


def joining() -> None:
    runs = 200_000
    peak = exact_peak(runs, "-", jobs=32, piped=data.interleaved(data.span_line, runs))
    work = "Peak memory for 2 GB of interleaved spans from a pipe, on 32 threads"
    row(work, megabytes(peak), "256 MB")
    blocks = data.interleaved(data.span_line, runs)
    for number in range(200):
        write(f"rotated/{number:03}.jsonl", itertools.islice(blocks, 10))
    peak = exact_peak(runs, SCRATCH / "rotated", jobs=32)
    shutil.rmtree(SCRATCH / "rotated")
    row("Peak memory for those spans in 200 files, on 32 threads", megabytes(peak), "256 MB")
    path = write("large.json", data.interleaved(data.step_line, runs))
    peak = exact_peak(runs, path, jobs=2)
    path.unlink()
    work = "Peak memory for 2 GB of interleaved steps on lines, on 2 threads"
    row(work, megabytes(peak), "256 MB")
    peak = exact_peak(runs, "-", jobs=32, piped=data.one_document(runs))
    row("Peak memory for one tau2-bench document of 2 GB, on 32 threads", megabytes(peak), "256 MB")


def bounds() -> None:
    sides = [write(f"side-{seed}.jsonl", data.short_cases(600_000, seed)) for seed in (1, 2)]
    diff: Command = [TRAJC, "diff", "--jobs=2", *sides, "-e", FOUR_RULES, "--format=json"]
    work = "Peak memory for `diff` of 600,000 cases of 5 steps a side, four rules, as JSON"
    row(work, megabytes(peak_megabytes(diff, statuses=[2])), "400 MB")
    for path in [*sides, PRINTED]:
        path.unlink()
    peak = peak_megabytes([TRAJC, "run", "-e", "called a", "-n4", "-j4", "--", "yes"])
    row("Peak memory for `run -n4 -j4 -- yes`", megabytes(peak), "64 MB")
    pairs = check("count(a) <= 1 per x[*], y[*]", "-")
    peak = peak_megabytes(pairs, data.long_lists(100), statuses=[3])
    row("Peak memory until `per x[*], y[*]` is refused for its keys", megabytes(peak), "1 GB")


def megabytes(peak: float) -> str:
    return f"{peak:.0f} MB"


def start_up() -> None:
    one = write("one.jsonl", [next(data.native_lines()).encode()])
    [taken] = seconds([TRAJC, "check", "-e", data.order_rules(100), one], rounds=50)
    row("Start-up, compiling 100 rules and checking one run", f"{taken * 1000:.1f} ms", "10 ms")


def hook() -> None:
    growth = (guards.growth(TRAJC.parent, host) for host in guards.HOSTS)
    for cells in itertools.chain(guards.hook(TRAJC.parent, SCRATCH / "state"), *growth):
        row(*cells)
    shutil.rmtree(SCRATCH / "state")


def compare_with_peers(native: Path) -> None:
    lines = run([*check(peers.RULES, native), "--format", "jsonl"]).splitlines()
    ours = ["".join("01"[rule["passed"]] for rule in json.loads(line)["results"]) for line in lines]
    commands: dict[str, Command] = {"trajc": check(peers.RULES, native)}
    for name in peers.PEERS:
        commands[name] = [sys.executable, peers.__file__, name, native]
        if run(commands[name]).decode().split() != ours:
            sys.exit(f"{name} and trajc disagree")
    print("\n| Tool | Runs a second | Time |\n|---|--:|--:|")
    times = seconds(*commands.values(), rounds=2)
    for name, taken in zip(commands, times, strict=True):
        row(name, f"{round(data.NATIVE_RUNS / taken, -3):,.0f}", f"{taken / times[0]:.0f}×")


def main(parts: list[str]) -> None:
    airline, is_real = data.airline_lines(
        Path(os.environ.get("TRAJC_TRACES", ROOT / "../shared/traces"))
    )
    native = write("native.jsonl", (line.encode() for line in data.native_lines()))
    print("| Work | Measured | Target |\n|---|---|---|")
    if "speed" in parts:
        speed(airline, is_real, native)
        other_formats()
        start_up()
    if "hook" in parts:
        hook()
    if "editors" in parts:
        for cells in [*editors.language_server(TRAJC), *editors.npm(FOUR_RULES, native)]:
            row(*cells)
    if "memory" in parts:
        memory(airline)
    if "joining" in parts:
        joining()
    if "bounds" in parts:
        bounds()
    if "peers" in parts:
        compare_with_peers(native)


if __name__ == "__main__":
    main(sys.argv[1:] or ["speed", "hook", "editors", "memory", "joining", "bounds", "peers"])
