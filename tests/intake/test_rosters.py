from datetime import UTC, datetime, timedelta, timezone

import pytest
from intake_support import write

from grader import intake
from grader.model import GraderError, Student
from grader.rosters.dates import Calendar

ROSTER = "student,name,email,group\n007,João Araújo,j@example.org,Azul\nbia,Bia Conceição,,\n"
STUDENTS = [
    Student(key="007", name="João Araújo", ids=("007", "j@example.org"), group="Azul"),
    Student(key="bia", name="Bia Conceição", ids=("bia",)),
]


def roster(tmp_path, content):
    return intake.read_roster(write(tmp_path / "roster.csv", content), UTC)


SAVED = {
    "semicolons": ROSTER.replace(",", ";"),
    "tabs in UTF-16": ROSTER.replace(",", "\t").encode("utf-16"),
    "code page": ROSTER.replace("\n", "\r\n").encode("cp1252"),
    "old Mac lines": ROSTER.replace("\n", "\r"),
    "separator line": "sep=;\n" + ROSTER.replace(",", ";"),
    "title": "Class list, 2027\n\n" + ROSTER,
    "empty rows and columns": ROSTER.replace("\n", ",,\n,,,\n"),
    "short rows": ROSTER.replace(",,", ""),
    "spaces": ROSTER.replace(",", ", ").replace("João Araújo", '"João Araújo"'),
    "Portuguese": ROSTER.replace("student,name,email,group", "Aluno,NOME, E-mail ,Grupo"),
    "protected number": ROSTER.replace("007", '"=""007"""'),
    "footer": ROSTER + "Total,2,,\nExported on Monday\n",
    "pasted from a chat": f"```csv\n{ROSTER}```\n",
    "pasted twice": ROSTER + ROSTER,
}


@pytest.mark.parametrize("form", SAVED)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, form):
    assert roster(tmp_path, SAVED[form]).students == STUDENTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("student,name\n", "no students"),
        ("name,mark\nAna,3\n", "no student column"),
        (ROSTER + "bia,Another,,\n", "line 4: student bia is also on line 3"),
        (ROSTER + ",Caio,c@example.org,\n", "line 4: the student column is empty"),
        (ROSTER + "c,Lima, Caio,c@example.org,Azul\n", "line 4: there are 5 cells"),
        (ROSTER + 'c,"Caio,,\nd,Davi,,\n', "line 4: a quotation mark"),
        (ROSTER + "2.027E+11,Caio,,\n", "line 4: a spreadsheet has rounded"),
        ("Identifier,Grade\nsomeone,3\n", "line 2: “someone” is not an id from Moodle"),
        (b"PK\3\4", "Save it as CSV"),
    ],
)
def test_a_faulty_roster_gets_a_message_that_names_the_line(tmp_path, content, message):
    with pytest.raises(GraderError, match=message):
        roster(tmp_path, content)


def test_a_table_keeps_every_cell_as_it_was(tmp_path):
    long = "x" * 200_000
    content = f'\ufeffIdentifier;Grade;Comments\r\nParticipant 1;8,50;" a\r\n""b"";"\r\nP 2;;{long}'
    table = intake.read_table(write(tmp_path / "w.csv", content))
    assert table.header == ("Identifier", "Grade", "Comments")
    assert table.rows == (("Participant 1", "8,50", ' a\r\n"b";'), ("P 2", "", long))
    assert (table.lines, table.column("Nota", "GRADE")) == ((2, 4), 1)


@pytest.mark.parametrize(
    "typed",
    ["2.027.001", "2\xa0027\xa0001", "2027001.0", "2,027001E+06", "'2027001", "２０２７００１"],
)
def test_an_id_is_the_same_however_a_spreadsheet_showed_it(tmp_path, typed):
    found = roster(tmp_path, f"student;id\nana;{typed}\n")
    assert found.match("2027001").ids == ("ana", "2027001")
    assert found.match(typed).key == "ana"


def test_a_worksheet_gives_ids_times_and_moodles_own_extensions(tmp_path):
    found = roster(
        tmp_path,
        "Identifier,Full name,ID number,Username,Status,Grade,Last modified (submission)\n"
        'Participant 4,Ana,27,ana,"Submitted for grading - Extension granted until: '
        'Friday, 19 March 2027, 11:59 PM",,"Monday, 15 March 2027, 9:51 PM"\n'
        'Participant 5,Bia,,,"No submission - Assignment is overdue by: 2 days 1 hour",,-\n',
    )
    ana, bia = found.members.values()
    assert (found.kind, found.time_errors, ana.student.ids) == ("moodle", (), ("27", "ana"))
    assert ana.submitted_at == datetime(2027, 3, 15, 21, 51, tzinfo=UTC)
    assert ana.due == datetime(2027, 3, 19, 23, 59, tzinfo=UTC)
    assert (bia.student.key, bia.submitted_at, bia.due) == ("5", None, None)


def test_a_canvas_gradebook_may_split_the_name(tmp_path):
    content = "LastName,FirstName,ID,Section\n    Points Possible,,,\nLima,Bia,8125,A\n"
    found = roster(tmp_path, content)
    assert (found.kind, found.students) == ("canvas", [Student(key="8125", name="Bia Lima")])
    assert found.members["8125"].row == 1


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-15 21:51",
        "2027-03-15T21:51:00",
        "2027-03-16T00:51:00Z",
        "2027-03-16 01:51:00.000 +0100",
        "2027/3/15 9:51 pm",
        "15/03/2027 21:51",
        "3/15/27 9:51:00 PM",
        "15.03.2027 21h51",
        "15-Mar-27 21:51",
        "2027-03-15 21:51 GMT-3",
        "seg., 15/03/2027 21:51",
        "Monday, 15 March 2027, 9:51\u202fPM",
        "Monday, March 15th, 2027 at 9:51 p.m.",
        "segunda-feira, 15 mar. 2027, 21:51",
        "segunda, 15 de março de 2027 às 21:51",
    ],
)
def test_one_moment_in_many_spellings(text):
    zone = timezone(timedelta(hours=-3))
    assert Calendar(zone).moment(text, "here") == datetime(2027, 3, 15, 21, 51, tzinfo=zone)


@pytest.mark.parametrize(
    "text",
    [
        "15/03",
        "46461",
        "2027-02-30",
        "soon",
        "March 2027",
        "Monday 21:51",
        "150327",
        "2027-03-15 25:00",
        "2027-03-15 21:51 EST",
    ],
)
def test_what_is_not_a_whole_date_is_refused(text):
    with pytest.raises(GraderError, match="here: cannot read"):
        Calendar(UTC).moment(text, "here")


def test_day_and_month_are_never_guessed():
    with pytest.raises(GraderError, match="could be day/month"):
        Calendar(UTC).for_column(["13/01/2027", "01/13/2027"]).moment("01/02/2027", "here")
    end_of_day = datetime(2027, 2, 1, 23, 59, 59, tzinfo=UTC)
    assert Calendar(UTC, "day-first").moment("01/02/2027", "here") == end_of_day
    assert Calendar(UTC).for_column(["1/31/2027"]).moment("02/01/2027", "here") == end_of_day
