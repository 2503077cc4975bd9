from datetime import datetime

import pytest
from intake_support import LIMITS, WORK, by_key, code, write

from grader import intake
from grader.model import Course, GraderError, Lateness

TOML = """lang = "pt-BR"
timezone = "America/Sao_Paulo"

[late]
percent_per_day = 10
max_percent = 50
grace_minutes = 15

[assignments.hw]
due = "2027-03-15 23:59"
"""
EXTENDED = TOML + 'extensions = "extra.csv"\n'
PEOPLE = "student,email,group,submitted_at\nana,a@example.org,Azul,{}\nbia,,Azul,\ncaio,,,\n"


def course_in(root, toml, **files):
    named = {f"{name}.csv": content for name, content in files.items()}
    write(root, {"course.toml": toml, "assignments/hw/spec.py": "", **named})
    return Course(root, root / "results")


def gather(root, toml=TOML, at="2027-03-18 10:00", handed=None, people=PEOPLE, **files):
    course = course_in(root, toml, **files)
    roster = people and write(root / "roster.csv", people.format(at))
    source = write(root / "class", handed or {"ana.py": WORK})
    return intake.gather(course, "hw", source, LIMITS, roster)


def lateness(root, *arguments, key="ana", **options):
    found, policy = gather(root, *arguments, **options)
    submission = by_key(found)[key]
    return policy.lateness(next(s for s in submission.students if s.key == key), submission)


@pytest.mark.parametrize(
    ("at", "seconds", "penalty"),
    [
        ("2027-03-15 23:59:59", 0, 0),
        ("2027-03-16T02:59:00Z", 0, 0),
        ("2027-03-16 00:14", 900, 0),
        ("2027-03-16 00:15", 960, 0.1),
        ("2027-03-16 23:59:30", 86_400, 0.1),
        ("2027-03-17 00:00", 86_460, 0.2),
        ("2027-04-14 23:59", 30 * 86_400, 0.5),
    ],
)
def test_each_day_begun_costs_its_share_after_the_grace_and_up_to_the_cap(
    tmp_path, at, seconds, penalty
):
    late = lateness(tmp_path, TOML, at)
    assert (late.seconds, late.penalty) == (seconds, penalty)


@pytest.mark.parametrize("due", ["2027-03-15", '"15/03/2027"', "2027-03-15 23:59:00"])
def test_a_due_date_with_no_time_is_the_end_of_that_day(tmp_path, due):
    toml = TOML.replace('"2027-03-15 23:59"', due) + "late = { grace_minutes = 0 }"
    assert lateness(tmp_path, toml, "2027-03-15 23:59:59").penalty == 0
    assert lateness(tmp_path, toml, "2027-03-16 00:00:00").penalty == 0.1
    assert lateness(tmp_path, toml, "2027-03-17 00:00:00").penalty == 0.2


def test_lateness_is_real_time_when_the_clocks_change(tmp_path):
    toml = TOML.replace("America/Sao_Paulo", "Europe/Lisbon").replace("03-15", "03-27")
    assert lateness(tmp_path, toml, "2027-03-28 03:59").seconds == 3 * 3600


def test_a_course_needs_no_settings(tmp_path):
    course = Course(tmp_path, tmp_path)
    assert intake.read_settings(course).lang is None
    assert intake.read_policy(course, "hw") == intake.Policy()
    at = "2027-03-18T10:00:00+00:00"
    assert lateness(tmp_path, "", at) == Lateness(submitted_at=datetime.fromisoformat(at))


def test_a_source_with_no_times_applies_no_penalty_and_says_so(tmp_path):
    found, policy = gather(tmp_path, handed={"ana_LATE_812_9904_hw.py": WORK}, people=None)
    assert policy.lateness(found.students[0], found.submissions[0]) == Lateness(file_ids=("9904",))
    assert "No late penalty was applied" in found.notes[0]
    assert "Canvas marks these as late" in found.notes[1] and "812" in found.notes[1]


def test_an_unclear_time_stops_only_a_course_that_needs_it(tmp_path):
    assert lateness(tmp_path, "", "04/03/2027") == Lateness()
    with pytest.raises(GraderError, match="roster.csv, line 2: “04/03/2027” could be"):
        gather(tmp_path, TOML, "04/03/2027")
    assert lateness(tmp_path, 'dates = "month-first"\n' + TOML, "04/03/2027").penalty == 0.5


@pytest.mark.parametrize(
    ("extra", "penalty"),
    [
        ("student,due\nana,2027-03-18\n", 0),
        ("Aluno;Prazo\nA@example.org;17/03/2027 12:00\n", 0.1),
        ("student;days\nana;1,5\n", 0.1),
        ("student,days\nana,1.5E+00\n", 0.1),
        ("student,days\ncaio,9\n", 0.3),
        ("student,days\n", 0.3),
        ("student,assignment,days\nana,hw,3\n", 0),
    ],
)
def test_an_extension_moves_one_students_deadline(tmp_path, extra, penalty):
    assert lateness(tmp_path, EXTENDED, extra=extra).penalty == penalty


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("student,due\nana,01/04/2027\n", "line 2: “01/04/2027” could be"),
        (
            "student,due\nana,2027-03-20\nanna,2027-03-20\n",
            "line 3: “anna” is not.*ana, a@example.org",
        ),
        ("student,due\nana,2026-03-20\n", "line 2: 2026-03-20 23:59 is before"),
        ("student,due\nana,\n", "line 2: give either"),
        ("student,days\nana,two\n", "line 2: “two” is not a number"),
        ("student,assignment,days\nana,hww,2\n", "line 2: .*“hww”"),
        ("student,days\n#N/A,2\n", "line 2: a formula left #N/A"),
        ("student,days\n#REF!,2\n", "line 2: a formula left #REF!"),
        ("student,reason\nana,ill\n", "`due` or `days`"),
    ],
)
def test_a_faulty_extension_is_named_by_its_line(tmp_path, extra, message):
    with pytest.raises(GraderError, match=message):
        gather(tmp_path, EXTENDED, extra=extra)


def test_an_extension_goes_to_one_student_when_ids_are_alike(tmp_path):
    people = "student,id,submitted_at\nana,07,{0}\nbia,7,{0}\n"
    files = {"handed": {"ana.py": WORK, "bia.py": WORK}, "extra": "student,days\n7,9\n"}
    late = [lateness(tmp_path, EXTENDED, key=k, people=people, **files) for k in ("ana", "bia")]
    assert [one.penalty for one in late] == [0.3, 0]


def test_with_no_roster_an_unknown_student_may_just_be_absent(tmp_path):
    found, _ = gather(tmp_path, EXTENDED, people=None, extra="student,days\nbia,2\n")
    assert "line 2: “bia” matches no submission" in found.notes[0]


def test_a_deadline_given_in_moodle_is_honoured(tmp_path):
    people = "Identifier,Grade,Due date,Last modified (submission)\nParticipant 4,,20 Mar 2027,{}\n"
    handed = {"Ana_4_assignsubmission_file/hw.py": WORK}
    assert lateness(tmp_path, key="4", people=people, handed=handed).seconds == 0


def test_a_group_shares_its_work_its_time_and_its_longest_extension(tmp_path):
    toml, extra = EXTENDED + "groups = true", "student,days\nbia,1\n"
    found, _ = gather(tmp_path, toml, extra=extra)
    assert [[s.key for s in one.students] for one in found.submissions] == [["ana", "bia"]]
    assert [student.key for student in found.missing] == ["caio"]
    assert {lateness(tmp_path, toml, key=k, extra=extra).penalty for k in ("ana", "bia")} == {0.2}


def test_when_two_members_hand_in_the_fuller_work_counts_for_both(tmp_path):
    handed = {"ana.py": "x = 1", "bia.py": "y = 1", "caio.py": WORK}
    teams = "student,group\nana,Verde\ncaio,verde\n"
    found, _ = gather(tmp_path, TOML + 'groups = "teams.csv"', handed=handed, teams=teams)
    codes = {key: code(one) for key, one in by_key(found).items()}
    assert codes == {"ana": WORK, "bia": "y = 1", "caio": WORK}
    assert "Several members of Verde" in found.notes[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("percent_per_day", "percent_a_day", "`late.percent_a_day` is unknown.*`percent_per_day`"),
        ("assignments.hw", "assignments.hw2", "`assignments.hw2` is unknown.*`hw`"),
        ("due =", "deadline =", "`assignments.hw.deadline` is unknown"),
        ("= 10", '= "10%"', "must be a number from 0 to 100"),
        ("= 10", "= -1", "must be a number"),
        ("= 10", "= nan", "must be a number"),
        ("Sao_Paulo", "Nowhere", "must name a time zone"),
        ('timezone = "America/Sao_Paulo"', "", "needs a line at the top"),
        ("2027-03-15", "01/02/2027", "could be day/month"),
        ('"pt-BR"', "“pt-BR”", "not valid TOML.*line 1"),
        ('due = "2027-03-15 23:59"', 'extensions = "x.csv"', "needs a `due`"),
        ('23:59"', '23:59"\nextensions = "absent.csv"', "Cannot read .*absent.csv"),
    ],
)
def test_faulty_settings_are_refused(tmp_path, old, new, message):
    with pytest.raises(GraderError, match=message):
        gather(tmp_path, TOML.replace(old, new))


def test_settings_saved_by_notepad_are_read(tmp_path):
    toml = ("# Álgebra\n" + TOML.replace("lang = ", "lang =\xa0")).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "cp1252", "utf-16"):
        assert intake.read_settings(course_in(tmp_path, toml.encode(encoding))).lang == "pt-BR"
