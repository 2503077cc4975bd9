"""The audit shows what a scenario's asserts let through, and the `observe` that catches it."""

import pytest
from support import make_course

from grader import suite
from grader.audit import audit

FUNCTION = '"""Lab"""\nfrom grader import task\n@task(points=1)\ndef f(x):\n    """Do."""'
VARIABLE = '"""Lab"""\nfrom grader import variable\nf = variable(points=1, statement="It.")'


def audited(root, runner, solution, lines, spec=FUNCTION):
    hidden = "from grader import observe, scenario\n@scenario('f')\ndef old(student, rng):\n"
    hidden += "".join(f"    {line}\n" for line in lines)
    course = make_course(root, "lab", spec=spec, solution=solution, hidden=hidden)
    return audit(suite.ensure(course, "lab", runner), runner, seeds=1)


def suggestions(found):
    return sorted({"observe(" + hole.text.split("observe(")[1] for hole in found.holes})


@pytest.mark.parametrize(
    ("spec", "solution", "test", "suggested"),
    [
        (FUNCTION, "def f(x): return x + 2", "assert student.f(7) > 0", '"f", student.f(7)'),
        (FUNCTION, "def f(x): return x + 2", "assert student.f(2) == 4", None),
        (FUNCTION, "def f(x): return x**2", "assert student.f(2) == 4", '"f", student.f(5)'),
        (VARIABLE, "f = [1.5, 3 * 2]", "assert len(student.f) == 2", '"f", student.f'),
    ],
    ids=["a loose assert", "a sound assert", "a lucky input", "a variable's shape"],
)
def test_the_suggestion_closes_the_hole(tmp_path, runner, spec, solution, test, suggested):
    found = suggestions(audited(tmp_path, runner, solution, [test], spec))
    assert found == ([f"observe({suggested})"] if suggested else [])
    if found:
        assert not audited(tmp_path, runner, solution, [test, *found], spec).holes


def test_a_value_that_is_random_or_only_round_off_is_not_suggested(tmp_path, runner):
    solution = "import random\ndef f(x): return random.random() * 3"
    assert not audited(tmp_path, runner, solution, ["assert student.f(1) >= 0"]).holes
    solution = "def f(x): return (x * 0.1) * 3 - x * 0.3"
    found = audited(tmp_path, runner, solution, ["assert abs(student.f(1.0)) < 1e-9"])
    assert not [hole for hole in found.holes if "Add there" in hole.text]


def test_test_cells_of_one_answer_need_catch_its_mutants_only_once(tmp_path, runner):
    spec = '"""Lab"""\nfrom grader import tested\n'
    spec += "".join(f"{name} = tested(points=1, statement='Q.')\n" for name in ("kind", "value"))
    hidden = """
        from grader import run_test, scenario

        @scenario("kind")
        def a_number(student, rng):
            run_test(student, '''
        assert isinstance(rate, int)
        assert other > 0
        ''')

        @scenario("value")
        def exact(student, rng):
            run_test(student, "assert rate == 7")
    """
    course = make_course(tmp_path, "lab", spec=spec, solution="rate = 7\nother = 4", hidden=hidden)
    found = audit(suite.ensure(course, "lab", runner), runner, seeds=1)
    assert suggestions(found) == ['observe("other", other)']


def test_an_answer_in_another_order_comes_with_the_check_that_allows_it(tmp_path, runner):
    found = audited(
        tmp_path, runner, "f = (1, 4)", ["assert sorted(student.f) == [1, 4]"], VARIABLE
    )
    [hole] = found.holes
    assert hole.text.endswith("check=any_order().")
