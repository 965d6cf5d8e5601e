"""Programs written against a release keep working."""

import runpy


def test_a_program_for_0_1(root):
    runpy.run_path(str(root / "tests/releases/programs/0.1/program.py"), run_name="__main__")


def test_a_spark_job_for_0_1(root, spark):
    runpy.run_path(str(root / "tests/releases/programs/0.1/spark_job.py"), run_name="__main__")
