"""What a spec may add to the feedback: a picture, and the exceptions that round-off decides."""

import numpy as np
import pytest
from pages.made import Read, graded, outcome, render, shown
from support import REPOSITORY, make_course

from grader import Drawing, Shape, msg
from grader.explain.picture import WIDTH, framed
from grader.grading import grade
from grader.grading.pictures import picture_of
from grader.model import AssignmentError, Case, Expected, Program, Trial
from grader.spec import load_spec
from grader.suite import ensure

SPEC = '''
    from grader import Drawing, Shape, case, msg, task
    {errors}

    def on_a_line(got, want):
        return Drawing(msg("Yours is ✕."), [Shape("cross", [(got, {height})], "yours")])

    @task(points=1, examples=[case(x=4.0)], picture=on_a_line)
    def invert(x):
        """1 / x, or 0 for 0."""
'''
HIDDEN = """
    import numpy as np
    from grader import case, hidden, mistake

    @hidden("invert")
    def zero(rng):
        yield case(x=0.0)

    @mistake("invert", hint="Zero has no inverse.")
    def trusting(x):
        return np.linalg.inv([[x]]).item()
"""


def suite(root, runner, errors="", height="0"):
    spec = SPEC.format(errors=errors, height=height)
    solution = "def invert(x): return 1 / x if x else 0"
    course = make_course(root, "lab", spec=spec, solution=solution, hidden=HIDDEN)
    return ensure(course, "lab", runner).suite


@pytest.mark.parametrize(
    ("errors", "told"), [("", ("LinAlgError", "trusting")), ("ROUND_OFF_ERRORS = []", ("", ""))]
)
def test_a_round_off_error_is_named_and_matches_a_mistake(tmp_path, runner, errors, told):
    source = "import numpy as np\ndef invert(x): return np.linalg.solve([[x]], [1]).item()"
    [group] = (
        grade(suite(tmp_path, runner, errors), Program.module(source), runner)[0].tasks[0].groups
    )
    assert (group.exception, group.mistake) == told


def test_a_wrong_answer_to_a_public_case_is_drawn(tmp_path, runner):
    result, _ = grade(suite(tmp_path, runner), Program.module("def invert(x): return x"), runner)
    assert result.tasks[0].examples[0].drawing.shapes[0].points == [[4.0, 0.0]]


def test_the_build_refuses_a_picture_that_fails(tmp_path, runner):
    with pytest.raises(AssignmentError, match="picture"):
        suite(tmp_path, runner, height='"high"')


def test_a_drawing_is_on_the_page_and_its_text_stays_text():
    drawing = Drawing(msg("A <b>line."), [Shape("label", [[0, 0]], text="<script>")])
    page = render(graded(outcome(examples=(shown(expected=1.0, got=2.0, drawing=drawing),))))
    assert Read(page).count("svg", "picture") == 1 and "<script>" not in page


@pytest.mark.parametrize("shape", [(2,), (3,), (3, 1), (3, 2)])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_the_courses_projection_fits_its_frame_and_shows_a_right_angle(shape, scale):
    source = (REPOSITORY / "assignments/projections/spec.py").read_text(encoding="utf-8")
    tasks = {task.name: task for task in load_spec("projections", source, "spec.py").tasks}
    rng = np.random.default_rng(0)
    X, y, got = (rng.normal(size=size) * scale for size in (shape, shape[0], shape[0]))
    columns = X.reshape(len(y), -1)
    name, space = ("project", "X") if X.ndim == 2 else ("project_onto_line", "b")
    trial = Trial(Case("", {space: X, "y": y}), Expected(columns @ np.linalg.lstsq(columns, y)[0]))
    drawn = framed(picture_of(tasks[name], trial, got))
    region, to_y, to_foot = (np.array(one.points) for one in drawn.shapes[:3])
    assert len(region) == (4 if shape == (3, 2) else 2)
    points = np.vstack([one.points for one in drawn.shapes])
    assert (points > 0).all() and (points < [WIDTH, drawn.height]).all()
    along, up = to_foot[1] - to_foot[0], to_y[1] - to_foot[1]
    assert abs(along @ up) < 0.02 * np.linalg.norm(along) * np.linalg.norm(up)
    assert picture_of(tasks[name], trial, got * np.nan) is None
