"""From an LMS's download to its upload, with real grading in between."""

from lms_files import (
    PORTUGUESE,
    gradebook,
    moodle_imports,
    moodle_takes,
    participant,
    rows_of,
    save,
    zip_of,
)
from support import notebook, run_grader

RIGHT = notebook("def slope(x, y):\n    return y / x  # the first namesake")
WRONG = notebook("def slope(x, y):\n    return x / y  # the second namesake")


def grade(room, *args):
    done = run_grader("grade", "lines", *args, cwd=room.course.root)
    assert done.returncode == 0, done.stderr


def test_moodle_in_portuguese(room, tmp_path):
    names = {11: "João Araújo", 12: "João Araújo", 13: "Bia D'Ávila", 14: "Caio Conceição"}
    roster = save(tmp_path / "Notas.csv", [PORTUGUESE, *(participant(*p) for p in names.items())])
    work = {"João Araújo_12": RIGHT, "João Araújo_11": WRONG, "Bia DÁvila_13": RIGHT[:50]}
    files = {f"{who}_assignsubmission_file/lista.ipynb": text for who, text in work.items()}
    grade(room, zip_of(tmp_path / "Lista.zip", files), "--roster", roster, "--lang", "pt-BR")
    code, said = room.run("export", "--to", "moodle")
    assert code == 0 and "(13): unreadable" in said and "(14): missing" in said
    assert moodle_imports(room.folder / "moodle" / "worksheet.csv") == {"11": 0, "12": 10}
    pages = moodle_takes(room.folder / "moodle" / "feedback.zip")
    assert set(pages) == {"11", "12"} and b'lang="pt-BR"' in pages["11"]
    assert b"first namesake" in pages["12"] and b"second namesake" in pages["11"]


def test_canvas_by_file_and_then_its_pages_by_api(room, canvas, tmp_path):
    names = {"1": "Araújo, João", "2": "Araújo, João", "3": "D'Ávila, Bia", "4": "Conceição, Caio"}
    roster = save(tmp_path / "Grades.csv", gradebook(*((*each, "") for each in names.items())))
    work = {"araújojoão_2": RIGHT, "araújojoão_LATE_1": WRONG, "dávilabia_3": RIGHT[:50]}
    files = {f"{who}_990451_lista.ipynb": text for who, text in work.items()}
    grade(room, zip_of(tmp_path / "submissions.zip", files), "--roster", roster)
    code, said = room.run("export", "--to", "canvas")
    assert code == 0 and "(3): unreadable" in said and "(4): missing" in said
    rows = rows_of(room.folder / "canvas" / "gradebook.csv")[1:]
    assert {row[1]: row[3] for row in rows} == {"1": "0", "2": "20"}
    canvas.users[1].files = canvas.users[2].files = {"lista.ipynb": b"the same attachment"}
    assert room.run("push", canvas.url, "--yes")[0] == 0
    assert b"first namesake" in canvas.pages(2)[0] and b"second namesake" in canvas.pages(1)[0]


def test_pull_grade_push_with_a_late_penalty(room, site):
    room.course.settings.write_text(
        "timezone = 'UTC'\n"
        "[assignments.lines]\ndue = 2027-03-15T13:00:00Z\nlate = { percent_per_day = 20 }\n"
    )
    site.users[1].files = site.users[2].files = {"lista.ipynb": RIGHT.encode()}
    site.users[2].time += 2 * 3600
    room.run("pull", site.url)
    grade(room, room.folder / "pulled")
    code, said = room.run("push", "--yes")
    assert code == 0 and site.scores() == [10, 8, None] and "missing" in said


def test_a_moodle_team_whose_id_is_a_classmates(room, tmp_path):
    rows = [[*participant(id), team] for id, team in [(11, "Azul"), (12, "Azul"), (37, "Verde")]]
    roster = save(tmp_path / "Notas.csv", [[*PORTUGUESE, "Grupo"], *rows])
    files = {"Azul_37_assignsubmission_file/lista.ipynb": RIGHT}
    grade(room, zip_of(tmp_path / "Lista.zip", files), "--roster", roster)
    room.run("export", "--to", "moodle")
    assert moodle_imports(room.folder / "moodle" / "worksheet.csv") == {"11": 10, "12": 10}
    assert list(moodle_takes(room.folder / "moodle" / "feedback.zip")) == ["37"]


def test_a_canvas_groups_other_members_never_get_a_zero(room, tmp_path):
    names = {"101": "Lima, Ana", "102": "Lima, Bia", "103": "Reis, Caio"}
    roster = save(tmp_path / "Grades.csv", gradebook(*((*each, "") for each in names.items())))
    files = {"equipeazul_101_990451_lista.ipynb": RIGHT}
    grade(room, zip_of(tmp_path / "submissions.zip", files), "--roster", roster)
    said = room.run("export", "--to", "canvas", "--zero", "missing")[1]
    assert [row[1::2] for row in rows_of(room.folder / "canvas/gradebook.csv")[1:]] == [
        ["101", "20"]
    ]
    assert said.count("whole group's grade") == 2


def test_a_moodle_attempt_that_was_reopened_before_grading_is_pending(room, tmp_path):
    rows = [participant(11), participant(12)]
    rows[1][3] = "Reaberto -  - "
    roster = save(tmp_path / "Notas.csv", [PORTUGUESE, *rows])
    files = {"Ana_11_assignsubmission_file/lista.ipynb": RIGHT}
    grade(room, zip_of(tmp_path / "Lista.zip", files), "--roster", roster)
    assert "12: pending" in room.run("export", "--to", "moodle", "--zero", "missing")[1]
