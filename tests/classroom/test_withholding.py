"""Work that was not graded, or is not this assignment's, never leaves as a 0."""

import exporting
import pytest
from lab import hand_in, make_lab, module

from grader.classroom.run import Request, grade_class
from grader.gradebook import Gradebook, Judgement, basis_of
from grader.model import AssignmentError

NAMES = ("ana", "bia", "caio")


@pytest.fixture
def course(tmp_path):
    hand_in(tmp_path, {"roster.csv": "student\nana\nbia\ncaio\ndavi\n"})
    hand_in(tmp_path / "class", {f"{name}.py": module() for name in NAMES})
    return make_lab(tmp_path)


def grade(course, runner, stop_after=None):
    def progress(done, total):
        if done == stop_after:
            raise KeyboardInterrupt

    request = Request(course, "lab", course.root / "class", course.root / "roster.csv", jobs=1)
    if stop_after is None:
        return grade_class(request, runner)
    with pytest.raises(KeyboardInterrupt):
        grade_class(request, runner, progress)
    return None


def exported(course, **options):
    return exporting.exported(course, (*NAMES, "davi"), **options)


def statuses(course):
    with Gradebook(course.gradebook) as book:
        return [grade.status for grade in book.grades("lab")]


def override(course, key, points, tasks=slice(None)):
    with Gradebook(course.gradebook) as book:
        stored = book.latest("lab")[key]
        marks = [
            Judgement(
                task=t.name,
                student=key,
                points=points,
                max=t.points,
                basis=basis_of(stored, t.name),
            )
            for t in book.outline("lab").tasks[tasks]
        ]
        book.record("lab", "", marks)


def test_work_that_a_stopped_run_did_not_reach_is_pending(course, runner):
    grade(course, runner, stop_after=1)
    assert statuses(course) == ["graded", "pending", "pending", "missing"]
    assert exported(course, zero=("missing", "unreadable")) == {"ana": 8, "davi": 0}
    assert grade(course, runner).ran == 2
    assert exported(course) == {"ana": 8, "bia": 8, "caio": 8, "davi": 0}


def test_a_resubmission_hides_the_earlier_grade_until_it_is_graded(course, runner):
    grade(course, runner)
    override(course, "ana", 1)
    hand_in(course.root / "class", {"ana.py": module(length="")})
    grade(course, runner, stop_after=0)
    assert exported(course) == {"bia": 8, "caio": 8, "davi": 0}
    hand_in(course.root / "class", {"ana.py": module()})
    assert grade(course, runner).ran == 0
    assert exported(course)["ana"] == 4
    with Gradebook(course.gradebook) as book:
        assert len(book.history("lab", "ana")) == 1


def test_a_file_with_none_of_the_tasks_waits_for_a_person(course, runner):
    files = {
        "ana.py": "def other(x): return x",
        "bia.py": "def length(v): ...",
        "caio.py": "mass = 1/0",
    }
    hand_in(course.root / "class", files)
    grade(course, runner)
    assert statuses(course) == ["unreadable", "graded", "graded", "missing"]
    assert exported(course, zero=("missing", "unreadable")) == {"bia": 0, "caio": 0, "davi": 0}
    override(course, "ana", 0)
    assert exported(course)["ana"] == 0
    assert grade(course, runner).ran == 0


def test_a_resubmission_hides_the_earlier_grade_even_if_the_build_fails(course, runner):
    grade(course, runner)
    hand_in(course.root / "class", {"ana.py": module(length="")})
    solution = course.secret("lab") / "solution.py"
    whole = solution.read_text()
    solution.write_text("")
    with pytest.raises(AssignmentError):
        grade(course, runner)
    solution.write_text(whole)
    assert exported(course) == {"bia": 8, "caio": 8, "davi": 0}


def test_points_that_a_person_gave_are_never_replaced_by_a_zero(course, runner):
    hand_in(course.root / "class", {"ana.py": "", "bia.py": ""})
    grade(course, runner)
    override(course, "ana", 1, tasks=slice(1))
    assert exported(course, zero=("unreadable",)) == {"bia": 0, "caio": 8}


def test_a_mistyped_file_name_gives_its_author_no_zero(course, runner, capsys):
    hand_in(course.root / "class", {"dav1.py": module()})
    grade(course, runner)
    assert exported(course) == {"ana": 8, "bia": 8, "caio": 8}
    assert "dav1 may be theirs" in capsys.readouterr().out


def test_canvas_gets_no_zero_for_loose_files_until_groups_are_ruled_out(course, runner, capsys):
    course.settings.write_text("")
    hand_in(course.root / "class", {"ana.py": ""})
    grade(course, runner)
    assert exported(course, zero=("missing", "unreadable")) == {"bia": 8, "caio": 8}
    assert "groups = false" in capsys.readouterr().out
    course.settings.write_text("[assignments.lab]\ngroups = false\n")
    assert exported(course) == {"bia": 8, "caio": 8, "davi": 0}


POLICY = """timezone = "UTC"
[assignments.lab]
groups = false
due = "2020-03-15 12:00"
extensions = "extra.csv"
late = { percent_per_day = 25 }
"""


@pytest.mark.parametrize(
    ("edit", "scores"),
    [
        ({"extra.csv": "student,days\nana,1\n"}, {"ana": 8, "bia": 8, "caio": 8}),
        ({"course.toml": POLICY.replace("25", "50")}, {"ana": 4, "bia": 8, "caio": 8}),
        ({"course.toml": POLICY.replace("03-15", "03-14")}, {"ana": 4, "bia": 6, "caio": 8}),
        ({"course.toml": POLICY.replace("false", "true")}, dict.fromkeys(NAMES, 6) | {"bia": 8}),
    ],
)
def test_grades_from_before_an_edit_to_the_policy_do_not_leave(course, runner, edit, scores):
    roster = "student,group,submitted_at\nana,a,2020-03-16 10:00\nbia,,2020-03-15 10:00\ncaio,a,\n"
    files = {"course.toml": POLICY, "extra.csv": "student,days\n", "roster.csv": roster}
    hand_in(course.root, files)
    grade(course, runner)
    hand_in(course.root, {"extra.csv": "student,days\nbia,3\n"})  # She was on time anyway.
    assert exported(course, zero=()) == {"ana": 6, "bia": 8, "caio": 8}
    hand_in(course.root, files | edit)
    assert exported(course, zero=()) is None
    grade(course, runner)
    assert exported(course, zero=()) == scores
