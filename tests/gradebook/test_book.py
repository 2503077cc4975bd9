import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime

import pytest
from records import ANA, OUTLINE, result, slope

from grader.gradebook import Gradebook, Judgement, basis_of, database
from grader.model import GraderError, Lateness, Output, RanCell, Status, Student, Verdict
from grader.model.submission import Picture

PLOT = Output(kind="png", image=random.Random(0).randbytes(200_000))
TRANSCRIPT = (
    RanCell(kind="markdown", source="Olá"),
    RanCell(kind="code", source="", outputs=(PLOT,)),
)

# Saves a bounded number of results, and names each once it is saved.
WRITER = """
import os, sys
from pathlib import Path
from grader.gradebook import Gradebook
from grader.model import GraderError, RanCell, Result, Status
path, prefix, count, room = sys.argv[1:]
if int(room):
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(room), int(room)))
try:
    with Gradebook(Path(path)) as book:
        for n in range(int(count)):
            cell = RanCell(kind="code", source=os.urandom(10_000).hex())
            book.save("lines", f"{prefix}{n}", "f", Result(status=Status.GRADED), (cell,))
            print(f"{prefix}{n}", flush=True)
except GraderError as error:
    sys.exit(str(error))
"""


def writer(path, prefix="s", count=300, room=0):
    command = [sys.executable, "-c", WRITER, str(path), prefix, str(count), str(room)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def whole_keys(path):
    with Gradebook(path) as book:
        keys = set(book.latest("lines"))
        assert keys == set(book.students("lines"))
        assert all(len(book.transcript("lines", key)[0].source) == 20_000 for key in keys)
    return keys


def execute(path, script):
    with closing(sqlite3.connect(path)) as sql:
        sql.executescript(script)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "results" / "gradebook.sqlite"


@pytest.fixture
def book(path):
    with Gradebook(path) as book:
        book.describe(OUTLINE, lang="pt-BR", source_kind="moodle")
        yield book


def test_what_is_saved_is_there_on_the_next_opening(book, path):
    late = Lateness(submitted_at=datetime.fromisoformat("2026-03-02T00:10-03:00"), penalty=0.5)
    book.enrol("lines", [(ANA, late), (Student(key="bia"), None)])
    book.save("lines", "ana", "f", result(), TRANSCRIPT)
    book.remember("other", "pushed", {"ana": 1.5})
    with Gradebook(path) as again:
        ana, bia = again.grades("lines")
        assert (ana.student, ana.result, ana.raw, ana.total) == (ANA, result(), 2, 1)
        assert ana.lateness.submitted_at.isoformat() == "2026-03-02T00:10:00-03:00"
        assert (bia.status, bia.total) == (Status.MISSING, None)
        assert again.transcript("lines", "ana") == TRANSCRIPT
        assert again.description("lines").lang == "pt-BR"
        assert again.recall("other", "pushed") == {"ana": 1.5}
        assert again.recall("lines", "pushed") is None


def test_enrolling_with_less_detail_forgets_nothing(book):
    book.enrol("lines", [(ANA, Lateness(penalty=0.5))])
    book.enrol("lines", [(Student(key="ana"), None)])
    assert book.students("lines") == {"ana": (ANA, Lateness(penalty=0.5))}
    book.enrol("lines", [(ANA, Lateness())])
    assert book.students("lines") == {"ana": (ANA, Lateness())}


def test_a_regrade_keeps_earlier_results_and_marks(book):
    before, after = result(slope(Verdict.WRONG), "So."), result(text="So.")
    book.save("lines", "ana", "f", before)
    basis = basis_of(book.latest("lines")["ana"], "why")
    book.record("lines", "", [Judgement(task="why", student="ana", points=3, max=3, basis=basis)])
    book.save("lines", "ana", "f", after)
    book.save("lines", "ana", "f", after)
    assert [stored.result for stored in book.history("lines", "ana")] == [after, before]
    assert [(grade.status, grade.total) for grade in book.grades("lines")] == [(Status.GRADED, 5)]


def test_a_plot_is_stored_once_for_a_team_and_across_regrades(book, path):
    for n in range(10):
        timing = RanCell(kind="code", source="%time", outputs=(Output(kind="text", text=str(n)),))
        book.save("lines", f"s{n % 3}", "f", result(), (*TRANSCRIPT, timing))
    book.close()
    assert path.stat().st_size < 2 * len(PLOT.image)


def test_a_plot_is_stored_once_though_its_own_cell_prints_the_time(book, path):
    for n in range(10):
        cell = RanCell(kind="code", source="", outputs=(Output(kind="stdout", text=str(n)), PLOT))
        book.save("lines", "ana", "f", result(), (cell,))
    assert book.transcript("lines", "ana") == (cell,)
    book.close()
    assert path.stat().st_size < 2 * len(PLOT.image)


def test_a_teammate_found_by_a_later_roster_is_pending_and_not_missing(book):
    book.save("lines", "team", "f", result())
    book.rekey("lines", {"team": [ANA, Student(key="bia")]})
    assert [grade.status for grade in book.grades("lines")] == ["graded", "pending"]


def test_a_pending_student_takes_over_the_lateness_of_their_old_key(book):
    book.enrol("lines", [(Student(key="file"), Lateness(penalty=0.5)), (ANA, None)])
    book.save("lines", "file", "f", result())
    book.set_pending("lines", {"ana": True})
    book.rekey("lines", {"file": [ANA]})
    assert book.students("lines") == {"ana": (ANA, Lateness(penalty=0.5))}


def test_an_assignment_that_was_never_graded_is_named(book):
    with pytest.raises(GraderError, match=r"'line'.*holds: lines.*grader grade"):
        book.grades("line")


def newer(path):
    execute(path, "PRAGMA user_version = 99")


def foreign(path):
    path.unlink()
    execute(path, "CREATE TABLE grade (score); PRAGMA user_version = 1")


def not_a_database(path):
    path.write_text("student,total\n" * 100)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:9000])


def overwritten(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xff" * 20_000 + content[24_096:])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "newer Gabarito"),
        (foreign, "another program"),
        (not_a_database, "not a gradebook"),
        (cut_short, "damaged"),
        (overwritten, "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_and_untouched(book, path, spoil, cause):
    book.save("lines", "ana", "f", result(), TRANSCRIPT)
    book.close()
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(GraderError, match=f"gradebook.sqlite.*{cause}.*left as it is"):
        Gradebook(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_changed_bytes_are_noticed_and_not_read_as_a_result(book, path):
    book.save("lines", "ana", "f", result(), TRANSCRIPT)
    execute(path, "UPDATE results SET result = CAST(substr(result, 1, 60) AS BLOB)")
    execute(path, "UPDATE blobs SET content = x'90'")
    with pytest.raises(GraderError, match="damaged"):
        book.grades("lines")
    with pytest.raises(GraderError, match="damaged"):
        book.transcript("lines", "ana")


def test_a_kill_loses_nothing_that_was_saved(path):
    for round_, wait in enumerate([1, 17, 60]):
        with writer(path, f"r{round_}-") as process:
            saved = {process.stdout.readline().strip() for _ in range(wait)}
            process.kill()
        assert saved <= whole_keys(path)


def test_runs_that_start_together_all_get_through(path):
    processes = [writer(path, prefix, 40) for prefix in "abc"]
    assert [process.communicate()[1] for process in processes] == ["", "", ""]
    assert len(whole_keys(path)) == 120


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_write_that_the_system_refuses_is_explained_and_loses_nothing(path):
    saved, message = writer(path, room=600_000).communicate()
    assert "is full" in message and "Traceback" not in message
    assert set(saved.split()) == whole_keys(path) != set()


def test_a_full_disk_saves_no_part_of_the_submission(book):
    with book._transaction() as sql:
        sql.execute("PRAGMA max_page_count = 20")
    with pytest.raises(GraderError, match="disk is full"):
        book.save("lines", "ana", "f", result(), TRANSCRIPT)
    assert book.grades("lines") == []
    book.save("lines", "ana", "f", result())
    assert len(book.grades("lines")) == 1


def test_a_lock_held_elsewhere_is_explained(book, path, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.05)
    with book.together(write=True), Gradebook(path) as other:
        assert other.grades("lines") == []
        with pytest.raises(GraderError, match="locked by another program"):
            other.save("lines", "ana", "f", result())


def test_a_step_keeps_its_marker_and_can_be_undone_and_redone(book):
    for points, marker in enumerate(["ana", "bia"]):
        mark = Judgement(task="why", student="ana", points=points, max=3)
        step = book.record("lines", "", [mark], marker)
    book.set_undone(step, True)
    assert [step.marker for step in book.steps("lines")] == ["ana"]
    book.set_undone(step, False)
    assert book.steps("lines")[1] == step


def test_pictures_and_files_come_back_and_are_stored_once(book, path):
    picture = Picture("attachment:a.png", "image/png", PLOT.image)
    for n in range(5):
        cell = RanCell(kind="markdown", source=f"Answer {n}", pictures=(picture,))
        book.save("lines", "ana", f"f{n}", result(), (cell,))
        book.keep_files(f"f{n}", {"b.pdf": PLOT.image, "a.py": b"x = 1"})
    assert book.transcript("lines", "ana") == (cell,)
    assert list(book.files("f4").items()) == [("a.py", 5), ("b.pdf", len(PLOT.image))]
    assert (book.file("f4", "a.py"), book.files("other")) == (b"x = 1", {})
    book.close()
    assert path.stat().st_size < 3 * len(PLOT.image)
