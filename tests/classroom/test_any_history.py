"""Whatever an instructor does, in any order, an exported grade is what a clean run gives."""

import itertools
import multiprocessing
import os
import random
import signal

import pytest
from exporting import exported
from lab import hand_in, make_lab, module

from grader.classroom import run
from grader.classroom.run import Request, grade_class
from grader.gradebook import Gradebook, Judgement, basis_of
from grader.model import Status

HISTORIES = int(os.environ.get("GABARITO_HISTORIES", 2))
STEPS = 24
STUDENTS = ("ana", "bia", "caio", "davi")
ANSWERS = {
    "right": module(),
    "squared": module(length="def length(v): return v @ v"),
    "fixed": module(mass="mass = 4.0", length="def length(v): return np.linalg.norm(v)"),
    "other": "def unrelated(): return 1\n",
}
# Each is a file, and two texts that take turns in it. All but the last change some grade.
EDITS = {
    "data": ("assignments/lab/data/table.csv", "1.5", "7.5"),
    "forbid": (
        "assignments/lab/spec.py",
        "4.0]))])\ndef len",
        '4.0]))], forbid=["norm"])\ndef len',
    ),
    "prose": ("assignments/lab/spec.py", "The norm.", "The length."),
}


def edit(course, name):
    path, one, other = course.root / EDITS[name][0], *EDITS[name][1:]
    text = path.read_text()
    assert one in text or other in text
    path.write_text(text.replace(other, one) if other in text else text.replace(one, other))


@pytest.fixture(scope="module")
def clean(tmp_path_factory, runner):
    """Each answer's points by task, from a first and only run, under each set of edits."""
    found = {}
    for edits in map(frozenset, ([], ["data"], ["forbid"], ["data", "forbid"])):
        course = make_lab(tmp_path_factory.mktemp("clean"))
        for name in edits:
            edit(course, name)
        hand_in(course.root / "class", {f"{name}.py": text for name, text in ANSWERS.items()})
        grades = grade_class(Request(course, "lab", course.root / "class"), runner).grades
        found[edits] = {grade.student.key: grade.points for grade in grades}
    assert len({repr(points) for points in found.values()}) == 4
    return found


class Term:
    """A course, and a plain account of what was done in it."""

    def __init__(self, root, runner, clean, chance):
        self.course, self.runner, self.clean, self.chance = make_lab(root), runner, clean, chance
        hand_in(root, {"roster.csv": "\n".join(["student", *STUDENTS])})
        self.edits = set()
        self.files = {}
        # What `grade` was last given. A kill may come before it has read a resubmission.
        self.given = {key: {None} for key in STUDENTS}
        self.marks = {}
        self.compared = 0
        self.hand_in()
        self.grade()

    def hand_in(self):
        key = self.chance.choice(STUDENTS)
        self.files[key] = self.chance.choice(list(ANSWERS))
        hand_in(self.course.root / "class", {f"{key}.py": ANSWERS[self.files[key]]})
        return key

    def request(self, source="class"):
        root = self.course.root
        return Request(self.course, "lab", root / source, root / "roster.csv", jobs=2)

    def grade(self):
        grade_class(self.request(), self.runner)
        self.given |= {key: {answer} for key, answer in self.files.items()}

    def late_file(self):
        key = self.hand_in()
        grade_class(self.request(f"class/{key}.py"), self.runner)
        self.given[key] = {self.files[key]}

    def kill(self):
        """A real SIGKILL: as the build starts, or at some later use of the gradebook."""
        self.hand_in()
        last, uses = self.chance.choice([0, self.chance.randrange(1, 16)]), itertools.count()
        enrolled = multiprocessing.get_context("fork").Value("b", False, lock=False)

        def perhaps_die():
            if next(uses) == last:
                os.kill(os.getpid(), signal.SIGKILL)

        def doomed():
            ensure = run.ensure

            def build(*arguments, **options):
                perhaps_die()
                Gradebook.save = mortal(Gradebook.save)
                Gradebook.remember = mortal(Gradebook.remember)
                return ensure(*arguments, **options)

            def mortal(method):
                return lambda *arguments: perhaps_die() or method(*arguments)

            run.ensure = build
            grade_class(self.request(), self.runner, lambda *_: setattr(enrolled, "value", True))

        process = multiprocessing.get_context("fork").Process(target=doomed)
        process.start()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL)
        for key, answer in self.files.items():
            self.given[key] = {answer} | (set() if enrolled.value else self.given[key] - {None})

    def edit(self):
        name = self.chance.choice(list(EDITS))
        edit(self.course, name)
        self.edits ^= {name} - {"prose"}

    def lose_seed(self):
        (self.course.secret("lab") / "seed.txt").unlink(missing_ok=True)

    def mark(self):
        with Gradebook(self.course.gradebook) as book:
            graded = [g.student.key for g in book.grades("lab") if g.status is Status.GRADED]
            if graded:
                key, points = self.chance.choice(graded), self.chance.choice([0.25, 0.75])
                basis = basis_of(book.latest("lab")[key], "invert")
                mark = Judgement(task="invert", student=key, points=points, max=4, basis=basis)
                book.record("lab", "", [mark])
                self.marks[key] = points

    def right_totals(self, key):
        totals = set()
        for answer in self.given[key]:
            points = self.clean[frozenset(self.edits)].get(answer, {"invert": 0})
            if key in self.marks:
                totals.add(sum(filter(None, {**points, "invert": self.marks[key]}.values())))
            elif None not in points.values():
                totals.add(sum(points.values()))
        return totals

    def export(self):
        scores = exported(self.course, STUDENTS) or {}
        for key, score in scores.items():
            assert score in self.right_totals(key), key
        self.compared += len(scores)
        with Gradebook(self.course.gradebook) as book:
            kept = {key: j.points for (key, _), j in book.marking("lab").judgements.items()}
        assert kept == self.marks
        return scores


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_no_exported_grade_is_wrong_and_no_mark_is_lost(tmp_path, runner, clean, seed):
    term = Term(tmp_path, runner, clean, random.Random(seed))
    acts = [term.grade, term.late_file, term.kill, term.edit, term.mark, term.lose_seed]
    for act in term.chance.choices(acts, [3, 3, 4, 2, 3, 1], k=STEPS):
        print(act.__name__)
        act()
        term.export()
    term.grade()
    # Only a file with none of the tasks still waits.
    waiting = set(STUDENTS) - term.export().keys()
    assert all(term.files[key] == "other" for key in waiting)
    assert term.compared > STEPS / 2
