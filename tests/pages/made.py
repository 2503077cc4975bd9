"""Results made by hand, and a reader for the pages made from them."""

from html.parser import HTMLParser

import numpy as np

from grader.gradebook import settle
from grader.i18n import Language
from grader.model import (
    GroupResult,
    Lateness,
    Outline,
    Result,
    Shown,
    Status,
    Student,
    TaskOutline,
    TaskResult,
    Verdict,
)
from grader.pages.feedback import Pages
from grader.values import wire

PROJECT = TaskOutline(
    name="project", kind="function", points=2, statement=r"Return $\hat y = X\hat w$."
)
WHY = TaskOutline(name="why", kind="written", points=1, statement="Explain.")
HEIGHT = TaskOutline(name="height", kind="variable", points=1, statement="How tall?")
STUDENT = Student(key="sample", name="Sample Student")


def outline(*tasks):
    return Outline(id="sample", title="Projections", tasks=tasks or (PROJECT,))


USUAL = Pages(outline(), Language())  # Compiled once for most tests.


def shown(verdict=Verdict.WRONG, **fields):
    values = ("arguments", "expected", "got", "wrong")
    return Shown(
        verdict=verdict, **{k: wire.encode(v) if k in values else v for k, v in fields.items()}
    )


def off_line():
    """A point of the right line that is not the nearest to y."""
    return shown(
        arguments={"b": np.array([2.0, 1.0]), "y": np.array([1.0, 3.2])},
        expected=np.array([2.08, 1.04]),
        got=np.array([3.0, 1.5]),
        wrong=np.array([True, True]),
    )


def group(name="tall", verdict=Verdict.WRONG, **fields):
    points = float(verdict is Verdict.PASSED)
    return GroupResult(
        name=name, description=f"The {name} ones.", points=points, max=1, verdict=verdict, **fields
    )


def outcome(task=PROJECT, verdict=Verdict.WRONG, **fields):
    fields.setdefault("points", task.points if verdict is Verdict.PASSED else 0)
    return TaskResult(name=task.name, max=task.points, verdict=verdict, **fields)


def graded(*tasks, of=None, marks=None, lateness=None, student=STUDENT, **fields):
    result = Result(**{"status": Status.GRADED, "tasks": tasks, **fields})
    return settle(of or outline(), student, result, marks or {}, lateness or Lateness())


def render(grade, transcript=(), *, of=None, lang=None, templates=None):
    usual = (of, lang, templates) == (None, None, None)
    pages = USUAL if usual else Pages(of or outline(), Language.load(lang), templates)
    return pages.render(grade, transcript)


class Read(HTMLParser):
    """A page's tags with their attributes, and its visible text."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.pieces = [], []
        self.feed(html)
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.cdata_elem != "style":
            self.pieces.append(data)

    def count(self, tag, kind=None):
        return sum(t == tag and kind in (None, a.get("class")) for t, a in self.tags)
