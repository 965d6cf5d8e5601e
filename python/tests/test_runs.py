import os
import signal
import threading

import pytest

from trajc import Spec, TraceError, TrajcWarning, Trajectory, infer, read_runs

BROKEN = '{"trajectory": ["a"]}\n{"trajectory": 7}\n{"trajectory": ["b"]}\n'


def test_a_folders_runs_come_in_order(tmp_path):
    (tmp_path / "1.jsonl").write_text('{"trajectory": ["a"]}\n{"trajectory": ["b"]}\n')
    (tmp_path / "2.json").write_text('{"case_id": "x", "trajectory": ["c"]}')
    runs = list(read_runs(tmp_path))
    assert [run.steps[0].tool for run in runs] == ["a", "b", "c"]
    assert runs[2] == Trajectory.read(tmp_path / "2.json")


def test_a_broken_run_raises_when_it_is_reached(tmp_path):
    path = tmp_path / "runs.jsonl"
    path.write_text(BROKEN)
    runs = read_runs(path)
    assert next(runs).steps[0].tool == "a"
    with pytest.raises(TraceError, match=r"runs\.jsonl:2:.*skip_bad=True"):
        next(runs)
    with pytest.warns(TrajcWarning, match="skipped"):
        assert len(list(read_runs(path, skip_bad=True))) == 2


def test_no_runs_is_an_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_runs(tmp_path / "none.jsonl")
    with pytest.raises(TraceError, match="nothing to check"):
        list(read_runs(tmp_path))


def test_an_endless_stream_is_read_lazily_and_let_go(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")

    def feed():
        with pytest.raises(BrokenPipeError), pipe.open("wb", buffering=0) as stream:
            while True:
                stream.write(b'{"trajectory": ["a"]}\n' * 1000)

    feeder = threading.Thread(target=feed, daemon=True)
    feeder.start()
    assert next(read_runs(pipe)).steps[0].tool == "a"
    feeder.join()


def test_ctrl_c_ends_a_wait_for_a_run(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    done = threading.Event()

    def stall():
        with pipe.open("wb"):
            os.kill(os.getpid(), signal.SIGINT)
            done.wait()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=stall, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        next(read_runs(pipe))
    done.set()
    signal.signal(signal.SIGINT, before)


def test_infer_is_the_commands(root, command):
    path = root / "examples/refund/runs.jsonl"
    assert infer(path) == command("infer", path).stdout
    assert Spec(infer(read_runs(path))).rules == Spec(infer(path)).rules


def test_infer_needs_a_run_that_went_well():
    with pytest.raises(TraceError, match="graded fail"):
        infer([Trajectory.from_calls("a", grade="fail")])
