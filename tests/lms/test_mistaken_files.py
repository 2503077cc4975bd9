"""Late, repeated and mistaken downloads put no wrong grade into an export."""

from datetime import UTC, datetime

import pytest
from lms_files import PORTUGUESE, moodle_imports, participant, save
from records import OUTLINE, result

from grader.gradebook import Gradebook
from grader.model import GraderError, Lateness, TaskResult, Verdict


def export(room, rows, *flags, header=PORTUGUESE):
    path = save(room.course.root / "notas.csv", [header, *rows])
    code, said = room.run("export", "--to", "moodle", "--roster", path, *flags)
    assert code == 0, said
    return moodle_imports(room.folder / "moodle" / "worksheet.csv"), said


def test_work_handed_in_since_the_download_gets_neither_a_zero_nor_the_old_grade(room):
    room.course.settings.write_text('timezone = "America/Sao_Paulo"')
    graded = Lateness(submitted_at=datetime(2027, 3, 16, 0, 51, tzinfo=UTC))
    room.record("moodle", {"11": 2, "12": 2, "13": "missing", "14": "missing"}, lateness=graded)
    times = {
        11: "15 mar. 2027, 21:51",
        12: "15 mar. 2027, 23:00",
        13: "16 mar. 2027, 08:00",
        14: "-",
    }
    rows = [[*participant(id), time] for id, time in times.items()]
    header = [*PORTUGUESE, "Última modificação (envio)"]
    grades, said = export(room, rows, "--zero", "missing", header=header)
    assert grades == {"11": 4, "14": 0} and said.count("newer work") == 2


def test_a_late_file_graded_alone_leaves_the_others_on_their_moodle_ids(room):
    room.record("moodle", {"11": 2}, name={"11": "Participante"})
    room.record("plain", {"202712": 1})
    assert export(room, [participant(11, "Ana"), participant(12, "Bia")])[0] == {"11": 4, "12": 2}


def test_rows_of_two_lmss_are_never_mixed(room):
    room.record("moodle", {"11": 2})
    with pytest.raises(GraderError, match="grader drop lines --all"):
        room.record("canvas", {"12": 1})
    assert room.run("drop", "--all")[0] == 0
    room.record("canvas", {"12": 1})
    with Gradebook(room.course.gradebook) as book:
        assert (book.description("lines").source_kind, [*book.students("lines")]) == (
            "canvas",
            ["12"],
        )


def test_another_assignments_files_are_left_out_and_pointed_out(room):
    room.record("moodle", {"11": 0, "12": 0})
    absent = TaskResult(name="slope", verdict=Verdict.MISSING, points=0, max=2)
    with Gradebook(room.course.gradebook) as book:
        book.save(OUTLINE.id, "12", "other", result(absent))
    assert "12: unreadable" in export(room, [participant(11), participant(12)])[1]
    assert "None of the tasks is in the file" in (room.folder / "report.html").read_text("utf-8")


def test_a_dropped_row_is_not_exported_and_a_roster_brings_it_back_as_missing(room):
    room.record("moodle", {"11": 2, "12": 1})
    rows = [participant(11), participant(12)]
    export(room, rows)
    for mistaken in ([], ["12", "99"], ["12", "--all"]):
        assert room.run("drop", *mistaken)[0] == 2
    assert room.page("12") and room.run("drop", "12")[0] == 0
    assert [page.name for page in room.folder.glob("feedback/*")] == ["11.html"]
    room.record("moodle", {"12": "missing"})
    grades, said = export(room, rows)
    assert grades == {"11": 4} and "12: missing" in said


def test_late_work_graded_with_no_time_is_pointed_out(room):
    room.course.settings.write_text('timezone = "UTC"\n[assignments.lines]\ndue = "2027-03-15"')
    room.record("moodle", {"11": 2, "12": 2})
    rows = [[*participant(id), f"{id + 4} mar. 2027, 21:51"] for id in (11, 12)]
    _, said = export(room, rows, header=[*PORTUGUESE, "Última modificação (envio)"])
    assert "no time or penalty: 12." in said
