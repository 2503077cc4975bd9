"""version1.sql is a released format: never write it again from newer code."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from records import result

from grader.gradebook import Gradebook, grades_csv, migrations


def query(path, text):
    with closing(sqlite3.connect(path)) as sql, sql:
        return sql.execute(text).fetchall()


@pytest.fixture
def path(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "old.sqlite")) as sql:
        sql.executescript(Path(__file__).with_name("version1.sql").read_text("utf-8"))
    return path


def test_a_format_1_gradebook_still_gives_the_same_grades(path):
    with Gradebook(path) as book:
        grades = book.grades("lines")
        assert grades_csv(book.outline("lines"), grades).splitlines()[1:] == [
            "ana,Ana Sample,graded,2.25,5,1,1.5",
            "bia,,needs-review,2,5,2,",
            "caio,,unreadable,,5,,",
            "davi,,missing,,5,,",
        ]
        assert grades[0].marks["slope"].comments == ("Rise over run.",)
        assert grades[0].marks["why"].comments == ("Almost.", "Names the gradient.")
        assert grades[1].marks["why"].stale
        assert [len(cell.source) for cell in book.transcript("lines", "ana")] == [3, 4100]
        assert len(book.history("lines", "ana")) == 2
        assert book.recall("lines", "notes") == ["A note."]
        book.save("lines", "davi", "f", result())
        assert book.grades("lines")[3].total == 2


def test_it_ends_with_the_tables_of_a_new_one(path, tmp_path):
    tables = "SELECT t.name, c.* FROM sqlite_master t, pragma_table_info(t.name) c ORDER BY 1, 2"
    for opened in (path, tmp_path / "new.sqlite"):
        Gradebook(opened).close()
    assert query(path, tables) == query(tmp_path / "new.sqlite", tables)
    assert query(path, "PRAGMA user_version") == [(2,)]


@pytest.mark.parametrize(
    ("chosen", "points"),
    [([1], 1.5), ([2], 2.5), ([3], 0), ([2, 3], 2.5), ([1, 2], 1), ([1, 3], 1.5)],
)
def test_rubric_marks_keep_the_values_that_format_1_gave_them(path, chosen, points):
    changes = [
        {"type": "rubric", "task": "why", "number": 2, "text": "A slip.", "points": -0.5},
        {"type": "rubric", "task": "why", "number": 3, "text": "No points."},
        {"type": "judgement", "task": "why", "student": "davi", "rubric": chosen, "max": 3},
    ]
    row = f"('lines', '', '{json.dumps(changes)}')"
    query(path, f"INSERT INTO steps (assignment, summary, changes) VALUES {row}")
    with Gradebook(path) as book:
        assert book.grades("lines")[3].marks["why"].points == points


def test_a_migration_that_is_cut_short_leaves_format_1_whole(path, monkeypatch):
    def interrupt(sql):
        raise KeyboardInterrupt

    before = query(path, "SELECT * FROM steps")
    monkeypatch.setattr(migrations, "_keep_rubric_sums", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Gradebook(path)
    assert query(path, "SELECT * FROM steps") == before
    assert query(path, "PRAGMA user_version") == [(1,)]
