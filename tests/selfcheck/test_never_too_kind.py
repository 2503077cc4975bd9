"""However a notebook is edited, `check()` is never all well while grading fails an example."""

import random

import pytest
from handouts import CENTRE, MEAN, WRONG_MEAN

from grader import grading
from grader.model import Limits, Verdict
from grader.program.choosing import program_at

ALL_WELL = "Every example passed"
START = "from grader import check, student_seed\nimport numpy as np\nstudent_seed(42)"
# Each cell's first version is right. Some of the others work only beside others, or when run twice.
VERSIONS = {
    "helper": ["size = len", "size = np.size", "size = np.ndim", "size = len(", "pass"],
    "table": ["table = {'scale': 1}", "table = {}", "table = {'scale': 0}"],
    "change": ["table['scale'] = 1", "table['scale'] += 1", "table.clear()"],
    "mean": ["def mean(x): return table['scale'] * sum(x) / size(x)", MEAN, WRONG_MEAN],
    "centre": [CENTRE, "def centre(x): ...", "def centre(x): return x - table['f'](x)"],
}


def work_at_random(lab, rng):
    cells = {name: versions[0] for name, versions in VERSIONS.items()}
    for name, source in {"start": START, **cells}.items():
        lab.run(source, cellId=name)
    lab.save(START, *cells.values())
    for _ in range(rng.randint(1, 4)):
        name, action = rng.choice([*VERSIONS]), rng.choice(["edit", "edit", "delete", "move"])
        if action == "edit":
            cells[name] = rng.choice(VERSIONS[name])
        elif action == "move" and name in cells:
            cells[name] = cells.pop(name)
        elif cells.pop(name, None):
            lab.run("pass", deletedCells=[name])
        if name in cells and rng.random() < 0.5:
            lab.run(cells[name], may_raise=True, cellId=name)
        if rng.random() < 0.7:
            lab.save(START, *cells.values())


def check_and_grade(lab, suite, runner):
    """Whether `check()` said that all is well, and whether grading passed every example."""
    said = lab.run("check()")
    program = program_at(lab.folder / "mine.ipynb", suite.assignment.outline, Limits())
    result, _ = grading.grade(suite, program, runner)
    verdicts = [example.verdict for task in result.tasks for example in task.examples]
    return ALL_WELL in said, set(verdicts) == {Verdict.PASSED}


@pytest.mark.parametrize("seed", range(16))
def test_all_well_means_that_the_saved_file_passes(lab, means, runner, seed):
    work_at_random(lab, random.Random(seed))
    all_well, passes = check_and_grade(lab, means[1].suite, runner)
    assert passes or not all_well


def test_a_notebook_that_is_right_and_saved_is_all_well(lab, means, runner):
    cells = [START, *(versions[0] for versions in VERSIONS.values())]
    for source in cells:
        lab.run(source)
    lab.save(*cells)
    assert check_and_grade(lab, means[1].suite, runner) == (True, True)
