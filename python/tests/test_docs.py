import doctest

import trajc


def assert_examples_hold(results):
    assert results.attempted > 0
    assert results.failed == 0


def test_the_manual(root, spark, monkeypatch):
    monkeypatch.chdir(root)
    names = {"spark": spark, "logs": str(root / "examples/refund/runs.jsonl")}
    page = str(root / "docs/python.md")
    options = {"module_relative": False, "globs": names, "encoding": "utf-8"}
    assert_examples_hold(doctest.testfile(page, **options))


def test_the_packages_docstring():
    assert_examples_hold(doctest.testmod(trajc))


def test_the_readme(root):
    names = {}
    exec((root / "python/README.md").read_text().split("```python\n")[1].split("```")[0], names)  # noqa: S102
    assert names["spec"].rules
