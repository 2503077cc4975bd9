from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from lms_servers import DAY, NOON, TOKEN, CanvasSite, MoodleSite, User
from records import OUTLINE, result, slope
from support import make_course

from grader.classroom import deadlines
from grader.cli import main
from grader.gradebook import Gradebook
from grader.lms import web
from grader.model import Lateness, Result, Status, Student, msg

SPEC = '''
    """Lines"""
    from grader import case, task

    @task(points=2, examples=[case(x=1.0, y=2.0)])
    def slope(x, y):
        """Return the slope of the line from the origin to (x, y)."""
'''


class Classroom:
    """A course whose gradebook is filled by hand, and its commands, run in this process."""

    def __init__(self, root, capsys):
        self.course = make_course(root, "lines", spec=SPEC, solution="slope = lambda x, y: y / x")
        self.folder = self.course.results("lines")
        self._capsys = capsys

    def record(self, kind, outcomes, *, lateness=None, **students):
        """By key: points out of 5, or a status. `students` gives other fields, also by key."""
        with Gradebook(self.course.gradebook) as book:
            book.describe(OUTLINE, source_kind=kind)
            for key, outcome in outcomes.items():
                fields = {name: values[key] for name, values in students.items() if key in values}
                book.enrol("lines", [(Student(key=key, **fields), lateness or Lateness())])
                if outcome == "needs-review":
                    book.save("lines", key, "f", result(text="Because."))
                elif not isinstance(outcome, str):
                    book.save("lines", key, "f", result(slope(points=outcome)))
                elif outcome != "missing":
                    failed = Result(status=Status(outcome), reason=msg("The reason."))
                    book.save("lines", key, "f", failed)

    def run(self, command, *args):
        code = main([command, "lines", *map(str, args), "--course", str(self.course.root)])
        captured = self._capsys.readouterr()
        assert TOKEN not in captured.out + captured.err
        return code, captured.out + captured.err

    def page(self, key):
        return (self.folder / "feedback" / f"{key}.html").read_bytes()


@pytest.fixture
def room(tmp_path, capsys):
    return Classroom(tmp_path, capsys)


@pytest.fixture(autouse=True)
def tokens(monkeypatch):
    monkeypatch.setenv("MOODLE_TOKEN", TOKEN)
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits between retries, recorded and not waited."""
    taken = []
    monkeypatch.setattr(web, "sleep", taken.append)
    return taken


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """A day after the stand-ins' hand-ins, until a test moves `clock.time`."""
    clock = SimpleNamespace(time=NOON + DAY)
    monkeypatch.setattr(deadlines, "now", lambda: datetime.fromtimestamp(clock.time, UTC))
    return clock


def _users():
    """Namesakes, each of whose participant id is another's user id."""
    return [
        User(1, "João Araújo", participant=2, number="2027001"),
        User(2, "João Araújo", participant=3, number="2027002"),
        User(3, "Bia D'Ávila", participant=1, number="2027003"),
    ]


@pytest.fixture
def moodle():
    with MoodleSite(_users()) as site:
        yield site


@pytest.fixture
def canvas():
    with CanvasSite(_users()) as site:
        yield site


@pytest.fixture(params=["moodle", "canvas"])
def site(request):
    return request.getfixturevalue(request.param)
