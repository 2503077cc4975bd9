"""A small assignment, and ways to grade a class of it, for the tests of whole runs."""

import csv

from support import make_course, run_grader

MARKER = "918273645"

SPEC = '''
    """Lab"""
    import numpy as np
    from grader import Limits, case, task, variable

    LIMITS = Limits(
        call_cpu=0.5, statement_cpu=2, wall_factor=2, memory=400 << 20, scratch=16 << 20,
        processes=8, submission=1 << 20,
    )

    @task(points=4, examples=[case("diagonal", A=np.diag([2.0, 4.0]))], forbid=["pinv"])
    def invert(A):
        """The inverse."""

    @task(points=2, examples=[case(A=np.eye(2), b=np.array([1.0, 2.0]))], uses=["invert"])
    def solve(A, b):
        """The x with Ax = b."""

    @task(points=1, examples=[case(v=np.array([3.0, 4.0]))])
    def length(v):
        """The norm."""

    mass = variable(points=1, statement="The sum of `table.csv`.")
'''
SETUP = "import numpy as np"
INVERT = "def invert(A):\n    return np.linalg.inv(A)"
SOLVE = "def solve(A, b):\n    return invert(A) @ b"
LENGTH = "def length(v):\n    return np.sqrt(v @ v)"
MASS = "mass = np.loadtxt('table.csv').sum()"
RIGHT = {"setup": SETUP, "invert": INVERT, "solve": SOLVE, "length": LENGTH, "mass": MASS}
HIDDEN = f'''
    import numpy as np
    from grader import case, hidden, mistake

    @hidden("invert")
    def square(rng):
        """Square matrices."""
        yield case(A=np.array([[{MARKER}.0, 1.0], [0.0, {MARKER}.0]]))
        for n in (2, 3, 6):
            yield case(A=rng.normal(size=(n, n)) + 9 * np.eye(n))

    @hidden("solve")
    def systems(rng):
        """Square systems."""
        for n in (2, 5):
            yield case(A=rng.normal(size=(n, n)) + 9 * np.eye(n), b=rng.normal(size=n))

    @hidden("length")
    def vectors(rng):
        """Vectors of any length."""
        yield case(v=np.array([{MARKER}.0, 0.0]))
        for n in (2, 3, 40):
            yield case(v=rng.normal(size=n))

    @mistake("length", hint="Take the square root.")
    def squared(v):
        return v @ v
'''


def make_lab(root):
    solution = "\n".join([f"# {MARKER}", *RIGHT.values()])
    course = make_course(root, "lab", spec=SPEC, solution=solution, hidden=HIDDEN)
    (course.public("lab") / "data").mkdir()
    (course.public("lab") / "data/table.csv").write_text("1.5\n2.5\n")
    return course


def cells(**changes):
    """The right answer's cells, some replaced. A new name adds a cell at the end."""
    return [cell for cell in {**RIGHT, **changes}.values() if cell]


def module(**changes):
    return "\n\n".join(cells(**changes)) + "\n"


def hand_in(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def rows(course, id="lab"):
    with (course.results(id) / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def grade_lab(course, source, *options, **more):
    return run_grader("grade", "lab", source, *options, cwd=course.root, **more)
