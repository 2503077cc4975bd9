"""A small assignment and results for it, made without running any code."""

from grader.model import (
    Excerpt,
    GroupResult,
    Outline,
    Place,
    Result,
    Status,
    Student,
    TaskOutline,
    TaskResult,
    Verdict,
)

OUTLINE = Outline(
    id="lines",
    title="Lines",
    tasks=(
        TaskOutline(name="slope", kind="function", points=2, statement="Return the slope."),
        TaskOutline(name="why", kind="written", points=3, statement="Why is $X^T r = 0$?"),
    ),
)
ANA = Student(key="ana", name="Ana Sample")


def slope(verdict=Verdict.PASSED, code="def slope(x, y): ...", group=None, **fields):
    points = 2 if verdict is Verdict.PASSED else 0
    steep = GroupResult(
        name="steep",
        description="Steep lines.",
        points=points,
        max=2,
        verdict=verdict,
        **group or {},
    )
    fields = {"points": points, "max": 2, "groups": (steep,), **fields}
    excerpt = Excerpt(place=Place(), source=code)
    return TaskResult(name="slope", verdict=verdict, code=excerpt, **fields)


def result(task=None, text=""):
    verdict = Verdict.UNMARKED if text else Verdict.BLANK
    why = TaskResult(name="why", points=0, max=3, verdict=verdict, text=text)
    return Result(status=Status.GRADED, filename="lines.ipynb", tasks=(task or slope(), why))
