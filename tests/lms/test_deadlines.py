"""While anyone may still hand in, grades go out and answers do not."""

import pytest
from lms_files import PORTUGUESE, moodle_imports, moodle_takes, participant, save
from lms_servers import DAY, NOON

SETTINGS = 'timezone = "UTC"\n[assignments.lines]\ndue = "2027-03-15 23:59"\n'


def export(room, *flags, status="Nenhum envio", header=PORTUGUESE):
    rows = [participant(id) for id in (11, 12, 13)]
    rows[1][3] = status
    path = save(room.course.root / "notas.csv", [header, *rows])
    code, said = room.run("export", "--to", "moodle", "--roster", path, *flags)
    assert code == 0, said
    archive = room.folder / "moodle" / "feedback.zip"
    pages = list(moodle_takes(archive)) if archive.exists() else []
    return moodle_imports(room.folder / "moodle" / "worksheet.csv"), pages, said


@pytest.mark.parametrize("source", ["worksheet", "extensions"])
def test_an_extension_holds_everyones_pages_and_its_own_students_zero(room, clock, source):
    room.course.settings.write_text(SETTINGS)
    room.record("moodle", {"11": 2, "12": "missing", "13": "missing"})
    options = {"status": "Nenhum envio - Prorrogação concedida até: sábado, 20 mar. 2027, 23:59"}
    if source == "extensions":
        room.course.settings.write_text(SETTINGS + 'extensions = "extra.csv"')
        (room.course.root / "extra.csv").write_text("student,days\n12,5\n")
        options = {}
    assert export(room, "--early-feedback", **options)[1] == ["11"]
    grades, pages, said = export(room, "--zero", "missing", **options)
    assert (grades, pages) == ({"11": 4, "13": 0}, [])
    assert "open until 2027-03-20 23:59" in said and "feedback.zip" not in said
    clock.time += 5 * DAY
    grades, pages, _ = export(room, "--zero", "missing", **options)
    assert (grades, pages) == ({"11": 4, "12": 0, "13": 0}, ["11"])


def test_the_grace_period_is_part_of_the_deadline(room, clock):
    room.course.settings.write_text(SETTINGS + "late = { grace_minutes = 30 }")
    room.record("moodle", {"11": 2})
    clock.time = NOON + DAY // 2 + 29 * 60
    assert "until 2027-03-16 00:29" in export(room)[2]
    clock.time += 60
    assert export(room)[1] == ["11"]


def test_a_blind_worksheet_gets_no_pages(room):
    room.record("moodle", {"11": 2})
    grades, pages, said = export(room, header=[h.replace("Nome completo", "X") for h in PORTUGUESE])
    assert (grades, pages) == ({"11": 4}, []) and "reveal identities" in said


def test_push_asks_the_lms_for_deadlines_and_sends_the_feedback_later(room, site, clock):
    room.record(site.kind, {site.key(1): 1, site.key(2): "missing"})
    site.users[2].due = NOON + 3 * DAY
    code, said = room.run("push", site.url, "--yes", "--zero", "missing")
    assert code == 0 and "held back" in said and site.scores() == [2, None, None]
    assert not (site.pages(1) or site.users[1].comments or site.users[1].comment[0])
    assert "Already there: 1" in room.run("push", "--yes")[1]
    clock.time += 3 * DAY
    assert "stays 2, new feedback" in room.run("push", "--yes")[1]
    assert site.pages(1) == [room.page(site.key(1))]


def test_feedback_that_was_sent_early_is_not_taken_back(room, site):
    room.record(site.kind, {site.key(1): 1})
    site.users[2].due = NOON + 3 * DAY
    room.run("push", site.url, "--yes", "--early-feedback")
    assert "Already there: 1" in room.run("push", "--yes")[1]
    assert site.pages(1) == [room.page(site.key(1))]
