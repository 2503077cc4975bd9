from dataclasses import replace

import pytest

from grader.model import Outline, TaskOutline
from grader.suite.sources import SourceFile, Sources
from grader.suite.task_digests import task_digests

OUTLINE = Outline(
    id="lab",
    title="",
    tasks=tuple(TaskOutline(name=n, kind="function", points=1, statement="") for n in "fg"),
)
SOURCES = Sources(
    spec=SourceFile(
        "spec.py", "@task(points=1)\ndef f(x): 'F.'\n@task(points=1)\ndef g(x): 'G.'\n"
    ),
    solution=SourceFile("solution.py", "def f(x): return x\ndef g(x): return -x\n"),
    hidden=SourceFile("hidden.py", ""),
    accepted=(),
    data={},
    seed="0",
)


def digests(**additions):
    files = {name: getattr(SOURCES, name) for name in additions}
    files = {name: replace(file, text=file.text + additions[name]) for name, file in files.items()}
    return task_digests(replace(SOURCES, **files), OUTLINE, {})


@pytest.mark.parametrize(
    ("file", "code", "changed"),
    [
        ("solution", "# {}", ""),
        ("solution", "def unused(): return {}", ""),
        ("solution", "K = {}\ndef helper(): return K\ndef f(x): return helper()", "f"),
        ("solution", "K = {}\ndef f(x): return K\ndef g(x): return f(x)", "fg"),
        ("solution", "K = {}\ndef f(x): return globals()[chr(75)]", "f"),
        ("solution", "K = []\nK.append({})", "fg"),
        ("solution", "unused = rng.normal(size={})", "fg"),
        ("solution", "%precision {}", "fg"),
        ("hidden", "@hidden('g')\ndef cases(rng): yield case(x={})", "g"),
        ("hidden", "@hidden('g')\ndef cases(rng): 'Of size {}.'", "g"),
        (
            "hidden",
            "@scenario('f')\ndef s(student): student.g\n@hidden('g', {})\ndef c(r): 0",
            "g",  # A scenario that calls the answer to `g` does not run the cases of `g`.
        ),
        ("hidden", "@hidden(NAME)\ndef cases(rng): yield case(x={})", "fg"),
        ("spec", "@task(examples=[case(x=np.random.rand({}))])\ndef f(x): 'F.'", "fg"),
        ("spec", "SETUP = 'import numpy as np{}'", "fg"),
        ("spec", "g = variable(points=1, statement='Find {}.')", ""),
    ],
)
def test_an_edit_counts_for_each_task_that_it_may_reach(file, code, changed):
    one, other = (digests(**{file: code.format(number)}) for number in (1, 2))
    assert "".join(name for name in one if one[name] != other[name]) == changed


def test_the_recipe_is_the_same_on_every_python():
    """Gradebooks hold these digests: a new recipe needs a migration."""
    found = digests(hidden="class A: k = f'{1!r:>{2}}', lambda *, z=0.1: 'é'")
    assert found["f"] == "f22c5bf37a129835a00e69d0c0a13625"


def test_a_scenario_counts_the_answers_that_it_calls():
    hidden = "@scenario('f')\ndef s(student): student.g"
    one, other = (digests(hidden=hidden, solution=f"def g(): {n}") for n in (1, 2))
    assert one["f"] != other["f"]


def test_a_tasks_cases_count_for_it_alone_though_the_top_level_calls_its_answer():
    hidden = "@hidden('g')\ndef cases(rng): yield case(x={})"
    one, other = (digests(hidden=hidden.format(n), solution="print(g(1))") for n in (1, 2))
    assert one["f"] == other["f"] and one["g"] != other["g"]
