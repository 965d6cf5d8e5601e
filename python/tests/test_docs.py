import doctest

import trajc


def assert_examples_hold(results):
    assert results.attempted > 0
    assert results.failed == 0


def test_the_manual(root, spark, monkeypatch):
    monkeypatch.chdir(root)
    # Spark resolves a relative path against the folder that it was started in.
    monkeypatch.setattr(
        type(spark.read),
        "text",
        lambda reader, path: reader.load(str(root / path), format="text"),
    )
    page = str(root / "docs/python.md")
    options = {"module_relative": False, "globs": {"spark": spark}, "encoding": "utf-8"}
    assert_examples_hold(doctest.testfile(page, **options))


def test_the_packages_docstring():
    assert_examples_hold(doctest.testmod(trajc))


def test_the_readme(root):
    names = {}
    exec((root / "python/README.md").read_text().split("```python\n")[1].split("```")[0], names)  # noqa: S102
    assert names["spec"].rules
