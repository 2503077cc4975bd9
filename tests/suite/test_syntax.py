"""Which of a solution's statements bear on a task."""

import ast

from grader.suite import syntax

SOLUTION = """
X = [1, 2]
scale = 3
start = 4
def total(X, start=start): return scale * sum(X, start)
class Fit:
    def add(self, X): return X
"""


def needed(name):
    statements = syntax.needed(ast.parse(SOLUTION), name)
    return set().union(*map(syntax.bound, statements))


def test_a_parameter_is_not_the_global_of_its_name():
    assert needed("total") == {"total", "scale", "start"}
    assert needed("Fit") == {"Fit"}
