import ast

import pytest

from grader.worker.statements import split


def without_ipython(source):
    raise AssertionError("IPython was asked")


@pytest.mark.parametrize(
    "magic",
    ["%matplotlib inline", "% matplotlib notebook  # plots", "%load_ext autoreload", "%autoreload"],
)
def test_a_magic_that_does_nothing_needs_no_ipython_and_moves_no_line(magic):
    statements = split(f"x = 1\n{magic}\n{magic}\ny = 2", without_ipython)
    found = [(statement.line, ast.unparse(statement.node)) for statement in statements]
    assert found == [(1, "x = 1"), (2, "pass"), (3, "pass"), (4, "y = 2")]


def test_the_same_words_in_a_string_are_kept():
    _, text = split('%matplotlib inline\ntext = """\n%matplotlib inline\n"""', without_ipython)
    assert text.node.value.value == "\n%matplotlib inline\n"


def test_any_other_magic_goes_to_ipython():
    [statement] = split("%load_ext cython", lambda source: "transformed = 1")
    assert statement.binds == ("transformed",)
