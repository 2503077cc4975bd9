"""A course that was written by the manual of 0.1.0 builds and grades as it did."""

import csv
import zipfile

import pytest
from support import make_course, run_grader

SPEC = r'''
"""Lines

Every kind of task, and every check, that 0.1.0 had.
"""
import numpy as np
from grader import (
    Limits, any_order, case, choice, close, each, msg, plot, same_points, same_span, satisfies,
    task, true_false, up_to_scale, up_to_sign, variable, written,
)

LIMITS = Limits(call_cpu=10, memory=4 << 30)
SETUP = """
import matplotlib.pyplot as plt
import numpy as np
from grader import student_seed

STUDENT_ID = ""
sample = np.random.default_rng(student_seed(STUDENT_ID)).normal(size=5)
heights = np.loadtxt("heights.txt")
"""

@task(points=3, examples=[case("two", X=np.eye(2), y=np.ones(2))], forbid=[np.linalg.lstsq])
def ridge(X, y, lam=1.0):
    r"""Return the $w$ that minimises $\|y - Xw\|^2 + \lambda\|w\|^2$."""

@task(points=1, uses=["ridge"], check=close(rtol=1e-4, strict_shape=True))
def fitted(X, y):
    """Return $Xw$."""

@task(points=1, check=each(any_order(), up_to_sign(), up_to_scale(), same_span()))
def spectrum(X, y):
    """The eigenvalues of $X^T X$, and its first eigenvector three times."""

def solves(x, X, y):
    return bool(np.allclose(X.T @ x, y[:2])) or msg("It is off for {n} rows.", n=len(X))

@task(points=1, check=satisfies(solves, any_shape=True))
def any_solution(X, y):
    """Return any solution."""

mean = variable(points=1, statement="The mean of `sample`.", check=close())
claims = true_false(
    points=2, statement="Which hold?", items={"a": "One.", "b": "Two."}, by_item=True,
    blank_penalty=0.5,
)
which = choice(points=1, statement="Pick.", options={"a": "One.", "b": "Two."})
figure = plot(points=1, statement="Plot `heights`.", check=same_points(labels=False))
why = written(points=2, statement="Explain.")
'''
SOLUTION = (
    SPEC.split('"""')[3]
    + """
def ridge(X, y, lam=1.0): return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)
def fitted(X, y): return X @ ridge(X, y)
def spectrum(X, y):
    values, vectors = np.linalg.eigh(X.T @ X)
    return values, vectors[:, 0], vectors[:, 0], vectors[:, :1]
def any_solution(X, y): return np.linalg.pinv(X.T) @ y[:2]
mean = sample.mean()
claims = {"a": True, "b": False}
which = "b"
plt.scatter([1, 2, 3], heights)
"""
)
HIDDEN = '''
import numpy as np
from grader import case, hidden, mistake

@hidden("ridge", weight=2)
@hidden("fitted")
@hidden("spectrum")
@hidden("any_solution")
def tall(rng):
    """More rows than columns."""
    yield case(X=rng.normal(size=(5, 2)) * [1, 9], y=rng.normal(size=5))

@mistake("ridge", hint="The penalty belongs on the diagonal.")
def everywhere(X, y, lam=1.0):
    return np.linalg.solve(X.T @ X + lam, X.T @ y)

@mistake("mean", hint="Divide by five.")
def total(sample):
    return sample.sum()
'''
# Between them, they use every name that the manual offered a template.
TEMPLATES = {
    "feedback.html": """{% extends "builtin/feedback.html" %}
{% block footer %}{{ super() }}<p>Come on Thursday, {{ grade.student.key }}.
{{ assignment.title | text | inline }} {{ tasks | length }} {{ first is none }}</p>{% endblock %}
{% block code %}[{{ task.outline.name }} {{ task.points | number }} {{ task.state }}
{{ task.mark is none }} {{ task.outline.statement | markdown }} {{ "x = 1" | code }}
{% for note in task.result.notes %}{{ note.message | say }}{% endfor %}]{% endblock %}
{% block cell %}{{ cell.number }} {{ cell.kind }} {{ cell.html }} {{ cell.outputs }}{% endblock %}
""",
    "handout/task.md": """{{ task.statement | text }}
{% if task.kind == "choice" %}Tick one of {{ options }}.{% endif %}
{{ task.items }} {{ task.forbid }} {{ task.uses }}
{% for example in examples %}{{ example.label }} {{ example.call }} {{ example.answer }}{% endfor %}
""",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("first")
    course = make_course(root, "lines", spec=SPEC, solution=SOLUTION, hidden=HIDDEN)
    wrong = SOLUTION.replace("lam * np.eye(X.shape[1])", "lam").replace("sample.mean", "sample.sum")
    for name, text in {
        **{f"templates/{name}": text for name, text in TEMPLATES.items()},
        "assignments/lines/data/heights.txt": "1.5 1.7 1.6",
        "class/ana.py": SOLUTION.replace('ID = ""', 'ID = "ana"'),
        "class/bia.py": wrong.replace('ID = ""', 'ID = "bia"').replace('"b": False', '"b": True'),
    }.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    return course


def test_it_builds_with_the_courses_own_wording(course):
    built = run_grader("build", "lines", cwd=course.root)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(course.results("lines") / "handout.zip") as handout:
        assert 'Tick one of `"a"`, `"b"`.' in handout.read("lines.py").decode()


def test_it_grades_with_the_courses_own_page(course):
    graded = run_grader("grade", "lines", "class", cwd=course.root)
    assert graded.returncode == 0, graded.stderr
    with (course.results("lines") / "grades.csv").open(encoding="utf-8-sig") as file:
        ana, bia = ([*row.values()][5:-1] for row in csv.DictReader(file))
    assert ana == ["3", "1", "1", "1", "1", "2", "1", "1"]
    assert bia == ["0", "1", "1", "1", "0", "1", "1", "1"]
    page = (course.results("lines") / "feedback/bia.html").read_text("utf-8")
    for text in ("Come on Thursday, bia", "belongs on the diagonal", "Divide by five", "[ridge 0"):
        assert text in page
