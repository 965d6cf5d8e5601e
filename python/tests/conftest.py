import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def framework_example(root):
    """Runs the example under a heading of the manual, and returns its variables."""

    def run(heading, **names):
        section = (root / "docs/frameworks.md").read_text().split(f"## {heading}\n")[1]
        exec(section.split("```python\n")[1].split("```")[0], names)  # noqa: S102
        return names

    return run


@pytest.fixture(scope="session")
def executable():
    return Path(sysconfig.get_path("scripts"), "trajc")


@pytest.fixture(scope="session")
def command(executable):
    def run(*arguments):
        return subprocess.run([executable, *arguments], capture_output=True, text=True, check=False)

    return run


@pytest.fixture(scope="session")
def spark():
    from pyspark.sql import SparkSession

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    session = (
        SparkSession.builder.master("local[2]")
        .config("spark.ui.enabled", False)
        .config("spark.ui.showConsoleProgress", False)
        .config("spark.sql.shuffle.partitions", 2)
        # Several batches in each partition.
        .config("spark.sql.execution.arrow.maxRecordsPerBatch", 7)
        .getOrCreate()
    )
    yield session
    session.stop()
