import os
import signal
import subprocess
import sys

import pytest

import trajc


def test_both_crates_have_one_version(command):
    assert command("--version").stdout == f"trajc {trajc.__version__}\n"


@pytest.mark.parametrize(("rule", "status"), [("steps >= 0", 0), ("never any", 1), ("<", 3)])
def test_exit_status(command, root, rule, status):
    assert command("check", "-e", rule, root / "examples/refund/runs.jsonl").returncode == status


def test_it_runs_as_a_module():
    printed = subprocess.check_output([sys.executable, "-m", "trajc", "--help"], text=True)
    assert "Usage: trajc" in printed


def listen_for_ctrl_c():
    # A shell starts its background jobs with it ignored.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["check", "-e", "never a"], -signal.SIGINT),
        (["run", "-e", "never a", "-n", "1", "--", "cat"], 130),
    ],
)
def test_ctrl_c_stops_it(executable, tmp_path, arguments, status):
    os.mkfifo(pipe := tmp_path / "pipe")
    process = subprocess.Popen([executable, *arguments, pipe], preexec_fn=listen_for_ctrl_c)  # noqa: PLW1509
    # Opening returns once the other end is being read.
    with pipe.open("w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == status


def test_importing_needs_no_other_package():
    script = "import sys; old = set(sys.modules); import trajc; print(*set(sys.modules) - old)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name.split(".")[0] for name in loaded} - sys.stdlib_module_names == {"trajc"}


def test_hook_settings_name_the_command_and_not_python(executable):
    arguments = ["guard", "hook", "-e", "never a", "--print-settings"]
    for program in ([executable], [sys.executable, "-m", "trajc"]):
        printed = subprocess.check_output([*program, *arguments], text=True, env={"PATH": ""})
        assert f"{executable} guard hook" in printed
